"""A classified word, which is what the later stages read."""

from collections.abc import Container
from dataclasses import dataclass
from typing import Literal, NamedTuple

from connote_core.types import Subject
from connote_extractor.local.lexicon.vocabulary import WORDS, Evidence, FunctionRole, Quality, Reach

NounRole = Literal["body", "person", "title", "name", "animal", "clothing", "thing", "partitive"]
Role = FunctionRole | NounRole | Literal["adjective", "unknown", "genitive", "comma", "break"]


class Body(NamedTuple):
    """A noun for something of the body."""

    category: str
    reach: Reach
    stands_alone: bool
    """A feature such as "a beard" is an attribute by itself; a part such as "a nose" needs a modifier."""


class Trait(NamedTuple):
    """What an adjective says of the person it describes: "slender" gives "a {} build"."""

    template: str
    category: str


class Compound(NamedTuple):
    """A word such as "blue-eyed", taken apart."""

    modifier: "Word"
    noun: "Word"


class Garment(NamedTuple):
    """A noun for something that people wear or carry."""

    category: str
    evidence: Evidence


class Impression(NamedTuple):
    """A word that gives the writer's judgement."""

    adjective: str
    """How a phrase spells it: "gracefully" and "grace" give "graceful"."""
    scopes: frozenset[str]
    """The lists under `impressions` that have the adjective."""
    form: Literal["adjective", "adverb", "noun"] = "adjective"

    @property
    def category(self) -> str:
        return "presentation" if "presentation" in self.scopes else "impression"


class Trigger:
    """The word classes that patterns start from, as bits. They are plain integers because `enum.Flag` is slow."""

    PART = 1
    TRAIT = 2
    GARMENT = 4
    GARMENT_ADJECTIVE = 8
    IMPRESSION = 16
    COLOUR = 32
    """A colour or a fabric. These are so common that, with no other trigger, one counts only soon after "in"."""


@dataclass(slots=True, eq=False)
class Word:
    """A spelling with all that the lexicon knows of it. Every text shares it, so nothing may change it."""

    text: str
    role: Role
    spelling: str = ""
    """As written, where `text` is in lower case and has one form of each hyphen and apostrophe."""
    plain: str = ""
    """How a phrase spells it: "the bluest eyes" gives "blue eyes", and "cheek-bones" keeps its hyphen."""
    quality: Quality | None = None
    """Set for a listed modifier, which may be a noun as well, like "chestnut"."""
    looks_adjectival: bool = False
    plural: bool = False
    uncountable: bool = False
    gender: Subject = "unknown"
    body: Body | None = None
    trait: Trait | None = None
    compound: Compound | None = None
    category: str | None = None
    """Set for a modifier that decides its phrase's category, like "scarred"."""
    is_a_detail: bool = False
    """Like "curve" and "hollow", which are of the body when the text says on which part they are."""
    is_a_material: bool = False
    """Like "flint" in "eyes of flint"."""
    is_vague: bool = False
    """Like "air" and "look", which are of the body only in a story's list of its parts."""
    is_a_picture: bool = False
    """Like "photo" and "close-up", which show a part and do not have it."""
    is_a_place: bool = False
    """Like "Mount" and "Harbor", which make a name a place's."""
    is_worn: bool = False
    """Like "wig" and "false", which are of the body only while someone wears them."""
    is_only_a_trait: bool = False
    """True of "tall", which is listed only as said of people, and not of "short"."""
    garment: Garment | None = None
    garment_trait: Trait | None = None
    """Set for "bespectacled" and "denim-clad"."""
    describes_garments: bool = False
    """Like "hiking" and "sports", which could otherwise be verbs."""
    is_a_fabric: bool = False
    is_cultural: bool = False
    """Like "ceremonial", which makes a garment cultural dress."""
    impression: Impression | None = None
    triggers: int = 0
    """The `Trigger` bits of this word, and of any longer term that it stands for in the filter."""
    capitalised: bool = False
    may_modify: bool = False
    """False when no context could make the word a modifier."""
    next_in_a_term: Container[str] = ()
    """The second words of the terms that start with this one: "cut" for "pixie"."""
    ends_compounds: bool = False
    """Like "eyed" and "shaped", whose hyphen writers often leave out."""
    refers: bool = False
    """Whether it can stand for a person or an animal."""

    @property
    def is_trigger(self) -> bool:
        """Whether the word can give an attribute."""
        return bool(self.triggers & (Trigger.PART | Trigger.TRAIT))

    @property
    def may_be_a_cue(self) -> bool:
        return bool(self.triggers & ~(Trigger.PART | Trigger.TRAIT | Trigger.COLOUR))

    @property
    def names_a_side(self) -> bool:
        """Like "front" and "side", which are listed as modifiers but often end a phrase as nouns."""
        return self.text in WORDS.positions or self.text in WORDS.sides

    @property
    def is_a_presentation(self) -> bool:
        return self.impression is not None and self.impression.category == "presentation"

    @property
    def is_visible(self) -> bool:
        return self.quality in ("colour", "physical", "pose")

    @property
    def names_a_thing(self) -> bool:
        return self.quality is None and self.role in ("thing", "animal", "clothing")

    @property
    def suits_only_people(self) -> bool:
        """Tables have thin legs and clocks round faces, but neither is ever freckled or shrewd."""
        return self.quality == "impression" or (self.trait is not None and self.trait.category != "build")
