"""What the readers of HTML, JSX and templates share: which attributes and elements describe an image."""

import html
import re

from connote.documents.excerpt import Excerpt

INLINE_TAGS = frozenset({"a", "abbr", "b", "cite", "em", "i", "mark", "small", "span", "strong", "sub", "sup", "wbr"})

# HTML's own, and those that components and shortcodes take, such as `imageAlt` and `fig-alt`.
DESCRIBING_NAME = (
    r"(?i:(?:(?:image|img|photo|picture|fig|hero|cover|thumbnail|avatar|banner|poster)[-_.]?)?"
    r"(?:alt(?:[-_]?text)?|caption)|fig[-.]cap|aria-?(?:label|description)|accessibility[-_]?label)"
)

_DESCRIBING_NAME = re.compile(DESCRIBING_NAME)
_REFERENCE = re.compile(r"&(?:#[0-9]{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")


def describes(attribute: str) -> bool:
    return _DESCRIBING_NAME.fullmatch(attribute) is not None


def holds_a_description(tag: str, *, in_svg: bool) -> bool:
    return tag == "figcaption" or (in_svg and tag in ("title", "desc"))


def unescaped(text: Excerpt) -> Excerpt:
    return text.sub(_REFERENCE, html.unescape)
