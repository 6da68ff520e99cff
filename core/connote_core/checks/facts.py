"""Tells facts from impressions, and names the feature (hair, coat) that a fact is about."""

import re
from collections.abc import Sequence
from functools import lru_cache

from connote_core.checks.word_lists import word_groups, word_set
from connote_core.types import Mention

_WORD = re.compile(r"(?:\b(no|without)(?: an?| any)? )?(\w+(?:-\w+)*)")
_AFTER_THE_NOUN = re.compile(r" (?:on|in|with|over|under|around|across|at|to|that|tied|pulled|of (?!\w+s$))\b.*")
_PLURAL = re.compile(r"(?:(?<=ss)|(?<=ch)|(?<=sh))es$|(?<!s)s$")
_ONE_FEATURE_CATEGORIES = ("hair", "build", "voice")


def is_only_an_impression(attribute: Mention, impressions: Sequence[Mention]) -> bool:
    """Whether the attribute, like "a handsome face", says nothing but the impressions inside its span."""
    *modifiers, noun = attribute.phrase.replace(",", "").split() or [""]
    if noun not in word_set("common_to_all"):
        return False
    inside = (cue for cue in impressions if attribute.start <= cue.start < attribute.end)
    said = {word for cue in inside for word in cue.phrase.split()}
    return bool(said) and said | word_set("intensifiers") >= set(modifiers)


@lru_cache(maxsize=50_000)
def feature_of(phrase: str, category: str) -> str:
    """The phrase's head noun, the same for a plural or a synonym."""
    if category in _ONE_FEATURE_CATEGORIES:
        return category
    if phrase.endswith("facial hair"):
        return "beard"
    return _as_feature(_AFTER_THE_NOUN.sub("", phrase.lower()).rpartition(" ")[2])


def features_named(text: str) -> set[str]:
    """Every word of the text as a feature, but for those that it denies."""
    return {_as_feature(word) for denial, word in set(_WORD.findall(text.lower())) if not denial}


def _as_feature(noun: str) -> str:
    features, singular = word_groups("same_feature"), _PLURAL.sub("", noun)
    return features.get(noun) or features.get(singular, singular)
