"""Keeps only what the LLM said that the text bears out."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from connote_core.types import BODY_CATEGORIES, Mention, Subject
from connote_extractor.llm.passages import Passage
from connote_extractor.llm.prompt import Claim
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.patterns.phrases import LONGEST_PHRASE

_WORD = re.compile(r"[^\W_]+")
_HYPHENATED_WORD = re.compile(r"[^\W_]+(?:[-‐‑][^\W_]+)*")
_ARTICLES = frozenset({"a", "an", "the"})
_CLAUSE = re.compile(r"[^.!?;]+")
_STEM_LETTERS = 5
_WORDS_IN_BETWEEN = 4

_Span = tuple[int, int]


def grounded(claims: Sequence[Claim], text: str, passage: Passage, lexicon: Lexicon, *, narrow: bool) -> list[Mention]:
    """Mentions in the order of their spans. `person` is still the LLM's own number."""
    found: dict[tuple[str, _Span], Claim] = {}
    for claim in claims:
        phrase, had_an_owner = _without_owner(claim.phrase, lexicon)
        quoted = list(_places(phrase if had_an_owner else claim.quote, text, passage))
        for start, end in quoted or _reworded_places(phrase, text, passage):
            # The same claim twice may be about two people, each with a place of their own.
            if (phrase, (start, end)) not in found and _bears_out(text[start:end], phrase, lexicon, narrow):
                found[phrase, (start, end)] = claim
                break

    stated: dict[int, set[Subject]] = {}
    for claim in found.values():
        stated.setdefault(claim.person, set()).update(_genders(claim.gender_word, text, passage, lexicon))
    mentions = [
        Mention(
            phrase=phrase,
            start=start,
            end=end,
            person=claim.person,
            subject=next(iter(stated[claim.person])) if len(stated[claim.person]) == 1 else "unknown",
            negated=claim.negated,
            category=claim.category if claim.category in BODY_CATEGORIES else "body",
        )
        for (phrase, (start, end)), claim in found.items()
    ]
    return sorted(mentions, key=lambda mention: (mention.start, mention.end))


def _without_owner(phrase: str, lexicon: Lexicon) -> tuple[str, bool]:
    """A small model answers "a man with red hair" or "his red hair" for "red hair"."""
    words = phrase.lower().split()
    roles = [lexicon.word(word).role for word in words]
    first = 1 if roles[:1] == ["possessive"] else 0
    for place, (owner, link) in enumerate(pairwise(roles)):
        if owner in ("person", "pronoun") and link in ("with", "have"):
            first = place + 2
    return " ".join(words[first:]), first > 0


def _places(quote: str, text: str, passage: Passage) -> Iterator[_Span]:
    """Where the quote's words stand, in any case and with any spacing or punctuation between them."""
    if words := _WORD.findall(quote):
        pattern = re.compile(r"\b" + r"[\W_]{1,20}".join(map(re.escape, words)) + r"\b", re.IGNORECASE)
        yield from (match.span() for match in pattern.finditer(text, passage.start, passage.end))


def _reworded_places(phrase: str, text: str, passage: Passage) -> Iterator[_Span]:
    """Where the phrase's words stand close together in one clause, as "blue eyes" does in "his eyes were blue"."""
    wanted = _content_words(phrase)
    for clause in _CLAUSE.finditer(text, passage.start, passage.end):
        latest: dict[str, tuple[int, int]] = {}
        for position, word in enumerate(_WORD.finditer(text, *clause.span())):
            latest |= {each: (position, word.start()) for each in wanted if _same_stem(each, word[0].lower())}
            if wanted and latest.keys() == set(wanted):
                first_position, start = min(latest.values())
                if position - first_position < len(wanted) + _WORDS_IN_BETWEEN:
                    yield start, word.end()
                    latest = {}


def _content_words(phrase: str) -> list[str]:
    return [word for word in _WORD.findall(phrase) if word not in _ARTICLES]


def _bears_out(quote: str, phrase: str, lexicon: Lexicon, narrow: bool) -> bool:
    words = _content_words(phrase)
    if not words or len(phrase) > LONGEST_PHRASE or lexicon.word(words[-1]).role == "person":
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
    start, end = next(_places(gender_word, text, passage), (0, 0))
    return {lexicon.word(word).gender for word in _HYPHENATED_WORD.findall(text[start:end])} - {"unknown"}
