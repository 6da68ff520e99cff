"""The vocabulary's entries, merged into one look-up table for each property of a word."""

from collections import defaultdict
from collections.abc import Iterable
from typing import cast

from connote_core.types import Subject
from connote_extractor.local.lexicon.vocabulary import NOUN_MARKS, Entry, Evidence, Quality, Reach
from connote_extractor.local.lexicon.words import Body, Garment, Role, Trait

_PUNCTUATION: dict[str, Role] = {",": "comma", "/": "comma", "|": "comma", "&": "and", "w/": "with", "'s": "genitive"}


class Tables:
    """Each table is keyed by term, and a later entry replaces an earlier one. `marked` is keyed by its list's name."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.roles: dict[str, Role] = dict(_PUNCTUATION)
        self.qualities: dict[str, Quality] = {}
        self.genders: dict[str, Subject] = {}
        self.bodies: dict[str, Body] = {}
        self.traits: dict[str, Trait] = {}
        self.participles: dict[str, str] = {}
        self.categories: dict[str, str] = {}
        self.garments: dict[str, Garment] = {}
        self.garment_traits: dict[str, Trait] = {}
        self.scopes: defaultdict[str, set[str]] = defaultdict(set)
        self.impression_forms: dict[str, str] = {}
        self.marked: defaultdict[str, set[str]] = defaultdict(set)
        for entry in entries:
            self._add(entry)

    def _add(self, entry: Entry) -> None:
        terms = entry.terms
        match entry.keys:
            case ("parts" | "features" as table, category, reach):
                self.roles |= dict.fromkeys(terms, "body")
                self.bodies |= dict.fromkeys(terms, Body(category, cast(Reach, reach), table == "features"))
            case ("adjectives", category, template):
                self.traits |= dict.fromkeys(terms, Trait(template, category))
            case ("compounds", noun):
                self.participles |= dict.fromkeys(terms, noun)
            case ("categories", category):
                self.categories |= dict.fromkeys(terms, category)
            case ("modifiers", quality):
                self.qualities |= dict.fromkeys(terms, cast(Quality, quality))
            case ("people" | "titles" | "genders" as table, gender):
                self.genders |= dict.fromkeys(terms, cast(Subject, gender))
                if table != "genders":
                    self.roles |= dict.fromkeys(terms, "person" if table == "people" else "title")
            case ("idioms" as mark,) | ("nouns", mark) if mark in ("idioms", *NOUN_MARKS):
                self.marked[mark].update(terms)
            case ("grammar" | "nouns", role) if role != "clothing":
                self.roles |= dict.fromkeys(terms, cast(Role, role))
            case _:
                self._add_cues(entry)

    def _add_cues(self, entry: Entry) -> None:
        terms = entry.terms
        match entry.keys:
            case ("garments", category, evidence):
                self.garments |= dict.fromkeys(terms, Garment(category, cast(Evidence, evidence)))
                if evidence in ("plain", "carried"):  # A word with other senses keeps its other class.
                    self.roles |= dict.fromkeys(terms, "clothing")
            case ("nouns", "clothing"):
                self.roles |= dict.fromkeys(terms, "clothing")
                self.garments = dict.fromkeys(terms, Garment("clothing", "plain")) | self.garments
            case ("garment-adjectives", category, phrase):
                self.garment_traits |= dict.fromkeys(terms, Trait(phrase, category))
            case ("impressions", scope):
                for term in terms:
                    self.scopes[term].add(scope)
            case ("impression-forms", adjective):
                self.impression_forms |= dict.fromkeys(terms, adjective)
            case ("garment-words", mark):
                self.marked[mark].update(terms)
