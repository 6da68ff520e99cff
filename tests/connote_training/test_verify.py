import pytest

from connote_core.service.routes import examples
from connote_core.types import TARGETS
from connote_predictor.ratings_file import read_ratings
from connote_training.evaluation.comparison import RELEASED_7B_RATINGS
from tests.support.processes import run_connote, scripted_server

PUBLISHED = {each.phrase: each.means for each in read_ratings(RELEASED_7B_RATINGS).values()}


def served_7b(error):
    """A server that gives the published ratings, each plus `error(index)`."""

    def reply(_path, body, headers):
        assert (body["lookup"], headers["Authorization"]) == (False, "Bearer key")
        scores = []
        for index, item in enumerate(body["phrases"]):
            phrase = item if isinstance(item, str) else item["text"]
            ratings = {target: mean + error(index) for target, mean in zip(TARGETS, PUBLISHED[phrase], strict=True)}
            score = {"index": index, "id": str(index), "phrase": phrase, "ratings": ratings}
            scores.append({**examples.SCORE, **score})
        return 200, {"scores": scores}

    return scripted_server(reply)


@pytest.mark.parametrize(
    ("error", "status"),
    [(lambda _: 0.02, 0), (lambda _: 0.08, 1), (lambda index: 0.3 * (index == 7), 1)],
    ids=["rounding", "all a little off", "one phrase far off"],
)
def test_a_served_model_is_compared_with_the_published_ratings(error, status):
    with served_7b(error) as url:
        done = run_connote("verify", env={"CONNOTE_URL": url, "CONNOTE_API_KEY": "key"})
    assert (done.returncode, "does not match" in done.stdout) == (status, bool(status)), done.stderr


def test_another_model_does_not_pass_for_the_7b():
    done = run_connote("verify", "--backend", "lite")
    assert (done.returncode, done.stdout.split(" the ")[0]) == (1, "lite-1 does not match")


def test_with_no_model_named_nothing_is_downloaded():
    done = run_connote("verify")
    assert (done.returncode, "--backend transformers" in done.stderr) == (2, True)
