"""A sentence as a row of phrases, which is what the grammar's rules look at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from connote_extractor.local.lexicon import Body, Role, Word
from connote_extractor.local.tokens import Token

BEINGS = frozenset({"person", "name", "animal"})
NOUNS = BEINGS | {"body", "title", "clothing", "thing", "partitive"}
MEMBERS = frozenset({"one", "other", "another"})
"""Words that pick someone out of a group: "two women, one with ..."."""
JOINERS = frozenset({"comma", "and"})
VERB_GROUP = frozenset({"auxiliary", "adverb", "degree", "not"})

# Every search gives up at some distance, which keeps time linear in a sentence of any length.
_FARTHEST_SKIP = 8
_FARTHEST_SEARCH = 24


@dataclass(slots=True, eq=False)
class Chunk:
    """A noun phrase, an adjective phrase or a single word."""

    role: Role
    head: Token
    determiner: Token | None = None
    modifiers: Sequence[Token] = ()
    """All that stands between determiner and noun. An adjective phrase has its head here too."""
    possessors: Sequence["Chunk"] = ()
    """For "her son's hair", "her" and then "son"."""

    @property
    def text(self) -> str:
        return self.head.word.text

    @property
    def article(self) -> str:
        return self.determiner.word.text if self.determiner else ""

    @property
    def body(self) -> Body | None:
        return self.head.word.body if self.role == "body" else None

    @property
    def is_unlisted(self) -> bool:
        """Whether it is taken for a thing only because the vocabulary lacks its noun."""
        return self.role == "thing" and self.head.word.role == "unknown"

    @property
    def is_finite_verb(self) -> bool:
        if self.role == "unknown":
            return self.text.endswith(("ed", "s"))
        return self.role in ("be", "become", "have", "verb", "auxiliary") and not self.text.endswith("ing")


EDGE = Chunk("break", Token(Word("", "break"), 0, 0, False))
"""Stands for whatever lies beyond either end of a sentence."""


class Chunks(list[Chunk]):
    def at(self, index: int) -> Chunk:
        return self[index] if 0 <= index < len(self) else EDGE

    def skip(self, index: int, roles: frozenset[str], step: int = 1) -> int:
        """The first index from `index` on whose role is not in `roles`."""
        for _ in range(_FARTHEST_SKIP):
            if self.at(index).role not in roles:
                break
            index += step
        return index

    def before(self, index: int) -> Iterator[tuple[int, Chunk]]:
        """The chunks to the left with their indices, nearest first."""
        return ((place, self[place]) for place in range(index - 1, max(-1, index - _FARTHEST_SEARCH), -1))

    def after(self, index: int) -> Iterator[tuple[int, Chunk]]:
        return ((place, self[place]) for place in range(index + 1, min(len(self), index + _FARTHEST_SEARCH)))
