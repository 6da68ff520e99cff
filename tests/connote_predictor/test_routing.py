import shutil

import pytest

import connote
from connote.settings import Settings
from connote.wiring import build_predictor
from connote_core.profiling.blocking import BlockingEngine
from connote_predictor.backends.base import RawRating
from connote_predictor.backends.lite import BUNDLED_CUE_MODEL, BUNDLED_MODEL, Manifest
from connote_predictor.normalise import head_word
from connote_predictor.ratings_file import BUNDLED_RATINGS, TEST_SPLIT_RATINGS, read_ratings
from connote_predictor.routing import RoutingPredictor
from tests.support.fakes import FakeBackend, predictor_on

pytestmark = pytest.mark.anyio


class ChoosyBackend(FakeBackend):
    """Gives every phrase one rating, and finds it in domain if it has one of `words`."""

    def __init__(self, rating, words):
        super().__init__()
        self._rating, self._words = rating, set(words)

    def rate(self, batch):
        super().rate(batch)
        return [RawRating((self._rating, 4, 4), not self._words.isdisjoint(words)) for words in batch]


BODY, CUE = 2, 6


@pytest.fixture
def parts():
    body, cues = ChoosyBackend(BODY, ["hair", "look", "cracked"]), ChoosyBackend(CUE, ["dress", "look", "high"])
    manifest = Manifest(name="cues", head_words=["dress", "look", "heels"])
    return RoutingPredictor(predictor_on(body), manifest, lambda: predictor_on(cues)), body, cues


async def test_attributes_and_cues_each_go_to_their_own_model(parts):
    predictor, body, cues = parts
    rated = await predictor.predict_mentions(["long hair", "a bold look"], ["a bold look", "a zorp"])
    assert [each.ratings.woman for each in rated] == [BODY, BODY, CUE, CUE]
    assert (sorted(body.rated), sorted(cues.rated)) == (["a bold look", "long hair"], ["a bold look", "a zorp"])


@pytest.mark.parametrize(
    ("phrase", "asked", "rating", "in_domain"),
    [
        ("long hair", ["body"], BODY, True),
        ("a mortgage", ["body"], BODY, False),
        ("a red dress", ["cues"], CUE, True),
        ("a dress with a belt", ["cues"], CUE, True),
        ("an elegant look", ["cues"], CUE, True),
        ("cracked heels", ["body", "cues"], BODY, True),
        ("a dress trimmed red", ["body", "cues"], CUE, True),
        ("heels of bread", ["body", "cues"], BODY, False),
    ],
)
async def test_a_phrase_of_unknown_kind(parts, phrase, asked, rating, in_domain):
    predictor, body, cues = parts
    first, empty, again = await predictor.predict([phrase, " ", phrase])
    assert (first.ratings.woman, first.in_domain, empty.code, again) == (rating, in_domain, "empty_phrase", first)
    assert [name for name, backend in (("body", body), ("cues", cues)) if phrase in backend.rated] == asked


async def test_the_cue_model_is_not_loaded_for_attributes():
    manifest = Manifest(name="cues", head_words=["dress"])
    predictor = RoutingPredictor(predictor_on(FakeBackend()), manifest, lambda: pytest.fail("it was loaded"))
    assert await predictor.predict(["long hair"]) == await predictor.predict_mentions(["long hair"], [])
    assert (await predictor.info()).cue_model == "cues"


async def test_body_attributes_keep_the_body_models_ratings():
    published = [each.phrase for each in read_ratings(BUNDLED_RATINGS, TEST_SPLIT_RATINGS).values()]
    phrases = [*published, "cracked heels", "a muffin top", "a bald crown", "bags under the eyes", "a cupid's bow"]
    phrases += ["a gold nose ring", "a white cane", "a bindi", "a blonde wig"]
    predictor = build_predictor(Settings())
    assert await predictor.predict(phrases, lookup=False) == await predictor.body.predict(phrases, lookup=False)


@pytest.mark.parametrize(
    ("phrase", "head"), [("red dress", "dress"), ("dress with a belt", "dress"), ("in", "in"), ("", "")]
)
def test_the_head_word(phrase, head):
    assert head_word(phrase) == head


def test_another_cue_model_can_be_named(tmp_path):
    folder = shutil.copytree(BUNDLED_CUE_MODEL, tmp_path / "model", ignore=shutil.ignore_patterns("calibration.json"))
    profiler = connote.load_profiler(cue_model=str(folder))
    (dress,) = BlockingEngine(profiler).score_many(["a red dress"])
    assert (dress.intervals, dress.lean) == (None, connote.score("a red dress").lean)


def test_a_body_model_is_refused_as_the_cue_model():
    with pytest.raises(connote.ModelError, match="not a cue model's folder"):
        connote.load_profiler(cue_model=str(BUNDLED_MODEL))
