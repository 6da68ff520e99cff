"""Tries the patterns on a sentence."""

from collections.abc import Iterable, Sequence
from functools import cache, partial, reduce
from operator import or_

from connote_extractor.local.coreference.discourse import Referent
from connote_extractor.local.patterns.pattern import Candidate, Parse, Pattern

Match = tuple[Pattern, Candidate]


class PatternSet:
    """Runs each pattern on the chunks that have its trigger."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self.triggers = reduce(or_, (pattern.trigger for pattern in patterns))
        """A sentence with none of these need not be parsed."""
        self._triggered_by = cache(partial(_tiers, patterns))

    def matches(self, parse: Parse) -> list[Match]:
        matches: list[Match] = []
        for index, chunk in enumerate(parse.chunks):
            if triggers := chunk.triggers:
                matches += self._matches_at(parse, index, triggers)
        return matches

    def _matches_at(self, parse: Parse, index: int, triggers: int) -> Iterable[Match]:
        # "Her dark hair is thick and dark" has dark hair once.
        matches: dict[tuple[str, Referent, bool], Match] = {}
        for tiers in self._triggered_by(triggers):
            for tier in tiers:
                has_matched = False
                for pattern in tier:
                    for candidate in pattern.match(parse, index):
                        has_matched = True
                        matches.setdefault((candidate.phrase, candidate.owner, candidate.negated), (pattern, candidate))
                        for token in candidate.modifiers:
                            parse.described.setdefault(token.start, candidate)
                if has_matched:
                    break
        return matches.values()


def _tiers(patterns: Sequence[Pattern], triggers: int) -> list[list[list[Pattern]]]:
    """The patterns that have one of these triggers, by trigger and then by tier."""
    by_trigger: dict[int, dict[int, list[Pattern]]] = {}
    for pattern in patterns:
        if pattern.trigger & triggers:
            by_trigger.setdefault(pattern.trigger, {}).setdefault(pattern.tier, []).append(pattern)
    return [[tiers[tier] for tier in sorted(tiers)] for tiers in by_trigger.values()]
