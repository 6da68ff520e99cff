"""Says what class a word is in: from the vocabulary, or else from its shape."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, cast

from connote_core.types import Subject
from connote_extractor.local.vocabulary import Entry, FunctionRole, Quality, Reach, normalise

NounRole = Literal["body", "person", "title", "name", "animal", "clothing", "thing", "partitive"]
Role = FunctionRole | NounRole | Literal["adjective", "unknown", "genitive", "comma", "break"]

_PUNCTUATION: dict[str, Role] = {",": "comma", "/": "comma", "|": "comma", "&": "and", "'s": "genitive", "n't": "not"}
_ADJECTIVE_ENDING = re.compile(r"(?:..(?:ed|ing|ous|ful|less|ish|ive|[ai]ble|ic|al|[ae]nt|like|some|esque|ine|id|y))$")
_PERSON_ENDING = re.compile(r"...(?:ist|ian|man|men|person|keeper|maker|worker|goer)s?$")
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

    modifier: str
    noun: "Word"


@dataclass(slots=True, frozen=True)
class Word:
    text: str
    role: Role
    quality: Quality | None = None
    """Set for a listed modifier, which may be a noun as well, like "chestnut"."""
    looks_adjectival: bool = False
    plural: bool = False
    uncountable: bool = False
    gender: Subject = "unknown"
    body: Body | None = None
    trait: Trait | None = None
    compound: Compound | None = None
    is_trigger: bool = False
    """No attribute is found in a sentence that has no trigger."""


class Lexicon:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._roles: dict[str, Role] = dict(_PUNCTUATION)
        self._qualities: dict[str, Quality] = {}
        self._genders: dict[str, Subject] = {}
        self._bodies: dict[str, Body] = {}
        self._traits: dict[str, Trait] = {}
        self._participles: dict[str, str] = {}
        self._marked: defaultdict[str, set[str]] = defaultdict(set)
        for entry in entries:
            self._add(entry)

        self.idioms = frozenset(self._marked["idioms"])
        spaced = [term.split() for term in (*self._roles, *self._qualities, *self._traits) if " " in term]
        self.term_openings = frozenset(words[0].removesuffix("'s") for words in spaced)
        """The first words of terms that have several."""
        endings = {term.rpartition(" ")[2] for term in (*self._bodies, *self._traits)}
        self._triggers = endings | {f"{ending}s" for ending in endings} | set(self._participles)
        self.word = lru_cache(_CACHED_WORDS)(self._classify)

    def knows(self, term: str) -> bool:
        return term in self._qualities or term in self._traits or self._lemma(term) in self._roles

    def is_participle(self, text: str) -> bool:
        """Whether the word ends compounds, as "eyed" does."""
        return text in self._participles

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
            case ("modifiers", quality):
                self._qualities |= dict.fromkeys(terms, cast(Quality, quality))
            case ("people" | "titles" | "genders" as table, gender):
                self._genders |= dict.fromkeys(terms, cast(Subject, gender))
                if table != "genders":
                    self._roles |= dict.fromkeys(terms, "person" if table == "people" else "title")
            case ("idioms" as mark,) | ("nouns", "uncountable" | "plural" as mark):
                self._marked[mark].update(terms)
            case (_, role):
                self._roles |= dict.fromkeys(terms, cast(Role, role))

    def _classify(self, spelling: str) -> Word:
        text = normalise(spelling)
        if "-" in text:
            text = "".join(text.split()) if "\n" in text else text
            text = self._unhyphenated(text)
        lemma = self._lemma(text)
        compound = self._compound(text)
        quality = self._quality(text) or ("physical" if compound else None)
        role = self._roles.get(lemma) or ("adjective" if quality else self._guess_role(text))
        body = self._bodies.get(lemma)
        trait = self._traits.get(text)
        return Word(
            text,
            role,
            quality,
            looks_adjectival=role == "unknown" and ("-" in text or bool(_ADJECTIVE_ENDING.search(text))),
            plural=text in self._marked["plural"] or (text.endswith("s") and not text.endswith(("ss", "us", "is"))),
            uncountable=text in self._marked["uncountable"],
            gender=self._genders.get(lemma, "unknown"),
            body=body,
            trait=trait,
            compound=compound,
            is_trigger=bool(body or trait or compound) or text in self._triggers,
        )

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

    def _compound(self, text: str) -> Compound | None:
        modifier, _, participle = text.replace(" ", "-").rpartition("-")
        if not modifier or participle not in self._participles or f"{modifier}-{participle}" in self.idioms:
            return None
        noun = self.word(self._participles[participle])
        if noun.body is None or self._qualities.get(modifier) == "ignored" or text in self._qualities:
            return None
        return Compound(modifier, noun)

    def _quality(self, text: str) -> Quality | None:
        if text in self._qualities:
            return self._qualities[text]
        if text in self._traits:
            return "physical"
        if text in self.idioms or (text in self._genders and text not in self._roles):
            return "ignored"
        if "-" in text:
            return self._qualities.get(text.rpartition("-")[2])
        return None if self._lemma(text) in self._roles else self._derived_quality(text)

    def _derived_quality(self, text: str) -> Quality | None:
        """Comparatives and the like inherit their stem's class: "redder", "palest", "greenish"."""
        for ending in ("er", "est", "ish"):
            stem = text.removesuffix(ending)
            if stem != text and len(stem) > 2:
                undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
                for base in (undoubled, stem, f"{stem}e", re.sub("i$", "y", stem)):
                    if base in self._qualities:
                        return self._qualities[base]
        return None

    def _guess_role(self, text: str) -> Role:
        if not text[:1].isalnum():
            return "break"
        if text.isdigit():
            return "determiner"
        if text.endswith("ly") and len(text) > 4:
            return "adverb"
        last = self._roles.get(self._lemma(text.rpartition("-")[2]))
        if last in ("person", "animal", "clothing", "thing"):
            return last
        return "person" if _PERSON_ENDING.search(text) else "unknown"
