"""Keeps only what the LLM said that the text bears out."""

import re
from collections.abc import Iterator, Sequence

from connote_core.types import Mention, Subject
from connote_extractor.llm.passages import Passage
from connote_extractor.llm.prompt import Claim
from connote_extractor.local import CATEGORIES
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.phrases import LONGEST_PHRASE

_WORD = re.compile(r"[^\W_]+")
_HYPHENATED_WORD = re.compile(r"[^\W_]+(?:[-‐‑][^\W_]+)*")
_ARTICLES = frozenset({"a", "an", "the"})
_STEM_LETTERS = 5


def grounded(claims: Sequence[Claim], text: str, passage: Passage, lexicon: Lexicon, *, narrow: bool) -> list[Mention]:
    """Mentions in the order of their spans. `person` is still the LLM's own number."""
    found: dict[tuple[str, int], tuple[Claim, re.Match[str]]] = {}
    for claim in claims:
        phrase = " ".join(claim.phrase.lower().split())
        for place in _places(claim.quote, text, passage):
            # The same claim twice may be about two people, each with a place of their own.
            if (phrase, place.start()) not in found and _bears_out(place[0], phrase, lexicon, narrow):
                found[phrase, place.start()] = claim, place
                break

    stated: dict[int, set[Subject]] = {}
    for claim, _ in found.values():
        stated.setdefault(claim.person, set()).update(_genders(claim.gender_word, text, passage, lexicon))
    mentions = [
        Mention(
            phrase=phrase,
            start=place.start(),
            end=place.end(),
            person=claim.person,
            subject=next(iter(stated[claim.person])) if len(stated[claim.person]) == 1 else "unknown",
            negated=claim.negated,
            category=claim.category if claim.category in CATEGORIES else "body",
        )
        for (phrase, _), (claim, place) in found.items()
    ]
    return sorted(mentions, key=lambda mention: (mention.start, mention.end))


def _places(quote: str, text: str, passage: Passage) -> Iterator[re.Match[str]]:
    """Where the quote's words stand, in any case and with any spacing or punctuation between them."""
    if words := _WORD.findall(quote):
        pattern = re.compile(r"\b" + r"[\W_]{1,20}".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
        yield from pattern.finditer(text, passage.start, passage.end)


def _bears_out(quote: str, phrase: str, lexicon: Lexicon, narrow: bool) -> bool:
    words = [word for word in _WORD.findall(phrase) if word not in _ARTICLES]
    if not words or len(phrase) > LONGEST_PHRASE:
        return False
    quoted = _WORD.findall(quote.lower())
    *modifiers_are_quoted, noun_is_quoted = (any(_same_stem(word, other) for other in quoted) for word in words)
    if not all(modifiers_are_quoted) or not any(lexicon.word(word).is_trigger for word in words):
        return False
    if narrow:
        return noun_is_quoted and bool(modifiers_are_quoted)
    # "Tall" gives "a tall build": a body noun may be supplied, but only to a word that is there.
    return noun_is_quoted or (bool(modifiers_are_quoted) and lexicon.word(words[-1]).body is not None)


def _same_stem(first: str, second: str) -> bool:
    """As for "beard" and "bearded", or "eyes" and "eyed"."""
    letters = min(max(min(len(first), len(second)) - 1, 3), _STEM_LETTERS)
    return first[:letters] == second[:letters]


def _genders(gender_word: str, text: str, passage: Passage, lexicon: Lexicon) -> set[Subject]:
    """The LLM only points at a word. Whether that states a gender is the vocabulary's to say, so a name never does."""
    place = next(_places(gender_word, text, passage), None)
    return {lexicon.word(word).gender for word in _HYPHENATED_WORD.findall(place[0] if place else "")} - {"unknown"}
