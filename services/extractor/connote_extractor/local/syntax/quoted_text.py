"""Words that a picture shows in writing describe nobody in it: a sign that reads "No beards"."""

import re

_SURFACE = (
    r"(?:sign|notice|poster|banner|billboard|label|caption|headline|text|card|sticker|screen|shirt|mug|graffiti"
    r"|tweet|slogan|lettering)s?"
)
_SAYS = r"(?:reads?|reading|says?|saying)"
_LONGEST_ANNOUNCEMENT = 70

_QUOTATION = re.compile(
    r"""["“'‘](?<=[\w:,]\s.)(?P<words>(?<=["“])[^"“”]{1,300}(?=["”])|(?<=['‘])(?:[^'‘’]|['’]\w){1,300}(?=['’]))"""
)
# People say things too, so that verb counts only after a relative pronoun or something that is written on.
_ANNOUNCES_A_QUOTATION = re.compile(
    rf"\b(?:(?:{_SURFACE}|letters|printed|written|inscribed)(?:\s\w+){{0,2}}|(?:that|which)\s{_SAYS}"
    r"|reads|words?|title|search\sfor|(?:en)?titled|labell?ed|captioned|named)[:,]?\s\Z",
    re.IGNORECASE,
)

_BACK_TO_THE_PICTURE = r"\s(?:and|with|has|have|who|that|while|next|beside|behind|above|over|by)\s"
_BARE_WORDS = re.compile(
    rf""" {_SAYS}:?\s(?P<words>(?:(?!{_BACK_TO_THE_PICTURE})[^"“'‘.,;!?\n]){{1,300}})""", re.IGNORECASE
)
# With no quotation marks it takes more: "a person in a red shirt reading a book" is no slogan.
_ANNOUNCES_BARE_WORDS = re.compile(
    rf"\b(?:{_SURFACE}\s(?:(?:that|which)\s{_SAYS}:?|{_SAYS}:)|sign\s(?:says|saying))\s\Z", re.IGNORECASE
)


def without_quoted_text(text: str) -> str:
    """The text with spaces in place of such words, so that offsets stay as they were."""
    text = _QUOTATION.sub(lambda match: _blanked(match, _ANNOUNCES_A_QUOTATION, match.start()), text)
    return _BARE_WORDS.sub(lambda match: _blanked(match, _ANNOUNCES_BARE_WORDS, match.start("words")), text)


def _blanked(match: re.Match[str], announcement: re.Pattern[str], end: int) -> str:
    """Looking back from the few places where writing could start is far quicker than trying every word."""
    if not announcement.search(match.string, max(0, end - _LONGEST_ANNOUNCEMENT), end):
        return match[0]
    return match[0].removesuffix(match["words"]).ljust(len(match[0]))
