"""Runs the patterns over the sentences that have a trigger word."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from connote_core.types import CUE_CATEGORIES, Appearance, Mention
from connote_extractor.local.coreference.discourse import Discourse, Referent
from connote_extractor.local.coreference.references import References
from connote_extractor.local.lexicon import Lexicon, load_vocabulary
from connote_extractor.local.patterns import ATTRIBUTE_PATTERNS, CUE_PATTERNS
from connote_extractor.local.patterns.matching import Match, PatternSet
from connote_extractor.local.patterns.pattern import Candidate, Parse
from connote_extractor.local.patterns.phrases import LONGEST_PHRASE
from connote_extractor.local.syntax.chunker import chunk
from connote_extractor.local.syntax.chunks import Chunks
from connote_extractor.local.syntax.quoted_text import without_quoted_text
from connote_extractor.local.syntax.tokens import Sentence, split_sentences, tokenise

_LONGEST_GAP = 6
_CONTEXT_SENTENCES = 2
_LONGEST_LABEL = 80


class Explanation(NamedTuple):
    """An attribute or a cue, with the name of the pattern that found it."""

    mention: Mention
    pattern: str


class LocalExtractor:
    """Finds attributes and cues in English text. One instance can serve many threads.

    `vocabulary` names files that add to the built-in words; a bad one raises `InputError`.
    `narrow` keeps to the GAPA paper's definition, a body part with a descriptive modifier, and finds no cues.
    """

    def __init__(self, *, vocabulary: Sequence[Path] = (), narrow: bool = False) -> None:
        self._lexicon = Lexicon(load_vocabulary(vocabulary))
        self._patterns = PatternSet(ATTRIBUTE_PATTERNS if narrow else ATTRIBUTE_PATTERNS + CUE_PATTERNS)
        self._narrow = narrow

    async def extract(self, texts: Sequence[str]) -> list[Appearance]:
        return await asyncio.to_thread(lambda: [self.describe(text) for text in texts])

    def describe(self, text: str) -> Appearance:
        """The text's attributes and cues, and its people's labels."""
        people: dict[Referent, int] = {}
        attributes, cues = self._matches(text)
        if not (attributes or cues):
            return Appearance(attributes=[], cues=[], labels=[])
        return Appearance(
            attributes=[_mention(candidate, people) for _, candidate in attributes],
            cues=[_mention(candidate, people) for _, candidate in cues],
            labels=[_label(text, owner) for owner in people],
        )

    def find(self, text: str) -> list[Mention]:
        """The text's attributes alone, in the order of their spans."""
        return self.describe(text).attributes

    def explain(self, text: str) -> list[Explanation]:
        """The attributes and then the cues that `describe` gives, each with its pattern."""
        people: dict[Referent, int] = {}
        attributes, cues = self._matches(text)
        return [Explanation(_mention(candidate, people), pattern.name) for pattern, candidate in (*attributes, *cues)]

    def _matches(self, text: str) -> tuple[list[Match], list[Match]]:
        """Attributes and cues. The whole text is read first, since a later sentence can tell who an owner is."""
        attributes: list[Match] = []
        cues: list[Match] = []
        matches = _TextReader(without_quoted_text(text), self._lexicon, self._patterns).matches()
        matches.sort(key=_span)
        for match in matches:
            candidate = match[1]
            if candidate.owner.kind != "person" or len(candidate.phrase) > LONGEST_PHRASE:
                continue
            if candidate.category not in CUE_CATEGORIES:
                if candidate.is_narrow or not self._narrow:
                    attributes.append(match)
            elif not candidate.owner.is_a_likeness:
                cues.append(match)
        return attributes, cues


class _TextReader:
    """Parses the sentences of one text that have a trigger, and enough of their neighbours to know who is who."""

    def __init__(self, text: str, lexicon: Lexicon, patterns: PatternSet) -> None:
        self._text = text
        self._lexicon = lexicon
        self._patterns = patterns
        self._discourse: Discourse | None = None
        self._unread: list[Sentence] = []

    def matches(self) -> list[Match]:
        matches: list[Match] = []
        unread = self._unread
        follows_a_match = False
        for sentence in split_sentences(self._text, self._lexicon):
            if sentence.triggers & self._patterns.triggers:
                parse = Parse(self._chunk(sentence), self._lexicon, self._catch_up)
                found = self._patterns.matches(parse)
                if parse.is_resolved:
                    follows_a_match = bool(found)
                    matches += found
                    continue
            if follows_a_match and sentence.refers:  # It may state the owner's gender.
                unread.append(sentence)
                self._catch_up()
                follows_a_match = False
            elif unread and not unread[-1].refers:
                unread[-1] = sentence  # Scenery matters only right before a "they".
            else:
                unread.append(sentence)
                del unread[: -_LONGEST_GAP - 1]
        return matches

    def _catch_up(self) -> Discourse:
        """Tell the discourse whom the skipped sentences mention."""
        if self._discourse is None:  # Most captions never need one.
            self._discourse = Discourse()
        if len(self._unread) > _LONGEST_GAP:
            # Anyone may have come in meanwhile, so start afresh instead of reading it all.
            self._discourse.forget()
            del self._unread[:-_CONTEXT_SENTENCES]
        for sentence in self._unread:
            References(self._chunk(sentence), self._discourse).read_all()
        self._unread.clear()
        return self._discourse

    def _chunk(self, sentence: Sentence) -> Chunks:
        return chunk(tokenise(self._text, sentence, self._lexicon))


def _span(match: Match) -> tuple[int, int]:
    return match[1].start, match[1].end


def _mention(candidate: Candidate, people: dict[Referent, int]) -> Mention:
    return Mention(
        phrase=candidate.phrase,
        start=candidate.start,
        end=candidate.end,
        person=people.setdefault(candidate.owner, len(people)),
        subject=candidate.owner.gender,
        negated=candidate.negated,
        category=candidate.category,
    )


def _label(text: str, owner: Referent) -> str | None:
    if owner.label is None or owner.label.stop - owner.label.start > _LONGEST_LABEL:
        return owner.noun or None
    return " ".join(text[owner.label].split())
