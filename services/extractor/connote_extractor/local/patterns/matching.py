"""Tries the patterns on a sentence."""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import or_

from connote_extractor.local.patterns.pattern import Candidate, Parse, Pattern


class PatternSet:
    """Runs each pattern on the chunks that have its trigger."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.triggers = reduce(or_, (pattern.trigger for pattern in patterns))
        """A sentence with none of these need not be parsed."""
        self._triggered_by = cache(lambda triggers: [each for each in patterns if each.trigger & triggers])

    def matches(self, parse: Parse) -> Iterator[tuple[Pattern, Candidate]]:
        for index, chunk in enumerate(parse.chunks):
            if triggers := chunk.triggers:
                yield from self._matches_at(parse, index, triggers)

    def _matches_at(self, parse: Parse, index: int, triggers: int) -> Iterator[tuple[Pattern, Candidate]]:
        matched_tiers: dict[int, int] = {}
        seen = set()  # "Her dark hair is thick and dark" has dark hair once.
        for pattern in self._triggered_by(triggers):
            if matched_tiers.get(pattern.trigger, pattern.tier) < pattern.tier:
                continue
            for candidate in pattern.match(parse, index):
                matched_tiers[pattern.trigger] = pattern.tier
                for token in candidate.modifiers:
                    parse.described.setdefault(token.start, candidate)
                if (key := (candidate.phrase, candidate.owner, candidate.negated)) not in seen:
                    seen.add(key)
                    yield pattern, candidate
