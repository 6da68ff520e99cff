"""Says what class a word is in: from the vocabulary, or else from its shape."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from connote_core.types import Subject
from connote_extractor.local.vocabulary import NOUN_MARKS, Entry, FunctionRole, Quality, Reach, normalise

NounRole = Literal["body", "person", "title", "name", "animal", "clothing", "thing", "partitive"]
Role = FunctionRole | NounRole | Literal["adjective", "unknown", "genitive", "comma", "break"]

_PUNCTUATION: dict[str, Role] = {",": "comma", "/": "comma", "|": "comma", "&": "and", "w/": "with", "'s": "genitive"}
_ADJECTIVE_ENDING = re.compile(
    r"(?:..(?:ed|ing|ous|ful|less|ish|ive|[ai]ble|ic|al|ant|(?<!m)ent|like|some|esque|ine|id|ular|y))$"
)
_PERSON_ENDINGS: dict[Subject, re.Pattern[str]] = {
    "woman": re.compile(r"..(?:wom[ae]n|girls?|maids?)$"),
    "man": re.compile(r"..[^ua](?:m[ae]n|boys?)$"),
    "unknown": re.compile(r"...(?:ist|ian|person|keeper|maker|worker|goer|mate|smith|grapher)s?$"),
}
_PLURAL_ENDING = re.compile(r"(?:[^siu]s|...men)$")
_REFERRING = ("person", "title", "animal", "pronoun", "possessive")
_CACHED_WORDS = 50_000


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


@dataclass(slots=True, frozen=True)
class Word:
    text: str
    role: Role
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
    is_trigger: bool = False
    """No attribute is found in a sentence that has no trigger."""
    ends_compounds: bool = False
    """Like "eyed" and "shaped", whose hyphen writers often leave out."""
    refers: bool = False
    """Whether it can stand for a person or an animal."""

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


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._roles: dict[str, Role] = dict(_PUNCTUATION)
        self._qualities: dict[str, Quality] = {}
        self._genders: dict[str, Subject] = {}
        self._bodies: dict[str, Body] = {}
        self._traits: dict[str, Trait] = {}
        self._participles: dict[str, str] = {}
        self._categories: dict[str, str] = {}
        self._marked: defaultdict[str, set[str]] = defaultdict(set)
        for entry in entries:
            self._add(entry)

        self.idioms = frozenset(self._marked["idioms"])
        terms = (*self._roles, *self._qualities, *self._traits)
        spaced = [term.replace("'s", " 's").split() for term in terms if " " in term]
        self.term_openings = {(words[0], second) for words in spaced for second in (words[1], f"{words[1]}s")}
        """The first two tokens of each term that has several."""
        endings = {term.rpartition(" ")[2] for term in (*self._bodies, *self._traits)}
        self._triggers = endings | {f"{ending}s" for ending in endings} | set(self._participles)
        self.word = lru_cache(_CACHED_WORDS)(self._classify)

    def knows(self, term: str) -> bool:
        return term in self._qualities or term in self._traits or self._lemma(term) in self._roles

    def is_participle(self, text: str) -> bool:
        """Whether the word ends compounds, as "eyed" does."""
        return text in self._participles

    def in_usual_number(self, noun: Word) -> Word:
        """Someone "broad of shoulder" has two of them."""
        plural = f"{noun.text}s"
        return self.word(plural) if plural in self._participles.values() else noun

    def adjective_of(self, noun: Word) -> Word | None:
        """The listed modifier in a noun such as "whiteness" or "ruddiness"."""
        stem = noun.text.removesuffix("ness")
        adjective = self.word(re.sub("i$", "y", stem))
        return adjective if stem != noun.text and adjective.quality in ("colour", "physical") else None

    def _add(self, entry: Entry) -> None:
        terms = entry.terms
        match entry.keys:
            case ("parts" | "features" as table, category, reach):
                self._roles |= dict.fromkeys(terms, "body")
                self._bodies |= dict.fromkeys(terms, Body(category, cast(Reach, reach), table == "features"))
            case ("adjectives", category, template):
                self._traits |= dict.fromkeys(terms, Trait(template, category))
            case ("compounds", noun):
                self._participles |= dict.fromkeys(terms, noun)
            case ("categories", category):
                self._categories |= dict.fromkeys(terms, category)
            case ("modifiers", quality):
                self._qualities |= dict.fromkeys(terms, cast(Quality, quality))
            case ("people" | "titles" | "genders" as table, gender):
                self._genders |= dict.fromkeys(terms, cast(Subject, gender))
                if table != "genders":
                    self._roles |= dict.fromkeys(terms, "person" if table == "people" else "title")
            case ("idioms" as mark,) | ("nouns", mark) if mark in ("idioms", *NOUN_MARKS):
                self._marked[mark].update(terms)
            case (_, role):
                self._roles |= dict.fromkeys(terms, cast(Role, role))

    def _classify(self, spelling: str) -> Word:
        text = written = normalise(spelling)
        if "-" in text:
            text = self._unhyphenated("".join(text.split()) if "\n" in text else text)
        lemma = self._lemma(text)
        stem = text if lemma in self._roles else self._stem(text)
        compound = self._compound(text)
        quality = self._quality(stem, compound)
        role, gender = self._roles.get(lemma), self._genders.get(lemma, "unknown")
        if role is None:
            role, gender = ("adjective", gender) if quality else self._guess(text, is_lower=spelling.islower())
        body = self._bodies.get(lemma)
        if role == "unknown" and self._names_a_face(text):
            role, body = "body", Body("face", "shared", stands_alone=True)
        trait = self._traits.get(stem)
        is_vague = lemma in self._marked["vague"]
        return Word(
            text,
            role,
            plain=stem if text.endswith("est") else written if written.replace("-", "") == text else text,
            quality=quality,
            looks_adjectival=role == "unknown" and ("-" in text or bool(_ADJECTIVE_ENDING.search(text))),
            plural=text in self._marked["plural"] or bool(_PLURAL_ENDING.search(text)) or text == "men",
            uncountable=text in self._marked["uncountable"],
            gender=gender,
            body=body,
            trait=trait,
            compound=compound,
            category=self._categories.get(text),
            is_a_detail=self._is_marked(text, "detail"),
            is_a_material=text in self._marked["material"],
            is_vague=is_vague,
            is_a_picture=self._is_marked(text, "picture"),
            is_a_place=text in self._marked["place"],
            is_worn=self._is_marked(text, "worn"),
            is_only_a_trait=bool(trait or compound) and stem not in self._qualities,
            is_trigger=(bool(body or trait or compound) or text in self._triggers) and not is_vague,
            ends_compounds=text in self._participles or f"-{text}" in self._qualities,
            refers=(role in _REFERRING and text not in ("it", "its")) or (role == "unknown" and spelling.istitle()),
        )

    def _is_marked(self, text: str, mark: str) -> bool:
        return not self._marked[mark].isdisjoint((text, text.removesuffix("s")))

    def _unhyphenated(self, text: str) -> str:
        """Writers disagree about hyphens, so "cheek-bones" and "pixie-cut" are looked up without."""
        if text not in self._roles:
            for variant in (text.replace("-", ""), text.replace("-", " ")):
                if self._lemma(variant) in self._bodies:
                    return variant
        return text

    def _lemma(self, text: str) -> str:
        if text.endswith("s") and text not in self._roles:
            for singular in (text[:-1], text.removesuffix("es"), text.removesuffix("ies") + "y"):
                if self._roles.get(singular) in ("body", "person", "animal", "clothing", "thing", "partitive", "verb"):
                    return singular
        return text

    def _stem(self, text: str) -> str:
        """Comparatives and the like are in their stem's class: "redder", "palest", "greenish"."""
        for ending in ("er", "est", "ish"):
            stem = text.removesuffix(ending)
            if stem != text and len(stem) > 2 and text not in self._qualities:
                undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
                for base in (undoubled, stem, f"{stem}e", re.sub("i$", "y", stem)):
                    if base in self._qualities or base in self._traits:
                        return base
        return text

    def _compound(self, text: str) -> Compound | None:
        first, _, participle = text.rpartition("-")
        if not first or participle not in self._participles or text in self.idioms or text in self._qualities:
            return None
        modifier, noun = self.word(first), self.word(self._participles[participle])
        is_description = modifier.quality != "ignored" and modifier.role not in ("determiner", "degree", "adverb")
        return Compound(modifier, noun) if noun.body and is_description else None

    def _names_a_face(self, text: str) -> bool:
        """As "snub-nose" and "frog-face" do, but not "clock-face"."""
        first, _, last = text.rpartition("-")
        is_a_description = self._qualities.get(first) == "physical" or self._roles.get(first) == "animal"
        return is_a_description and last in ("face", "nose", "chin", "jaw", "mouth")

    def _quality(self, text: str, compound: Compound | None) -> Quality | None:
        if text in self._qualities:
            return self._qualities[text]
        if text in self._roles:
            return None
        if compound or text in self._traits:
            return "physical"
        last = text.rpartition("-")[2]
        if text in self._genders or (last != text and (text in self.idioms or last in self._participles)):
            return "ignored"
        return self._qualities.get(f"-{last}" if last != text else text) or self._qualities.get(last)

    def _guess(self, text: str, *, is_lower: bool) -> tuple[Role, Subject]:
        """The class of an unlisted word. With a capital, "Newman" and "Marian" are names and not nouns."""
        if not text[:1].isalnum():
            return "break", "unknown"
        if text.isdigit():
            return "determiner", "unknown"
        if text.endswith("ly") and len(text) > 4 and is_lower:
            return "adverb", "unknown"
        last = self._lemma(text.rpartition("-")[2])
        role = self._roles.get(last)
        if role in ("person", "animal", "clothing", "thing"):
            return role, self._genders.get(last, "unknown") if is_lower else "unknown"
        for gender, ending in _PERSON_ENDINGS.items():
            if is_lower and ending.search(text):
                return "person", gender
        return "unknown", "unknown"
