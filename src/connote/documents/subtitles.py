"""WebVTT and SubRip, in which audio descriptions of a video are written. Each cue is a description."""

import re
from collections.abc import Iterator

from connote.documents.excerpt import Excerpt
from connote.documents.found import Comment, Description, Found
from connote.documents.tags import unescaped

_CUE_OR_NOTE = re.compile(
    r"^NOTE\s(?P<note>.*(?:\n[ \t]*+\S.*)*)|^[ \t]*[\d:.,]+[ \t]*-->.*(?P<text>(?:\n(?!.*-->)[ \t]*+\S.*)+)",
    re.MULTILINE,
)
_TAG = re.compile(r"<[^<>]*>|\{\\[^{}]*\}")


def read_cues(source: Excerpt) -> Iterator[Found]:
    for match in _CUE_OR_NOTE.finditer(source.text):
        if match["text"]:
            text = source[match.start("text") : match.end()].sub(_TAG, lambda _: "")
            yield Description(unescaped(text).as_one_line(), source.starts[match.start()])
        elif match["note"]:
            yield Comment(source[match.start("note") : match.end()])
