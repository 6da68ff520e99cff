import asyncio
import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import connote
from connote_core.errors import OverloadedError
from connote_predictor.backends.base import RawRating
from connote_predictor.margins import Margins, sampling_margins
from connote_predictor.normalise import normalise
from connote_predictor.prediction import as_prediction
from connote_predictor.ratings_file import BUNDLED_RATINGS, TEST_SPLIT_RATINGS, RatedPhrase, read_ratings
from tests.support.fakes import FakeBackend, predictor_on, until
from tests.support.processes import eventually

MARGINS = Margins(woman=1, man=0.5, nonbinary=0.25, woman_man=2, woman_nonbinary=1, man_nonbinary=0.5)


@pytest.mark.parametrize(
    ("written", "published"),
    [
        ("A FIRM JAW.", "a firm jaw"),
        ("firm jaw", "a firm jaw"),
        ("  the firm\u00a0jaw ", "a firm jaw"),
        ("Grey Hair", "gray hair"),
        ("coloured lips", "colored lips"),
        ("a bushy moustache", "a bushy mustache"),
        ("skillful fingers", "skilful fingers"),
        ("pronounced make-up", "pronounced makeup"),
        ("wide\u2011set eyes", "wide-set eyes"),
        ("long, glossy, black hair", "long glossy black hair"),
    ],
)
def test_human_ratings_are_found_however_the_phrase_is_written(written, published):
    score = connote.score(written)
    means = read_ratings(BUNDLED_RATINGS)[normalise(published)].means
    assert (score.source, score.phrase) == ("human", written)
    assert tuple(vars(score.ratings).values()) == pytest.approx(means, abs=0.0051)


def test_blond_and_blonde_keep_their_own_ratings():
    assert (connote.score("blond hair").ratings.man, connote.score("blonde hair").ratings.man) == (6.22, 4.0)


@pytest.mark.anyio
@pytest.mark.parametrize(("choice", "source", "count"), [(None, "model", 126), ("with-test-split", "human", 220)])
async def test_the_papers_test_split_is_looked_up_only_on_request(choice, source, count):
    profiler = connote.load_profiler(human_ratings=choice)
    phrases = [each.phrase for each in read_ratings(TEST_SPLIT_RATINGS).values()]
    assert {score.source async for score in profiler.score_many(phrases)} == {source}
    assert (await profiler.info()).human_rated_phrases == count


def test_lookups_can_be_turned_off():
    assert connote.score("a firm jaw", lookup=False).source == "model"


@given(st.text("aAnthe grey-,.'é\u200b", max_size=20))
def test_normalising_twice_changes_nothing(phrase):
    assert normalise(normalise(phrase)) == normalise(phrase)


def test_derived_fields():
    assert as_prediction(RawRating((1.204, 6.8, 4.0)), MARGINS, "model").model_dump() == {
        "ratings": {"woman": 1.2, "man": 6.8, "nonbinary": 4.0},
        "intervals": {"woman": (1.0, 2.2), "man": (6.3, 7.0), "nonbinary": (3.75, 4.25), "lean": (-6.0, -3.6)},
        "top": "man",
        "decisive": True,
        "ranking": ("man", "nonbinary", "woman"),
        "distinctiveness": 2.8,
        "lean": -5.6,
        "source": "model",
        "in_domain": True,
    }


@pytest.mark.parametrize(
    ("raw", "margins", "decisive"),
    [
        (RawRating((5, 3.5, 2)), MARGINS, False),
        (RawRating((5, 2, 3.5)), MARGINS, True),
        (RawRating((2, 4.6, 4)), MARGINS, True),
        (RawRating((7, 1, 1), in_domain=False), MARGINS, False),
        (RawRating((5, 4.5, 2)), None, False),
        (RawRating((6, 4.5, 2)), None, True),
    ],
)
def test_decisive_follows_the_error_of_the_top_twos_difference(raw, margins, decisive):
    prediction = as_prediction(raw, margins, "model")
    assert prediction.decisive is decisive
    assert (prediction.intervals is None) == (margins is None)


def test_human_margins_match_the_papers_reliability():
    rated = read_ratings(BUNDLED_RATINGS).values()
    margins = [sampling_margins(each) for each in rated]
    error_variance = np.mean([(np.array([each.woman, each.man, each.nonbinary]) / 1.645) ** 2 for each in margins])
    assert np.sqrt(1 - error_variance / np.var([each.means for each in rated])) == pytest.approx(0.924, abs=0.01)


def test_more_raters_narrow_a_margin_and_unanimity_does_not_close_it():
    few, many = (sampling_margins(RatedPhrase("", (7, 4, 4), (count,) * 3)) for count in (4, 64))
    assert few.man == pytest.approx(4 * many.man)
    assert many.woman > 0


@pytest.mark.anyio
async def test_a_refused_call_counts_no_cache_hits():
    backend = FakeBackend()
    predictor = predictor_on(backend, cache_size=10, queue_size=1)
    await predictor.predict(["known"])
    backend.may_run.clear()
    filling = asyncio.create_task(predictor.predict(["filling"]))
    await until(lambda: predictor.batcher.depth)
    with pytest.raises(OverloadedError):
        await predictor.predict(["known", "new"])
    backend.may_run.set()
    await filling
    await predictor.predict(["known", "new"])
    assert (predictor.cache_hits, predictor.cache_misses) == (1, 3)


@pytest.mark.anyio
async def test_the_cache_spares_the_model_and_stays_bounded():
    backend = FakeBackend()
    predictor = predictor_on(backend, cache_size=100)
    assert await predictor.predict(["a"]) == await predictor.predict(["a"])
    assert backend.rated == ["a"]
    await predictor.predict([f"p{number}" for number in range(5_000)])
    assert (len(predictor.cache), predictor.batcher.depth) == (100, 0)


def test_a_dropped_predictor_lets_go_of_its_model():
    backend = FakeBackend()
    predictor, model = predictor_on(backend), weakref.ref(backend)
    del backend
    assert model()
    del predictor
    eventually(lambda: model() is None)


def test_an_empty_phrase_fails_alone():
    empty, rated = connote.score_many([" ", "long hair"])
    assert (empty.error.code, rated.source) == ("empty_phrase", "human")
