import pytest

from dao.store.masking import excerpt, mask
from dao.store.redaction import Redactor, is_secret_name

KEY = "sk-" + "Dummy1" * 6


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"key {KEY}.", "key ***."),
        (f'"a\\n{KEY}"', '"a\\n***"'),
        (f"密钥{KEY}", "密钥***"),
        ("ghp_" + "a1" * 18, "***"),
        ("AKIA" + "A1" * 8, "***"),
        ("Authorization: Bearer dummy123.token", "Authorization: Bearer ***"),
        ('{"api_key": "dummy123456"}', '{"api_key": "***"}'),
        ("DB_PASSWORD=dummy123456", "DB_PASSWORD=***"),
        (
            "https://ann:p@ss@host.test/v1?token=abc&api-version=1",
            "https://ann:***@host.test/v1?token=***&api-version=1",
        ),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- x", "*** x"),
        ("/Users/ann/code and '/home/bo' and /root/x", "~/code and '~' and ~/x"),
        ("GET /v1?token=abcdefgh", "GET /v1?token=***"),
        ('{"token": "dummy123456", "password": "Du!mmy&3xyz"}', '{"token": "***", "password": "***"}'),
        ("/data/home/ann/x", "/data~/x"),
        ("file:///home/ann/a", "file://~/a"),
        (r"C:\Users\Ann Lee\Desktop", r"~\Desktop"),
        (r'"C:\\Users\\ann\\x"', r'"~\\x"'),
    ],
)
def test_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "task-2024-and-a-long-name-1",
        "sk-learn-compatible-estimators",
        "max_tokens: 40960000",
        "https://a.test/home/page",
        "the bearer certificate",
        "http://127.0.0.1:8000/v1",
        "http://127.0.0.1:8000/users/ann@host.test",
    ],
)
def test_left_alone(text):
    assert mask(text) == text


def test_a_cut_never_leaves_part_of_a_key():
    assert all("Dum" not in excerpt(f"{'x' * 20} {KEY} {'y' * 50}", length) for length in range(20, 70))


def test_secret_names():
    assert all(
        map(
            is_secret_name,
            [
                "MODEL_API_KEY",
                "X-Auth-Token",
                "accessToken",
                "Authorization",
                "PASSWORD_2",
                "PGPASSWORD",
                "OPENAI_API_KEY_PROD",
                "GITHUB_TOKEN_RO",
                "AUTHTOKEN",
                "MYSQL_PWD",
            ],
        )
    )
    assert not any(
        map(
            is_secret_name,
            ["max_tokens", "MODEL_API_URL", "KEYBOARD", "PATH", "PWD", "OLDPWD", "TOKENIZERS_PARALLELISM"],
        )
    )


def test_known_values_go_in_every_spelling_but_placeholders_stay():
    redactor = Redactor(['pa/ss"word', "EMPTY"])
    cleaned = redactor.json({'pa/ss"word': ["pa%2Fss%22word", 'pa/ss\\"word', "EMPTY", 3]})
    assert cleaned == {"***": ["***", "***", "EMPTY", 3]}
