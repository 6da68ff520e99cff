"""The names that files usually give to descriptions and ids."""

import re
from enum import IntEnum
from functools import lru_cache

from connote_core.readers.fields import plain_name


class Fit(IntEnum):
    """How surely a field's name says that it holds descriptions."""

    NONE = 0
    POSSIBLE = 1
    """Such as "response" or "SEO description"."""
    LIKELY = 2
    """It contains a usual name, as "Image alt text" does."""
    USUAL = 3
    PHRASE = 4


ID_FIELDS = (
    *("custom_id", "id", "image_id", "image", "file_name", "image_path", "image_url", "path", "url", "src"),
    *("img_id", "photo_id", "asset_id", "media_id", "record_id", "question_id", "sample_id", "uid", "uuid", "key"),
    *("img", "image_name", "image_file", "image_file_name", "img_path", "image_src", "file", "file_path"),
    *("image_number", "product_image_url"),
)
IMAGE_SUFFIX = r"\.(?i:jpe?g|png|gif|webp|avif|svg|tiff?|bmp|heic)"

_USUAL = re.compile("(?:text|(?:image)?description|alt|alttext|alternativetext|caption|sentence|content)s?")
_PHRASE = re.compile("(?:phrase|attribute)s?")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# These four match a name's words, in lower case with spaces between them.
_ALT = re.compile(r"\b(?:(?:image|img)?alts?(?:texts?|tag)?|alternat(?:iv)?e text|text alternative)\b")
_OF_AN_IMAGE = re.compile(
    r"\b(?:(?:image|generated)?captions?|generated ?texts?|fig cap|aria (?:label|description))\b"
    r"|\b(?:image|img|photo|picture|visual|accessibility)\b.*\bdesc(?:riptions?)?\b"
    r"|\bdescriptions?\b.*\b(?:image|photo|picture)\b"
)
_POSSIBLE = re.compile(
    r"\bdesc(?:riptions?)?\b|\b(?:text|response|output|answer|prediction|completion|reply|generation)s?$"
)
_ABOUT_THE_TEXT = re.compile(
    r"\b(?:id|url|link|path|key|length|len|count|tokens|words|type|lang|language|score|model|source|status|date|time"
    r"|colou?r|style|class|size|width|position|align|name|title|prompt|question|instruction)s?$"
    r"|^(?:has|is|missing|num|prompt|question|instruction|input)\b"
)


@lru_cache(4096)
def fit_of(name: str, *, phrases: bool = False) -> Fit:
    if phrases and _PHRASE.fullmatch(plain_name(name)):
        return Fit.PHRASE
    if _USUAL.fullmatch(plain_name(name)):
        return Fit.USUAL
    words = _words(name)
    if _ABOUT_THE_TEXT.search(words):
        return Fit.NONE
    if _ALT.search(words) or _OF_AN_IMAGE.search(words):
        return Fit.LIKELY
    return Fit.POSSIBLE if _POSSIBLE.search(words) else Fit.NONE


def is_alt_text(name: str) -> bool:
    return _ALT.search(_words(name)) is not None


def is_general(name: str) -> bool:
    """Whether a field of this name could describe something other than an image, as a shop's "Description" does."""
    return not (is_alt_text(name) or _OF_AN_IMAGE.search(_words(name)))


def describes_an_image(name: str) -> bool:
    """For files that are mostly about something else, where a mere "description" is not worth reading."""
    return not (is_general(name) or _ABOUT_THE_TEXT.search(_words(name)))


def is_id(name: str) -> bool:
    return plain_name(name) in _PLAIN_IDS


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name[:200])).lower()


_PLAIN_IDS = frozenset(map(plain_name, ID_FIELDS))
