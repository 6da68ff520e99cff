"""A sentence as a row of phrases, which is what the grammar's rules look at."""

from collections.abc import Iterator, Sequence

from connote_extractor.local.lexicon import WORDS, Body, Garment, Role, Trigger, Word
from connote_extractor.local.syntax.tokens import Token

BEINGS = frozenset({"person", "name", "animal"})
NOUNS = BEINGS | {"body", "title", "clothing", "thing", "partitive"}
JOINERS = frozenset({"comma", "and"})
VERB_GROUP = frozenset({"auxiliary", "adverb", "degree", "not"})


_OF_ANY_WORD = ~(Trigger.PART | Trigger.GARMENT)

# Every search gives up at some distance, which keeps time linear in a sentence of any length.
_FARTHEST_SKIP = 8
_FARTHEST_SEARCH = 24


class Chunk:
    """A noun phrase, an adjective phrase or a single word.

    `modifiers` is all that stands between the determiner and the noun; an adjective phrase has its head there too.
    `possessors` is "her" and then "son" for "her son's hair". `pronoun` is the "she" of "Kim (she/her)".
    """

    __slots__ = (
        "article",
        "body",
        "determiner",
        "garment",
        "head",
        "modifiers",
        "possessors",
        "pronoun",
        "role",
        "text",
    )

    def __init__(
        self,
        role: Role,
        head: Token,
        determiner: Token | None = None,
        modifiers: Sequence[Token] = (),
        possessors: Sequence["Chunk"] = (),
    ) -> None:
        self.role = role
        self.head = head
        self.determiner = determiner
        self.modifiers = modifiers
        self.possessors = possessors
        self.text = head.word.text
        self.article = determiner.word.text if determiner else ""
        self.body = head.word.body if role == "body" else None
        self.garment: Garment | None = None
        self.pronoun: Token | None = None

    def as_a(self, role: Role) -> "Chunk":
        return Chunk(role, self.head, self.determiner, self.modifiers, self.possessors)

    @property
    def words(self) -> Sequence[Token]:
        """The modifiers and the head."""
        modifiers = self.modifiers
        return modifiers if modifiers and modifiers[-1] is self.head else (*modifiers, self.head)

    @property
    def triggers(self) -> int:
        """The classes of pattern that can start here. Parts and garments count only as the phrase's head."""
        triggers = self.head.word.triggers
        for token in self.modifiers:
            triggers |= token.word.triggers
        for possessor in self.possessors:
            for token in possessor.words:
                triggers |= token.word.triggers
        triggers &= _OF_ANY_WORD
        if self.garment:
            return triggers & ~Trigger.COLOUR | Trigger.GARMENT
        if self.head.word.body and self.role in ("body", "person"):  # "A slight figure" is a trait.
            return triggers | (Trigger.PART if self.role == "body" else Trigger.TRAIT)
        return triggers

    @property
    def names_its_kind(self) -> bool:
        """Whether the possessor tells a kind of thing and not its owner: "a chef's hat", "women's shoes"."""
        if not self.possessors or self.possessors[-1].role not in ("person", "thing"):
            return False
        possessor = self.possessors[-1]
        if possessor.possessors:  # "Our women's shoes".
            return possessor.text in WORDS.customers
        return not possessor.article or possessor.article in WORDS.indefinite

    @property
    def is_only_human(self) -> bool:
        """Whether it is a part that hardly anything but a person has."""
        return self.body is not None and self.body.reach == "human"

    @property
    def is_hair(self) -> bool:
        return self.body is not None and self.body.category in ("hair", "facial-hair")

    @property
    def is_unlisted(self) -> bool:
        """Whether it is taken for a thing only because the vocabulary lacks its noun."""
        return self.role == "thing" and self.head.word.role == "unknown"

    @property
    def may_be_an_agent(self) -> bool:
        """Like "glassblower", by its ending."""
        return self.is_unlisted and self.text.endswith(("er", "or", "ess", "ant", "ee"))

    @property
    def names_a_nationality(self) -> bool:
        """Like "an American" and "a Marine", whose capital marks a people or a corps."""
        is_so_formed = self.text.endswith(("an", "ese", "i")) or self.text in WORDS.peoples
        return self.head.capitalised and self.determiner is not None and is_so_formed and self.text not in WORDS.makes

    @property
    def is_titled(self) -> bool:
        """Like "Dr. Hill" and "Aunt May"."""
        return any(token.word.role in ("person", "title") for token in self.modifiers)

    @property
    def is_part_of_a_thing(self) -> bool:
        """Like "bunny ears" and "a clock face", but not "a pencil moustache"."""
        is_a_part = self.body is not None and not self.body.stands_alone
        return is_a_part and bool(self.modifiers) and self.modifiers[-1].word.names_a_thing

    @property
    def suits_only_people(self) -> bool:
        return any(token.word.suits_only_people for token in self.modifiers)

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
        limit = index + step * _FARTHEST_SKIP
        while index != limit and 0 <= index < len(self) and self[index].role in roles:
            index += step
        return index

    def before(self, index: int) -> Iterator[tuple[int, Chunk]]:
        """The chunks to the left with their indices, nearest first."""
        first = max(0, index - _FARTHEST_SEARCH + 1)
        return zip(range(index - 1, first - 1, -1), reversed(self[first : max(0, index)]), strict=False)

    def after(self, index: int) -> Iterator[tuple[int, Chunk]]:
        return enumerate(self[index + 1 : index + _FARTHEST_SEARCH], index + 1)

    def near(self, index: int) -> list[Chunk]:
        return self[max(0, index - _FARTHEST_SEARCH + 1) : index] + self[index + 1 : index + _FARTHEST_SEARCH]

    def list_start(self, index: int) -> int:
        """The first of the things in the list that this chunk is in: the cup in "a cup, a pen and a bag"."""
        limit = index - _FARTHEST_SEARCH
        while index > max(0, limit) and self[index - 1].role in JOINERS:
            place = self.skip(index - 1, JOINERS, -1)
            if self.at(place).role not in ("thing", "clothing", "body") or self[place].possessors:
                break
            index = place
        return index

    def verb_of_wearing(self, index: int) -> int | None:
        """Where "wears", "dressed in" or "putting on" stands, if this chunk is its object."""
        place = index - 1
        if index > 3 and self[index - 3].text == "what":  # "Wearing what appears to be a coat."
            place -= 3
        place -= self.at(place).text == "neither"
        link = self.at(place).text
        if link in WORDS.wearing and link not in WORDS.wrapped:
            return place
        if link == "on" and (self.at(place - 1).text in WORDS.putting or self.at(place - 1).role == "have"):
            return place - 1
        if link not in ("in", "with"):
            return None
        for verb in range(place - 1, place - 4, -1):
            chunk = self.at(verb)
            if chunk.text in WORDS.wrapped:
                return verb
            if chunk.role != "adverb" and chunk.text not in WORDS.particles:
                break
        return None

    def position_of(self, index: int) -> str:
        """The "left" in "the person on the left", or else nothing."""
        place = self.at(index + 2)
        if place.article != "the" or self[index + 1].text not in WORDS.placing_a_person:
            return ""
        return " ".join(token.word.text for token in place.words if token.word.text in WORDS.positions)

    def is_a_likeness(self, index: int) -> bool:
        """Whether a possessor only says what a part is like: "she has an angel's face"."""
        possessors = self[index].possessors
        is_indefinite = len(possessors) == 1 and possessors[0].article in WORDS.indefinite
        is_held = self.at(index + 1).role == "preposition"  # "She has a baby's hand in hers."
        return is_indefinite and self.at(index - 1).role == "have" and not is_held

    def may_follow_its_adjective(self, index: int) -> bool:
        """As in "broad of shoulder" and "puffy under the eyes"."""
        part, link = self[index], self.at(index - 1).text
        if part.modifiers or part.possessors or part.body is None or part.body.stands_alone:
            return False
        may_be_of_a_garment = self.at(index - 4).role == "relative"  # "A coat that is tight across the chest."
        is_placed = link in WORDS.around_a_part and part.article == "the" and not may_be_of_a_garment
        return link in ("of", "in") or is_placed

    def qualifies_a_noun(self, index: int) -> bool:
        """As in "ponytail holders" and "a ponytail holder", but not "a ponytail swings"."""
        part, after = self[index], self.at(index + 1)
        if after.role not in ("thing", "unknown") or after.determiner or after.text.endswith(("ed", "ing")):
            return False
        if part.article in WORDS.indefinite and not self.is_in_a_story(index):
            return not after.text.endswith("s")
        return not (part.determiner or part.possessors or part.head.word.plural or part.head.word.uncountable)

    def detail_of(self, index: int) -> Chunk | None:
        """The "curve" in "the soft curve of her cheek"."""
        detail, link = self.at(index - 2), self.at(index - 1)
        return detail if detail.head.word.is_a_detail and link.text in WORDS.placing else None

    def parts_near(self, index: int) -> list[tuple[Chunk, Body]]:
        """The other body words around a chunk, less those that have other senses."""
        return [(chunk, body) for chunk in self.near(index) if (body := chunk.body) and body.reach != "ambiguous"]

    def is_in_a_story(self, index: int) -> bool:
        """Stories are told in the past tense, and pictures described in the present."""
        return any(chunk.text in WORDS.past for chunk in self.near(index))

    def is_in_a_portrait(self, index: int) -> bool:
        """Whether a part nearby is one that only people have, or is described as only theirs are."""
        return any(body.reach == "human" or part.suits_only_people for part, body in self.parts_near(index))
