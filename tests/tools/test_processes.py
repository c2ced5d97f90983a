import asyncio
import time

import pytest

from dao.tools.processes import start_group


@pytest.mark.parametrize("turns", [2, 3])
def test_a_stop_while_a_program_starts_ends_its_children_too(tmp_path, turns):
    async def stop_early():
        script = "(touch began; sleep 1; touch survived) & wait"
        starting = asyncio.create_task(start_group("sh", "-c", script, cwd=tmp_path, stdout=asyncio.subprocess.PIPE))
        for _ in range(turns):
            await asyncio.sleep(0)
        while not (tmp_path / "began").exists():
            time.sleep(0.01)  # The loop stands still, as it does during an import.
        assert starting.cancel()
        await asyncio.wait([starting])

    asyncio.run(stop_early())
    assert not (tmp_path / "survived").exists()
