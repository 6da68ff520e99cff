"""Reads and validates vocabulary files. The built-in ones and a user's have the same format."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias, get_args

from connote_core.errors import InputError
from connote_core.types import BODY_CATEGORIES, Subject

FORMAT_VERSION = 1
LONGEST_TERM = 48
MOST_WORDS_IN_A_TERM = 4

Reach = Literal["human", "shared", "ambiguous"]
"""Who else has a body word: hardly anything but people; animals and things too; or it has other senses."""
Quality = Literal["colour", "physical", "pose", "impression", "ignored"]
Evidence = Literal["plain", "carried", "ambiguous", "rare", "generic"]
"""What it takes for a noun to be a cue. docs/extraction.md has the table."""
FunctionRole = Literal[
    "article", "determiner", "possessive", "pronoun", "relative", "preposition", "with", "and", "subordinator",
    "be", "become", "have", "auxiliary", "verb", "not", "degree", "adverb",
]  # fmt: skip
NOUN_MARKS = ("uncountable", "plural", "detail", "material", "vague", "picture", "place", "worn")
"""The lists under `nouns` that say something more of a word, and leave its class as it is."""

_GARMENT_CATEGORIES = ("clothing", "accessory", "cultural-dress")

# A table's keys and what lies under each. `None` is a list of terms; "*" is any key.
_Schema: TypeAlias = "dict[str, _Schema] | None"
_BODY_WORDS: _Schema = {category: dict.fromkeys(get_args(Reach)) for category in BODY_CATEGORIES}
_SCHEMA: _Schema = {
    "parts": _BODY_WORDS,
    "features": _BODY_WORDS,
    "adjectives": {category: {"*": None} for category in BODY_CATEGORIES},
    "compounds": {"*": None},
    "modifiers": dict.fromkeys(get_args(Quality)),
    "categories": dict.fromkeys(BODY_CATEGORIES),
    "garments": {category: dict.fromkeys(get_args(Evidence)) for category in _GARMENT_CATEGORIES},
    "garment-words": dict.fromkeys(["modifier", "fabric", "cultural"]),
    "garment-adjectives": {category: {"*": None} for category in _GARMENT_CATEGORIES},
    "impressions": dict.fromkeys(["general", "people", "manner", "clothes", "presentation", "literal"]),
    "impression-forms": {"*": None},
    "idioms": None,
    "people": dict.fromkeys(get_args(Subject)),
    "titles": dict.fromkeys(get_args(Subject)),
    "genders": dict.fromkeys(get_args(Subject)),
    "nouns": dict.fromkeys(["animal", "clothing", "thing", "partitive", *NOUN_MARKS]),
    "grammar": dict.fromkeys(get_args(FunctionRole)),
}

_BUILT_IN = Path(__file__).with_name("data")
_TERM = re.compile(rf"-?[^\W_]+(?:[-'][^\W_]+)*(?: [^\W_]+(?:[-'][^\W_]+)*){{0,{MOST_WORDS_IN_A_TERM - 1}}}")
_LOOKALIKES = str.maketrans("‐‑‒–’ʼ", "----''", "\u00ad\u200b\u200c\u200d\u2060\ufeff")


class Entry(NamedTuple):
    """One list of terms, and the keys that lead to it."""

    keys: tuple[str, ...]
    terms: list[str]


def normalise(text: str) -> str:
    """The one spelling under which a word is listed and looked up."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_LOOKALIKES))
    return text.lower()


def load_vocabulary(extra_files: Sequence[Path]) -> list[Entry]:
    """The built-in entries and then the user's, so that the user's win."""
    entries: list[Entry] = []
    for path in (*sorted(_BUILT_IN.glob("*.toml")), *extra_files):
        entries += _read(path, entries)
    return entries


def _read(path: Path, earlier: list[Entry]) -> list[Entry]:
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        version = document.pop("format_version", FORMAT_VERSION)
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(f"it has format version {version}, which needs a newer Connote")
        if version != FORMAT_VERSION:
            raise ValueError(f"format_version must be {FORMAT_VERSION}")
        entries = list(_entries(document, _SCHEMA, ()))
        _check_compounds(entries, earlier)
    except OSError as error:
        raise InputError(f"Cannot read vocabulary {path}: {error.strerror}", code="invalid_vocabulary") from error
    except ValueError as error:  # Bad TOML and bad UTF-8 are ValueErrors too.
        raise InputError(f"Invalid vocabulary {path}: {error}", code="invalid_vocabulary") from error
    return entries


def _check_compounds(entries: list[Entry], earlier: list[Entry]) -> None:
    nouns = {term for entry in (*earlier, *entries) if entry.keys[0] in ("parts", "features") for term in entry.terms}
    for noun in (entry.keys[1] for entry in entries if entry.keys[0] == "compounds"):
        if noun not in nouns and noun.removesuffix("s") not in nouns:
            raise ValueError(f"compounds.{noun} is not listed under parts or features")


def _entries(value: object, schema: _Schema, keys: tuple[str, ...]) -> Iterator[Entry]:
    place = ".".join(keys)
    if schema is None:
        yield Entry(keys, _terms(value, place))
        return
    if not isinstance(value, dict):
        raise ValueError(f"{place} must be a table")
    for key, child in value.items():
        if "*" in schema:
            _check_term(key.replace("{}", "word", 1), place)
            yield from _entries(child, schema["*"], (*keys, normalise(key)))
        elif key in schema:
            yield from _entries(child, schema[key], (*keys, key))
        else:
            raise ValueError(f"unknown key {'.'.join((*keys, key))}; expected one of {', '.join(schema)}")


def _terms(value: object, place: str) -> list[str]:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if not isinstance(value, str):
        raise ValueError(f"{place} must be a list of strings, or one string of terms between commas")
    terms = [term for item in normalise(value).replace("\n", ",").split(",") if (term := item.strip())]
    for term in terms:
        _check_term(term, place)
    return terms


def _check_term(term: str, place: str) -> None:
    if len(term) > LONGEST_TERM or not (term.isalpha() or _TERM.fullmatch(term)):
        raise ValueError(
            f"{place} has {term!r}; a term is 1 to {MOST_WORDS_IN_A_TERM} words and at most {LONGEST_TERM} characters"
        )


class WordLists:
    """The lists in word_lists.toml, as attributes. They are part of the grammar, so users do not extend them."""

    def __init__(self, path: Path) -> None:
        for name, words in tomllib.loads(path.read_text(encoding="utf-8")).items():
            setattr(self, name, frozenset(map(str.strip, words.split(","))))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> frozenset[str]: ...


WORDS = WordLists(Path(__file__).with_name("word_lists.toml"))
