"""Says what class a word is in: from the vocabulary, or else from its shape."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache
from typing import Literal

from connote_core.types import Subject
from connote_extractor.local.lexicon.tables import Tables
from connote_extractor.local.lexicon.vocabulary import WORDS, Entry, Quality, normalise
from connote_extractor.local.lexicon.words import Body, Compound, Garment, Impression, Role, Trait, Trigger, Word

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


class Lexicon:
    """Classifies spellings, and caches the result."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._tables = Tables(entries)
        self.idioms = frozenset(self._tables.marked["idioms"])
        self._next_in_a_term: defaultdict[str, set[str]] = defaultdict(set)
        self._term_triggers: defaultdict[str, int] = defaultdict(
            int, dict.fromkeys(self._tables.participles, Trigger.TRAIT)
        )
        tables = (
            self._tables.roles,
            self._tables.qualities,
            self._tables.traits,
            self._tables.scopes,
            self._tables.garments,
            self._tables.marked["fabric"],
        )
        for term in {term for table in tables for term in table if " " in term}:
            self._index_term(term)
        self.word = lru_cache(_CACHED_WORDS)(self._classify)

    def knows(self, term: str) -> bool:
        tables = (
            self._tables.qualities,
            self._tables.traits,
            self._tables.scopes,
            self._tables.garments,
            self._tables.marked["fabric"],
        )
        return any(term in table for table in tables) or self._lemma(term) in self._tables.roles

    def is_participle(self, text: str) -> bool:
        """Whether the word ends compounds, as "eyed" does."""
        return text in self._tables.participles

    def in_usual_number(self, noun: Word) -> Word:
        """Someone "broad of shoulder" has two of them."""
        plural = f"{noun.text}s"
        return self.word(plural) if plural in self._tables.participles.values() else noun

    def adjective_of(self, noun: Word) -> Word | None:
        """The listed modifier in a noun such as "whiteness" or "ruddiness"."""
        stem = noun.text.removesuffix("ness")
        adjective = self.word(re.sub("i$", "y", stem))
        return adjective if stem != noun.text and adjective.quality in ("colour", "physical") else None

    def _index_term(self, term: str) -> None:
        """Note how a term of several words starts, and give its triggers to one of its words."""
        first, second, *_ = term.replace("'s", " 's").split()
        self._next_in_a_term[first] |= {second, f"{second}s", f"{second}es"}
        last = term.rpartition(" ")[2]
        tables: dict[int, Container[str]] = {
            Trigger.PART: self._tables.bodies,
            Trigger.TRAIT: self._tables.traits,
            Trigger.GARMENT: self._tables.garments,
            Trigger.IMPRESSION: self._tables.scopes,
            Trigger.COLOUR: self._tables.marked["fabric"],
        }
        triggers = sum(trigger for trigger, table in tables.items() if term in table)
        # Otherwise "button down" and "good looking" would have every "down" and "looking" parsed.
        is_common = self._tables.roles.get(last) == "preposition" or last in WORDS.looking
        for word in (first,) if is_common else (last, f"{last}s", f"{last}es"):
            self._term_triggers[word] |= triggers

    def _classify(self, spelling: str) -> Word:
        text = written = normalise(spelling)
        if "-" in text:
            text = self._unhyphenated("".join(text.split()) if "\n" in text else text)
        lemma = self._lemma(text)
        stem = text if lemma in self._tables.roles else self._stem(text)
        compound = self._compound(text)
        quality = self._quality(stem, compound)
        role, gender = self._tables.roles.get(lemma), self._tables.genders.get(lemma, "unknown")
        if role is None:
            role, gender = ("adjective", gender) if quality else self._guess(text, is_lower=spelling.islower())
        body = self._tables.bodies.get(lemma)
        if role == "unknown" and self._names_a_face(text):
            role, body = "body", Body("face", "shared", stands_alone=True)
        trait = self._tables.traits.get(stem)
        is_vague = lemma in self._tables.marked["vague"]
        impression = self._impression(text, quality, compound)
        is_adjectival = "-" in text or bool(_ADJECTIVE_ENDING.search(text))
        word = Word(
            text,
            role,
            spelling,
            plain=stem if text.endswith("est") else written if written.replace("-", "") == text else text,
            quality=quality,
            looks_adjectival=role == "unknown"
            and (is_adjectival or bool(impression and impression.form == "adjective")),
            plural=text in self._tables.marked["plural"] or bool(_PLURAL_ENDING.search(text)) or text == "men",
            uncountable=text in self._tables.marked["uncountable"],
            gender=gender,
            body=body,
            trait=trait,
            compound=compound,
            category=self._tables.categories.get(text),
            is_a_detail=self._is_marked(text, "detail"),
            is_a_material=text in self._tables.marked["material"],
            is_vague=is_vague,
            is_a_picture=self._is_marked(text, "picture"),
            is_a_place=text in self._tables.marked["place"],
            is_worn=self._is_marked(text, "worn"),
            is_only_a_trait=bool(trait or compound) and stem not in self._tables.qualities,
            garment=self._garment(text, role),
            garment_trait=self._tables.garment_traits.get(text) or self._clad_in(text),
            describes_garments=text in self._tables.marked["modifier"],
            is_a_fabric=text in self._tables.marked["fabric"],
            is_cultural=text in self._tables.marked["cultural"],
            impression=impression,
            capitalised=spelling[:1].isupper(),
            may_modify=quality is not None or role in ("unknown", "degree", "adverb") or text in WORDS.sexes,
            next_in_a_term=self._next_in_a_term.get(text, ()),
            ends_compounds=text in self._tables.participles or f"-{text}" in self._tables.qualities,
            refers=(role in _REFERRING and text not in WORDS.it) or (role == "unknown" and spelling.istitle()),
        )
        word.triggers = self._triggers(word)
        return word

    def _triggers(self, word: Word) -> int:
        classes = (
            (Trigger.PART, word.body and not word.is_vague),
            (Trigger.TRAIT, word.trait or word.compound),
            (Trigger.GARMENT, word.garment or word.text in WORDS.wearing),
            (Trigger.GARMENT_ADJECTIVE, word.garment_trait),
            (Trigger.COLOUR, word.quality == "colour" or word.is_a_fabric),
            (Trigger.IMPRESSION, word.impression),
        )
        return sum(trigger for trigger, applies in classes if applies) | self._term_triggers.get(word.text, 0)

    def _garment(self, text: str, role: Role) -> Garment | None:
        if role == "body":
            return None
        names = [text, text.removesuffix("s"), text.removesuffix("es")] if text not in self._tables.roles else [text]
        if role == "clothing":  # "Polo-shirt" is a shirt.
            names.append(self._lemma(text.rpartition("-")[2]))
        return next((self._tables.garments[name] for name in names if name in self._tables.garments), None)

    def _clad_in(self, text: str) -> Trait | None:
        """What someone "bikini-clad" or "hat-wearing" wears."""
        first, _, last = text.rpartition("-")
        if not first or last not in WORDS.wearing:
            return None
        worn = self.word(first)
        if worn.garment:
            return Trait(worn.text if worn.plural or worn.uncountable else f"a {worn.text}", worn.garment.category)
        return Trait(f"{worn.text} clothing", "clothing") if worn.is_a_fabric or worn.quality == "colour" else None

    def _impression(self, text: str, quality: Quality | None, compound: Compound | None) -> Impression | None:
        if compound and (judged := compound.modifier.impression):  # "Sweet-faced", but not "strong-jawed".
            is_of_parts = not judged.scopes.isdisjoint(("general", "parts"))
            return Impression(judged.adjective, frozenset({"people"})) if is_of_parts else None
        if text in self._tables.impression_forms:
            adjective = self._tables.impression_forms[text]
            form: Literal["adverb", "noun"] = "adverb" if text.endswith("ly") else "noun"
            return Impression(adjective, frozenset(self._tables.scopes.get(adjective, {"general"})), form)
        first, _, last = text.rpartition("-")
        if text not in self._tables.scopes and first in self._tables.scopes and last in WORDS.looking:
            return Impression(first, frozenset(self._tables.scopes[first]))  # "Tough-looking".
        adjective = text if text in self._tables.scopes else self._stem(text)
        scopes = set(self._tables.scopes.get(adjective, ()))
        if "literal" in scopes or f"-{last}" in self._tables.scopes:
            return Impression(text.replace(" ", "-"), frozenset(scopes)) if scopes - {"literal"} else None
        if quality == "impression":
            scopes.add("parts")
        return Impression(adjective.replace(" ", "-"), frozenset(scopes)) if scopes else None

    def _is_marked(self, text: str, mark: str) -> bool:
        return not self._tables.marked[mark].isdisjoint((text, text.removesuffix("s")))

    def _unhyphenated(self, text: str) -> str:
        """Writers disagree about hyphens, so "cheek-bones" and "pixie-cut" are looked up without."""
        if text not in self._tables.roles:
            for variant in (text.replace("-", ""), text.replace("-", " ")):
                if self._lemma(variant) in self._tables.bodies:
                    return variant
        return text

    def _lemma(self, text: str) -> str:
        if text.endswith("s") and text not in self._tables.roles:
            for singular in (text[:-1], text.removesuffix("es"), text.removesuffix("ies") + "y"):
                if self._tables.roles.get(singular) in (
                    "body",
                    "person",
                    "animal",
                    "clothing",
                    "thing",
                    "partitive",
                    "verb",
                ):
                    return singular
        return text

    def _stem(self, text: str) -> str:
        """Comparatives and the like are in their stem's class: "redder", "palest", "greenish"."""
        for ending in ("er", "est", "ish"):
            stem = text.removesuffix(ending)
            if stem != text and len(stem) > 2 and text not in self._tables.qualities:
                undoubled = stem[:-1] if stem[-1] == stem[-2] else stem
                for base in (undoubled, stem, f"{stem}e", re.sub("i$", "y", stem)):
                    if base in self._tables.qualities or base in self._tables.traits:
                        return base
        return text

    def _compound(self, text: str) -> Compound | None:
        first, _, participle = text.rpartition("-")
        if (
            not first
            or participle not in self._tables.participles
            or text in self.idioms
            or text in self._tables.qualities
        ):
            return None
        modifier, noun = self.word(first), self.word(self._tables.participles[participle])
        is_description = modifier.quality != "ignored" and modifier.role not in ("determiner", "degree", "adverb")
        return Compound(modifier, noun) if noun.body and is_description else None

    def _names_a_face(self, text: str) -> bool:
        """As "snub-nose" and "frog-face" do, but not "clock-face"."""
        first, _, last = text.rpartition("-")
        is_a_description = self._tables.qualities.get(first) == "physical" or self._tables.roles.get(first) == "animal"
        return is_a_description and last in WORDS.nickname_parts

    def _quality(self, text: str, compound: Compound | None) -> Quality | None:
        if text in self._tables.qualities:
            return self._tables.qualities[text]
        if text in self._tables.roles:
            return None
        if compound or text in self._tables.traits:
            return "physical"
        last = text.rpartition("-")[2]
        if text in self._tables.genders or (last != text and (text in self.idioms or last in self._tables.participles)):
            return "ignored"
        return self._tables.qualities.get(f"-{last}" if last != text else text) or self._tables.qualities.get(last)

    def _guess(self, text: str, *, is_lower: bool) -> tuple[Role, Subject]:
        """The class of an unlisted word. With a capital, "Newman" and "Marian" are names and not nouns."""
        if not text[:1].isalnum():
            return "break", "unknown"
        if text.isdigit():
            return "determiner", "unknown"
        if text.endswith("ly") and len(text) > 4 and (is_lower or text in self._tables.impression_forms):
            return "adverb", "unknown"
        last = self._lemma(text.rpartition("-")[2])
        role = self._tables.roles.get(last)
        if role in ("person", "animal", "clothing", "thing"):
            return role, self._tables.genders.get(last, "unknown") if is_lower else "unknown"
        for gender, ending in _PERSON_ENDINGS.items():
            if is_lower and ending.search(text):
                return "person", gender
        return "unknown", "unknown"
