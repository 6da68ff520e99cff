"""What a pattern is, what it reads and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from connote_extractor.local.coreference.discourse import Discourse, Referent
from connote_extractor.local.coreference.links import Ownership
from connote_extractor.local.coreference.owners import Owners
from connote_extractor.local.coreference.references import References
from connote_extractor.local.lexicon import Lexicon
from connote_extractor.local.syntax.chunks import Chunks
from connote_extractor.local.syntax.predicates import Predicate, predicates_of
from connote_extractor.local.syntax.tokens import Token


class Candidate(NamedTuple):
    """An attribute or a cue whose owner has no number yet, and may turn out not to be a person."""

    phrase: str
    start: int
    end: int
    owner: Referent
    negated: bool
    category: str
    is_narrow: bool = False
    """Whether it is a body part with a descriptive modifier, which is all that the GAPA paper counts."""
    modifiers: Sequence[Token] = ()
    """The words that describe it, among which a later pattern may find an impression."""


class Parse:
    """One sentence, as the patterns see it.

    Working out who is who costs more than anything else, so it waits until a pattern asks for `owners` or
    `references`. A pattern should therefore look at the chunks first.
    """

    def __init__(self, chunks: Chunks, lexicon: Lexicon, discourse: Callable[[], Discourse]) -> None:
        self.chunks = chunks
        self.lexicon = lexicon
        self.worn: dict[int, Ownership] = {}
        """Who wears each garment found so far, by the index of its chunk."""
        self.described: dict[int, Candidate] = {}
        """What each modifier describes, by the offset at which the modifier starts."""
        self._discourse = discourse
        self._owners: Owners | None = None
        self._predicates: dict[int, list[Predicate]] = {}

    @property
    def is_resolved(self) -> bool:
        return self._owners is not None

    @property
    def owners(self) -> Owners:
        if self._owners is None:
            self._owners = Owners(self.chunks, self._discourse())
        return self._owners

    @property
    def references(self) -> References:
        return self.owners.references

    @property
    def wearers(self) -> dict[str, Referent]:
        """Who last wore each garment in the text, by its noun."""
        return self.owners.discourse.wearers

    def predicates(self, index: int) -> list[Predicate]:
        """The adjectives that follow a noun and describe it."""
        if index not in self._predicates:
            self._predicates[index] = predicates_of(self.chunks, index)
        return self._predicates[index]

    def is_a_predicate(self, index: int) -> bool:
        """Whether an adjective phrase was taken to describe an earlier part or garment."""
        nouns = (self._predicates.get(place, ()) for place, _ in self.chunks.before(index))
        return any(predicate.place == index for predicates in nouns for predicate in predicates)


Matcher = Callable[[Parse, int], Iterable[Candidate]]


class Pattern(NamedTuple):
    """One construction of English that gives an attribute or a cue."""

    name: str
    trigger: int
    """The `Trigger` class of the chunks on which the pattern is tried. It is tried on every one."""
    tier: int
    """Of the patterns with one trigger, only those of the lowest tier that matches a chunk count."""
    cases: Mapping[str, Sequence[str]]
    """Texts, each with the phrases that this pattern finds in it. The tests run them all."""
    match: Matcher


class PatternTable(list[Pattern]):
    """A module's patterns, in the order in which they are tried."""

    def add(self, trigger: int, cases: Mapping[str, Sequence[str]], *, tier: int = 0) -> Callable[[Matcher], Matcher]:
        """Register a function as a pattern, under the function's name."""

        def register(match: Matcher) -> Matcher:
            self.append(Pattern(match.__name__.replace("_", "-"), trigger, tier, cases, match))
            return match

        return register
