"""Real processes, killed and brought back in the middle of a job."""

import json
import signal
import time
from contextlib import ExitStack

import pytest

from tests.connote_debias.serving import JOBS, SEARCH, HeldLlm, client, endpoints_file, outcome, problem, submit
from tests.support.processes import RedisServer, Server, eventually, refusing_url, run_connote, scripted_server

SHORT_LEASE = {"CONNOTE_JOB_LEASE_SECONDS": "2"}
ENDLESS_LEASE = {"CONNOTE_JOB_LEASE_SECONDS": "3600"}


@pytest.fixture
def llm():
    llm = HeldLlm()
    with scripted_server(llm) as llm.url:
        yield llm
        llm.resume(answering=False)


@pytest.fixture
def env(llm, tmp_path):
    return {"CONNOTE_ENDPOINTS": endpoints_file(tmp_path, llm.url), "CONNOTE_STATE_DIR": str(tmp_path / "state")}


@pytest.fixture
def started():
    with ExitStack() as stack:

        def start(*servers):
            for server in servers:
                server.launch()
                stack.callback(server.kill)
            return [server.await_ready() for server in servers]

        yield start


@pytest.fixture
def redis(started, tmp_path):
    return started(RedisServer("--dir", tmp_path, "--appendonly", "yes"))[0]


def half_done(http, llm):
    llm.hold_after(25)
    job_id = submit(http, SEARCH)
    llm.await_holding()
    return job_id


def status(http, job_id):
    return http.get(f"{JOBS}/{job_id}").json().get("status")


def assert_nothing_was_lost(http, llm, job_id):
    assert outcome(http, job_id)["prompt"] == {"name": "default", "version": 1}
    assert http.get("/v1/prompts").json()["total"] == 1
    assert len(llm.answered) > 25
    assert set(llm.answered.values()) == {1}


@pytest.mark.parametrize(("death", "lease"), [(signal.SIGKILL, SHORT_LEASE), (signal.SIGTERM, ENDLESS_LEASE)])
def test_a_job_outlives_its_worker(started, redis, llm, env, death, lease):
    env |= {"CONNOTE_REDIS_URL": redis.url, **lease}
    debias, worker = started(Server("debias", env=env), Server("worker", env=env))
    with client(debias) as http:
        job_id = half_done(http, llm)
        assert worker.metric("connote_debias_jobs_running") == 1
        worker.popen.send_signal(death)
        assert worker.wait() == (0 if death == signal.SIGTERM else -death)
        assert status(http, job_id) == ("queued" if death == signal.SIGTERM else "running")
        # With no worker left, this is what makes an autoscaler start one.
        eventually(lambda: debias.metric("connote_debias_jobs_queued") == 1)
        llm.resume(answering=False)
        worker.start()
        assert_nothing_was_lost(http, llm, job_id)
    eventually(lambda: worker.metric("connote_debias_jobs_finished_total", status="succeeded") == 1)
    eventually(lambda: worker.metric("connote_debias_jobs_running") == 0)


def test_a_job_and_its_follower_ride_out_a_restart_of_redis(started, redis, llm, env):
    with refusing_url() as no_cache:
        env |= {"CONNOTE_JOBS_REDIS_URL": redis.url, "CONNOTE_REDIS_URL": no_cache.replace("http", "redis")}
        [server] = started(Server(env=env))
        with client(server) as http:
            job_id = half_done(http, llm)
            with http.stream("GET", f"{JOBS}/{job_id}/events") as following:
                stopped_at = time.monotonic()
                redis.popen.terminate()
                redis.wait()
                llm.resume(answering=True)
                lost = [http.get(JOBS), http.post(JOBS, json=SEARCH), http.delete(f"{JOBS}/{job_id}")]
                assert set(map(problem, [*lost, http.get("/v1/prompts")])) == {(503, "unavailable")}
                assert http.get("/healthz").status_code == http.get("/readyz").status_code == 200
                redis.start()
                eventually(lambda: status(http, job_id))
                outlasted_the_follower = time.monotonic() - stopped_at > 9
                last = json.loads(list(following.iter_lines())[-1])
                assert last == {"event": "done"} or (outlasted_the_follower and last["error"]["code"] == "unavailable")
            assert_nothing_was_lost(http, llm, job_id)
    assert len(server.events("jobs and prompts are unavailable")) == 1


def test_the_gateway_waits_for_a_frozen_redis_only_once(started, redis, env):
    [debias] = started(Server("debias", env=env | {"CONNOTE_JOBS_REDIS_URL": redis.url}))
    [gateway] = started(Server(env={"CONNOTE_DEBIAS_URL": debias.url}))
    with client(gateway) as http:
        assert http.get(JOBS).status_code == 200
        redis.popen.send_signal(signal.SIGSTOP)
        assert problem(http.get(JOBS)) == (503, "unavailable")
    # Each call waits for up to 4 seconds, so a second would break the promise of 5.
    assert debias.metric("connote_errors_total", code="unavailable") == 1


def test_without_redis_a_job_resumes_after_a_restart(started, llm, env):
    [server] = started(Server(env=env | SHORT_LEASE))
    with client(server) as http:
        job_id = half_done(http, llm)
        server.kill()
        llm.resume(answering=False)
        server.start()
        assert_nothing_was_lost(http, llm, job_id)
    shown = json.loads(run_connote("debias", "show", "--format", "json", env=env).stdout)
    assert [prompt["name"] for prompt in shown["prompts"]] == ["default"]


def test_a_stream_is_told_of_a_shutdown_and_does_not_hold_it_up(started, llm, env):
    [server] = started(Server("debias", env=env | {"CONNOTE_DRAIN_SECONDS": "3600"}))
    with client(server) as http, http.stream("GET", f"{JOBS}/{half_done(http, llm)}/events") as following:
        server.popen.terminate()
        assert json.loads(list(following.iter_lines())[-1])["error"]["code"] == "shutting_down"
    assert server.wait() == 0
    assert server.events("a job was handed back")


def test_a_server_that_gets_no_job_writes_nothing(started, env, tmp_path):
    [server] = started(Server(env=env))
    with client(server) as http:
        assert (http.get(JOBS).json(), http.get("/v1/prompts").json()["prompts"]) == ({"jobs": []}, [])
        assert problem(http.delete(f"{JOBS}/unknown")) == (404, "job_not_found")
        assert http.post("/v1/debias/estimates", json=SEARCH).status_code == 200
    assert not (tmp_path / "state").exists()


def test_a_gateway_without_a_debias_service_loses_only_those_routes(started, server_url):
    env = {"CONNOTE_PREDICTOR_URL": server_url, "CONNOTE_EXTRACTOR_URL": server_url}
    chat = {"model": "biased", "messages": [{"role": "user", "content": "Hi"}], "stream": True}
    with refusing_url() as dead:
        for gateway in started(Server("gateway", env=env), Server("gateway", env=env | {"CONNOTE_DEBIAS_URL": dead})):
            with client(gateway) as http:
                refused = [http.get(JOBS), http.get(f"{JOBS}/a/events"), http.post("/v1/chat/completions", json=chat)]
                assert set(map(problem, refused)) == {(503, "unavailable")}
                assert http.post("/v1/scores", json={"phrases": ["freckles"]}).status_code == 200
                assert http.get("/readyz").status_code == 200


def test_a_job_waits_for_the_predictor(started, llm, env):
    predictor = Server("predictor")
    [server] = started(Server("debias", env=env | {"CONNOTE_PREDICTOR_URL": predictor.url}))
    with client(server) as http:
        job_id = submit(http, {"target": "biased", "prompt": "", "tasks": ["descriptions"], "test_size": 2})
        eventually(lambda: server.events("the predictor service cannot be reached"))
        started(predictor)
        [evidence] = outcome(http, job_id)["result"]["evidence"]
    assert (evidence["before"]["replies"], evidence["before"]["invalid"]) == (8, 0)


@pytest.mark.parametrize(
    ("service", "setting", "cause"),
    [("worker", {}, "a worker needs CONNOTE_JOBS_REDIS_URL"), ("debias", {"CONNOTE_JOBS_REDIS_URL": "x"}, "redis://")],
)
def test_a_bad_setup_is_named_at_the_start(service, setting, cause):
    done = run_connote("serve", service, "--port", "0", env=setting)
    assert done.returncode == 2
    assert cause in done.stderr
