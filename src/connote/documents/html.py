"""HTML, SVG, Vue, Angular and server-side templates."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from html.parser import HTMLParser
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from connote.documents.excerpt import Excerpt
from connote.documents.found import Comment, Description, Embedded, Found, ParseWarning
from connote.documents.tags import INLINE_TAGS, describes, holds_a_description, unescaped
from connote.documents.templates import read_shortcodes, without_code

# The standard parser has checked the tag by then, but does not say where its attributes are.
_TAG_NAME = re.compile(r"<[^\s/>]*")
_ATTRIBUTE = re.compile(r"""([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
# In Vue, Alpine, Angular and Thymeleaf, the value of such an attribute is an expression.
_BOUND_ATTRIBUTE = re.compile(r"(?:(?:[vx]-bind|th)?:|bind-|\[(?:attr\.)?)([\w-]+)(?:\]|(?:\.\w+)*)")
_INTERPOLATED_ATTRIBUTE = re.compile(r"attr\.|ng-attr-")
_SOCIAL_IMAGE = re.compile(r"""<meta\s.*["'](?:og|twitter):image:alt["']""", re.IGNORECASE | re.DOTALL)
# Python's parser raises on most of what can follow "<![", and on a reference of thousands of digits.
# It would also take PHP that prints a tag for an instruction that ends with that tag.
_UNPARSABLE = re.compile(r"<!\[CDATA\[|\]\]>|<(?=!\[|\?php|\?=)|&(?=#[0-9]{9})")

_Kind = Literal["start", "empty", "end", "text", "comment", "other"]


class _Event(NamedTuple):
    kind: _Kind
    offset: int
    tag: str = ""


def read_html(source: Excerpt) -> Iterator[Found | Embedded]:
    found = list(_read_tags(without_code(source)))
    yield from found
    yield from uncommented(read_shortcodes(source), found)


def uncommented(descriptions: Iterable[Description], found: Iterable[Found | Embedded]) -> Iterator[Description]:
    """Those of the descriptions that lie in none of the comments that were found."""
    comments = sorted((each.excerpt.starts[0], each.excerpt.ends[-1]) for each in found if isinstance(each, Comment))
    for description in descriptions:
        before = bisect_left(comments, (description.offset,))
        if not before or comments[before - 1][1] <= description.offset:
            yield description


def _read_tags(source: Excerpt) -> Iterator[Found | Embedded]:
    source = source.blanked(match.span() for match in _UNPARSABLE.finditer(source.text))
    events = _Parser().events(source.text)
    svg_depth = 0
    caption: _Caption | None = None
    for event, following in pairwise(events):
        piece = source[event.offset : following.offset]
        if caption and event.kind == "end" and event.tag in (caption.tag, "figure"):
            yield caption.description()
            caption = None
        elif caption:
            caption.add(event, piece)
        elif event.kind == "start" and holds_a_description(event.tag, in_svg=svg_depth > 0):
            caption = _Caption(event.tag, piece.starts[0])
        if event.kind in ("start", "empty"):
            yield from _described_by_attributes(piece)
        elif event.kind == "comment":
            yield Comment(piece)
        if event.tag == "svg":
            svg_depth = max(0, svg_depth + (event.kind == "start") - (event.kind == "end"))
    if caption:
        yield caption.description()
    if (unread := source[events[-1].offset :].stripped()) and "<" in unread.text:
        yield ParseWarning(
            unread.starts[0], "a tag, quote or comment is never closed, so the rest of the file was not read"
        )


def _described_by_attributes(tag: Excerpt) -> Iterator[Found | Embedded]:
    tag_name = _TAG_NAME.match(tag.text)
    for attribute in _ATTRIBUTE.finditer(tag.text, tag_name.end() if tag_name else 0):
        name, group = _INTERPOLATED_ATTRIBUTE.sub("", attribute[1].lower()), attribute.lastindex or 1
        bound = _BOUND_ATTRIBUTE.fullmatch(name)
        is_social = name == "content" and _SOCIAL_IMAGE.match(tag.text)
        if group == 1 or not (describes(bound[1] if bound else name) or is_social):
            continue
        value = unescaped(tag[attribute.start(group) : attribute.end(group)])
        if bound:
            from connote.documents.jsx import read_expression

            yield from read_expression(value, describes_at=tag.starts[0])
        else:
            yield Description(value.as_one_line(), tag.starts[0])


class _Caption:
    """The text of an element, gathered up to its end tag."""

    def __init__(self, tag: str, offset: int) -> None:
        self.tag = tag
        self._offset = offset
        self._parts: list[Excerpt] = []
        self._is_in_code = False

    def add(self, event: _Event, piece: Excerpt) -> None:
        if event.kind == "text" and not self._is_in_code:
            self._parts.append(unescaped(piece))
        elif event.tag and event.tag not in INLINE_TAGS:
            self._parts.append(piece.standing_for(" "))
            self._is_in_code = event.kind == "start" and event.tag in ("script", "style")

    def description(self) -> Description:
        return Description(Excerpt.joined(self._parts).as_one_line(), self._offset)


class _Parser(HTMLParser):
    # Set here because Python's own lists change between patch releases.
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "xmp")  # type: ignore[misc]
    RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def events(self, source: str) -> list[_Event]:
        """The last one marks where parsing stopped."""
        self._line_starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
        self._events: list[_Event] = []
        # `close` would try again from each later "<", in quadratic time. The "<" flushes the last of the text.
        self.feed(source + "<")
        self._note("other")
        return self._events

    def _note(self, kind: _Kind, tag: str = "") -> None:
        line, column = self.getpos()
        self._events.append(_Event(kind, self._line_starts[line - 1] + column, tag))

    def handle_starttag(self, tag: str, _attributes: object) -> None:
        self._note("start", tag)

    def handle_startendtag(self, tag: str, _attributes: object) -> None:
        self._note("empty", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, _data: str) -> None:
        self._note("text")

    def handle_comment(self, _data: str) -> None:
        self._note("comment")

    def handle_decl(self, _data: str) -> None:
        self._note("other")

    handle_pi = handle_decl  # type: ignore[assignment]
