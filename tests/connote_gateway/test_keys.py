import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.datastructures import Headers

from connote_core.errors import InputError
from connote_gateway.keys import KeyAuthenticator, parse_keys
from connote_gateway.rate_limits import RateLimiter
from tests.support.processes import Server, run_connote
from tests.support.stack import client_of


def test_keys_take_a_name_and_a_limit_of_their_own():
    first, second, third = parse_keys("# Ours\r\na:b#c== name=ci limit=5  # Rotated\r\n\r\nk2 , k3 limit=0,", "keys", 9)
    assert [(key.limit, key.name[:4]) for key in (first, second, third)] == [(5, "ci"), (9, "key-"), (0, "key-")]
    assert second.name != third.name


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" , ", "holds no API key"),
        ("s3cret s3cret2", "put commas between keys"),
        ('["s3cret"]', "no quotes or brackets"),
        ("ok, s3creté", "key 2 of keys"),
        ("name=s3cret", "begin with the key itself"),
        ("s3cret limit=-1", "whole number"),
        ("s3cret name=anonymous", "the name of key 1"),
        ("s3cret name=a, s3cret name=b", "listed twice"),
    ],
)
def test_a_bad_list_is_refused_without_quoting_a_key(text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        KeyAuthenticator(parse_keys(text, "keys", 0), RateLimiter())
    assert "s3cret" not in refusal.value.detail


@pytest.mark.anyio
@given(st.lists(st.from_regex(r"[A-Za-z0-9_+/-]{1,40}=?", fullmatch=True), min_size=1, max_size=5, unique=True))
async def test_each_key_is_known_by_its_own_name(secrets):
    text = ",".join(f"k{secret} name=n{number}" for number, secret in enumerate(secrets))
    guard = KeyAuthenticator(parse_keys(text, "keys", 0), RateLimiter())
    names = [await guard.identify(Headers({"authorization": f"Bearer k{secret}"})) for secret in secrets]
    assert names == [f"n{number}" for number in range(len(secrets))]


@pytest.mark.anyio
async def test_an_allowance_is_spent_at_once_and_earned_back_evenly():
    now = 1000
    limiter = RateLimiter(clock=lambda: now)
    assert [await limiter.seconds_to_wait("a", 3) for _ in range(5)] == [0, 0, 0, 20, 20]
    now += 25
    assert [await limiter.seconds_to_wait("a", 3) for _ in range(2)] == [0, 15]
    now += 1000
    assert [await limiter.seconds_to_wait("a", 3) for _ in range(4)] == [0, 0, 0, 20]


def test_a_key_file_and_cors_origins_take_effect(tmp_path):
    (tmp_path / "keys").write_text("from-a-windows-file name=ci\r\n", encoding="utf-16")
    env = {"CONNOTE_API_KEYS_FILE": str(tmp_path / "keys"), "CONNOTE_CORS_ORIGINS": "https://a.test/, https://b.test"}
    with Server(env=env) as server, client_of(server, "from-a-windows-file") as http:
        replies = [http.get("/v1/info", headers={"Origin": f"https://{name}.test"}) for name in "ac"]
        asking = {"Authorization": "", "Origin": "https://b.test", "Access-Control-Request-Method": "POST"}
        assert http.options("/v1/scores", headers=asking).status_code == 200
    assert [(reply.status_code, reply.headers.get("access-control-allow-origin")) for reply in replies] == [
        (200, "https://a.test"),
        (200, None),
    ]


@pytest.mark.parametrize(
    ("service", "env", "cause"),
    [
        ("gateway", {"CONNOTE_SERVICE_TOKEN": "t"}, "set CONNOTE_API_KEYS"),
        ("predictor", {"CONNOTE_API_KEYS": "k"}, "set CONNOTE_SERVICE_TOKEN"),
        ("extractor", {"CONNOTE_SERVICE_TOKEN": " "}, "set CONNOTE_SERVICE_TOKEN"),
        ("all", {"CONNOTE_API_KEYS": " "}, "holds no API key"),
        ("all", {"CONNOTE_API_KEYS_FILE": "missing"}, "missing"),
        ("gateway", {"CONNOTE_API_KEYS": "k"}, "needs CONNOTE_PREDICTOR_URL"),
        ("all", {"CONNOTE_API_KEYS": "k", "CONNOTE_REDIS_URL": "localhost"}, "CONNOTE_REDIS_URL must look like"),
        ("all", {"CONNOTE_API_KEYS": "k", "CONNOTE_REDIS_URL": "unix:///none?tls=1"}, "CONNOTE_REDIS_URL must look"),
    ],
)
def test_a_public_server_does_not_start_unguarded_or_misconfigured(service, env, cause):
    done = run_connote("serve", service, "--host", "0.0.0.0", "--port", "0", env=env)
    assert done.returncode == 2
    assert cause in done.stderr
