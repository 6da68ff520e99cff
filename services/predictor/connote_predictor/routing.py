"""The predictor that sends attributes to the body model and cues to the cue model."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from connote_core.types import Failure, ModelInfo, Prediction
from connote_predictor.backends.lite import Manifest
from connote_predictor.local import LocalPredictor
from connote_predictor.normalise import head_word, normalise
from connote_predictor.ratings_file import BUNDLED_RATINGS, TEST_SPLIT_RATINGS, read_ratings

# The cue model knows these as things worn, but in a profile they are attributes: markings, hair and disability.
_WORN_ATTRIBUTES = re.compile(
    r"\b(?:(?:nose|lip|septum|eyebrow|tongue|navel|belly) (?:ring|stud|hoop)|gauge|cane|wig|bindi|henna)s?$"
)


class RoutingPredictor:
    """Joins two predictors. The cue model is loaded when a phrase first needs it."""

    takes_overlapping_calls = True

    def __init__(self, body: LocalPredictor, cue_manifest: Manifest, load_cues: Callable[[], LocalPredictor]) -> None:
        self.body = body
        self._load_cues = load_cues
        self._cue_nouns = frozenset(cue_manifest.head_words)
        self._info = body.model_info.model_copy(update={"cue_model": cue_manifest.name})

    @cached_property
    def cues(self) -> LocalPredictor:
        return self._load_cues()

    async def info(self) -> ModelInfo:
        self.body.batcher.check_health()
        return self._info

    async def predict_mentions(
        self, attributes: Sequence[str], cues: Sequence[str], *, lookup: bool = True
    ) -> list[Prediction | Failure]:
        rated = await self.body.predict(attributes, lookup=lookup) if attributes else []
        return rated + await self.cues.predict(cues, lookup=lookup) if cues else rated

    async def predict(self, phrases: Sequence[str], *, lookup: bool = True) -> list[Prediction | Failure]:
        """Rate phrases of unknown kind. A phrase is a cue only if the cue model finds it in domain.

        That model is asked first about a phrase whose noun is a cue's, because the body model would accept
        "an elegant look" too. It is asked second about one that has such a noun elsewhere ("a gown trimmed in red"),
        if the body model finds that out of domain.
        """
        forms = {phrase: normalise(phrase) for phrase in phrases}
        possible = {phrase: form for phrase, form in forms.items() if self._may_be_a_cue(form)}
        likely = {phrase: None for phrase, form in possible.items() if head_word(form) in self._cue_nouns}
        answers: dict[str, Prediction | Failure] = {**await self._accepted_as_cues(list(likely), lookup)}
        others = [phrase for phrase in forms if phrase not in answers]
        answers.update(zip(others, await self.body.predict(others, lookup=lookup), strict=True))
        rejected = [phrase for phrase in possible if phrase not in likely and _is_out_of_domain(answers[phrase])]
        answers.update(await self._accepted_as_cues(rejected, lookup))
        return [answers[phrase] for phrase in phrases]

    def _may_be_a_cue(self, normalised: str) -> bool:
        if self._cue_nouns.isdisjoint(normalised.split()):
            return False
        return not _WORN_ATTRIBUTES.search(normalised) and normalised not in _published_attributes()

    async def _accepted_as_cues(self, phrases: Sequence[str], lookup: bool) -> dict[str, Prediction]:
        rated = await self.cues.predict(phrases, lookup=lookup) if phrases else []
        return {
            phrase: each
            for phrase, each in zip(phrases, rated, strict=True)
            if isinstance(each, Prediction) and each.in_domain
        }


@cache
def _published_attributes() -> frozenset[str]:
    """What the GAPA paper counts as a physical attribute stays one."""
    return frozenset(read_ratings(BUNDLED_RATINGS, TEST_SPLIT_RATINGS))


def _is_out_of_domain(answer: Prediction | Failure) -> bool:
    return isinstance(answer, Prediction) and not answer.in_domain
