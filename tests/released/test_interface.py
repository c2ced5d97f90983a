from pathlib import Path

from tests.released.interface import interface

PINNED = set(Path(__file__).with_name("interface.txt").read_text("utf-8").splitlines())


def test_all_that_was_released_is_still_there_and_all_that_is_there_is_pinned(tmp_path):
    offered = set(interface(tmp_path / "runs"))
    assert sorted(PINNED - offered) == [], "This would break users' programs."
    assert sorted(offered - PINNED) == [], "Add these to interface.txt, once they are meant to last."
