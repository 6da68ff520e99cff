"""Keeps only what the LLM said that the text bears out."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from connote_core.types import BODY_CATEGORIES, CUE_CATEGORIES, Mention, Subject
from connote_extractor.llm import cues
from connote_extractor.llm.cues import Finding
from connote_extractor.llm.passages import Passage
from connote_extractor.llm.prompt import Claim, Claims
from connote_extractor.llm.quotes import WORD, Span, content_words, places, reworded_places, same_stem
from connote_extractor.local.lexicon import Lexicon, Word
from connote_extractor.local.patterns.phrases import LONGEST_PHRASE

_HYPHENATED_WORD = re.compile(r"[^\W_]+(?:[-‐‑][^\W_]+)*")
_DENIAL = re.compile(r"\A\s*(?:no|without) ", re.IGNORECASE)
_IMPRESSIONS = ("impression", "presentation")
_LONGEST_LABEL = 80


class Grounded(NamedTuple):
    """One passage's attributes and cues in the order of their spans, and labels, by the LLM's own person numbers."""

    mentions: list[Mention]
    labels: dict[int, str]


def grounded(reply: Claims, text: str, passage: Passage, lexicon: Lexicon, *, narrow: bool) -> Grounded:
    reader = _PassageReader(text, passage, lexicon, narrow)
    labels = {person: label for person, said in enumerate(reply.people) if (label := reader.label(said))}
    nouns = {person: reader.noun_of(label) for person, label in labels.items()}
    stated: dict[int, set[Subject]] = {person: {noun.gender} for person, noun in nouns.items() if noun}

    found: dict[Finding, Claim] = {}
    for claim in map(_without_denial, reply.attributes):
        if (noun := nouns.get(claim.person)) and noun.role in ("animal", "thing"):
            continue
        # The same claim twice may be about two people, each with a place of their own.
        if findings := next((each for each in reader.readings(claim) if each[0] not in found), None):
            found = dict.fromkeys(findings, claim) | found
            stated.setdefault(claim.person, set()).update(reader.genders(claim.gender_word))

    def subject_of(person: int) -> Subject:
        genders = stated[person] - {"unknown"}
        return genders.pop() if len(genders) == 1 else "unknown"

    mentions = [
        Mention(
            phrase=finding.phrase,
            start=finding.span[0],
            end=finding.span[1],
            person=claim.person,
            subject=subject_of(claim.person),
            negated=claim.negated,
            category=finding.category,
        )
        for finding, claim in found.items()
        if len(finding.phrase) <= LONGEST_PHRASE and not (narrow and finding.category in CUE_CATEGORIES)
    ]
    return Grounded(sorted(mentions, key=lambda mention: (mention.start, mention.end)), labels)


class _PassageReader:
    """Checks claims against one passage."""

    def __init__(self, text: str, passage: Passage, lexicon: Lexicon, narrow: bool) -> None:
        self._text, self._passage, self._lexicon, self._narrow = text, passage, lexicon, narrow
        self._tokens = cues.tokens_of(text, passage, lexicon)

    def readings(self, claim: Claim) -> list[list[Finding]]:
        """What the claim gives at each place that bears it out."""
        phrase, had_an_owner = _without_owner(claim.phrase, self._lexicon)
        quoted = list(places(phrase if had_an_owner else claim.quote, self._text, self._passage))
        spans = quoted or reworded_places(phrase, self._text, self._passage)
        return [findings for span in spans if (findings := self._findings(phrase, claim.category, span))]

    def label(self, said: str) -> str | None:
        """The text's own spelling of the words that name someone. A pronoun names nobody."""
        start, end = next(places(said, self._text, self._passage), (0, 0))
        label = " ".join(self._text[start:end].split())
        is_a_pronoun = label and self._lexicon.word(label).role in ("pronoun", "possessive")
        return label if label and not is_a_pronoun and len(label) <= _LONGEST_LABEL else None

    def noun_of(self, label: str) -> Word | None:
        """A label's noun, unless a capital makes that a name, as it does for "Robin" or "Mr. Fox"."""
        named = cues.noun_phrase_in(label, self._lexicon)
        is_certain = named and not named[-1].capitalised and all(token.word.role != "and" for token in named)
        return named[-1].word if is_certain else None

    def genders(self, gender_word: str) -> set[Subject]:
        """The LLM only points at a word. The vocabulary says whether it states a gender, so a name never does."""
        start, end = next(places(gender_word, self._text, self._passage), (0, 0))
        words = map(self._lexicon.word, _HYPHENATED_WORD.findall(self._text[start:end]))
        return {word.gender for word in words if not (word.impression and word.impression.category == "presentation")}

    def _findings(self, phrase: str, category: str, span: Span) -> list[Finding]:
        """The vocabulary overrules the LLM on whether a noun is a garment or a part of the body."""
        named = cues.noun_phrase_in(phrase, self._lexicon)
        if not named:
            return []
        noun = named[-1].word
        is_of_the_body = noun.body is not None and not noun.is_vague
        if category in _IMPRESSIONS and not noun.garment:
            return list(cues.impressions(phrase, category, span, self._tokens))
        if noun.garment or (category in CUE_CATEGORIES and not is_of_the_body):
            worn = cues.garment(named, category, span, self._tokens)
            return [worn, *cues.impressions_within(worn.span, cues.OF_CLOTHES, self._tokens)] if worn else []
        if not _bears_out(self._text[slice(*span)], phrase, self._lexicon, self._narrow):
            return []
        if category not in BODY_CATEGORIES:
            category = noun.body.category if noun.body and category in CUE_CATEGORIES else "body"
        return [Finding(phrase, span, category), *self._impressions_of_a_part(phrase, span)]

    def _impressions_of_a_part(self, phrase: str, span: Span) -> Sequence[Finding]:
        within = cues.impressions_within(span, cues.OF_PARTS, self._tokens)
        return [
            each for each in within if any(same_stem(content_words(each.phrase)[0], word) for word in phrase.split())
        ]


def _without_denial(claim: Claim) -> Claim:
    """A phrase names the thing and `negated` says that it is lacking, but a model may answer "no makeup"."""
    phrase = _DENIAL.sub("", claim.phrase)
    return claim if phrase == claim.phrase else claim.model_copy(update={"phrase": phrase, "negated": True})


def _without_owner(phrase: str, lexicon: Lexicon) -> tuple[str, bool]:
    """A small model answers "a man with red hair" or "his red hair" for "red hair"."""
    words = phrase.lower().split()
    roles = [lexicon.word(word).role for word in words]
    first = 1 if roles[:1] == ["possessive"] else 0
    for place, (owner, link) in enumerate(pairwise(roles)):
        if owner in ("person", "pronoun") and link in ("with", "have"):
            first = place + 2
    return " ".join(words[first:]), first > 0


def _bears_out(quote: str, phrase: str, lexicon: Lexicon, narrow: bool) -> bool:
    words = content_words(phrase)
    if not words or lexicon.word(words[-1]).role == "person":
        return False
    quoted = WORD.findall(quote.lower())
    *modifiers_are_quoted, noun_is_quoted = (any(same_stem(word, other) for other in quoted) for word in words)
    if not all(modifiers_are_quoted) or not any(lexicon.word(word).is_trigger for word in words):
        return False
    if narrow:
        return noun_is_quoted and bool(modifiers_are_quoted)
    # "Tall" gives "a tall build": a body noun may be supplied, but only to a word that is there.
    return noun_is_quoted or (bool(modifiers_are_quoted) and lexicon.word(words[-1]).body is not None)
