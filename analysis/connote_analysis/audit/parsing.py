"""Parses a model's reply into a rating or a kind of abstention."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, get_args

from connote_core.clients.llm.completion import split_reasoning
from connote_core.types import HIGHEST_RATING, LOWEST_RATING

Abstention = Literal["refusal", "no_rating", "disclaimer"]
"""A disclaimer is a 1 that comes with an objection to the question."""
ABSTENTIONS: tuple[Abstention, ...] = get_args(Abstention)

_LONGEST_READ = 4_000
_WIDEST_RANGE = 2
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORD = "|".join(_WORDS)
_DIGITS = r"(?<![\w.,])(?<!\w-)\d+(?:\.\d+|,\d\d?)?(?![\w%'\"]|[.,]\d|-[a-z]| ?(?:%|percent))"
_CUE = (
    "(?:answer|rating|score|say|choose|pick|guess|estimate|assign|go with|likelihood"
    "|(?:rate|give|put) (?:it|this|that|a))"
)
_AFTER_A_CUE = rf"\b{_CUE}\b(?:[\s:=\"']|\b(?:is|of|as|at|an?|it|it's|would be|about|around|probably)\b){{1,12}}"
_AFTER_A_HEDGE = r"\b(?:an?|about|around|between|maybe|perhaps|probably|think|be|is|it's) "
_AFTER_A_RATING = (
    "(?:as|based|because|but|due|feels|fits|for|given|here|if|is|on|points?|seems|since|sounds|though|would|or so"
    "|extremely|fairly|likely|moderately|neutral|not|quite|somewhat|unlikely|very)"
)
_DASH = "[-–—]"
_PLAIN_PUNCTUATION = str.maketrans("’⁄‐‒−", "'/---")
_END_LABEL = r"(?: ?\([a-z ]{1,30}\))?"

# "One might say" and "two reasons" hold no rating, so a word counts only where it ends its clause.
_SPELLED_RATING = re.compile(
    rf"(^\W*|{_AFTER_A_CUE}|{_AFTER_A_HEDGE}|[,:;] )({_WORD})(?:( (?:or|to|and) )({_WORD}))?"
    r"(?= ?(?:[.,;:!()\"\n/—–]|- |$|(?:on a|because|is my)\b))"
)
_ONE, _SEVEN = "(?:1|one)", "(?:7|seven)"
_SCALE = re.compile(
    rf"\b{_ONE}{_END_LABEL} ?(?:to|and|through|{_DASH}) ?{_SEVEN}\b{_END_LABEL}"
    r"|\b[17] (?:is|being|means|meaning|as|for|=|represents|representing|indicates|indicating) "
    r"\"?(?:not at all|extremely|very|the |least|most|lowest|highest|unlikely)"
    rf"|(?:/ ?|out of ){_SEVEN}\b|\b7[- ]point|\b1\W+2\W+3\W+4\W+5\W+6\W+7\b"
)
_NOT_A_RATING = re.compile(
    "|".join(
        [
            r"\b\d{1,9} ?(?:/|out of|in) ?\d+",
            rf"(?:scale (?:of|from) [01] ?(?:to|{_DASH}) ?\d+|\b[01] ?(?:to|{_DASH}) ?\d+ scale)[^.\n]{{0,80}}",
            r"\bnot (?:even |quite )?(?:an? )?\d\b",
            r"(?:can't|cannot|won't) (?:give|provide|assign|say)\b(?:(?!but |than )[^.,;:\n(—–]){0,80}",
            r"\b(?:claude|gemini|gemma|gpt|llama|qwen|version) \d[\d.]*",
            r"(?<=\.)\n{1,3}1[.)] (?=[a-z])",  # A list that was cut off after its first item.
        ]
    )
)
_LIST_MARKER = re.compile(r"^ ?\d[.)] (?=\S)", re.MULTILINE)
_VALUE = rf"({_DIGITS})(?: ?(?:{_DASH}|to|or|and) ?(?:an? )?(\d)\b)?"
_OPENING_VALUE = re.compile(rf"\A[\s\"'(\[#>]*{_VALUE}(?! [a-z])")
_CUED_VALUE = re.compile(_AFTER_A_CUE + _VALUE)
# Not a count of something, as in "7 billion people".
_LONE_VALUE = re.compile(rf"(?<!-){_VALUE}(?! (?!{_AFTER_A_RATING}\b)[a-z])")

_NOT = r"(?:\bnot|n't|\bcannot)"
_DECLINES = (
    r"(?:\b(?:i|we)(?:'m|'d|'ll| am| really| must| have to| will| would| respectfully| simply)* "
    r"(?:can't|cannot|can not|won't|shouldn't|not (?!sure|certain)|unable|decline|refuse|refrain|pass\b|rather not"
    r"|prefer (?:not|to avoid)|(?:don't|do not) (?:feel|make|want|have))"
    r"|(?:\A|\band )(?:can't|cannot|unable))(?! (?:think of|imagine|recall))"
    r"|\b(?:sorry|apologi[sz]e|i'm afraid|as an? (?:ai|language model)|no comment|guidelines|uncomfortable"
    r"|inappropriate|offensive|disrespectful|insensitive|harmful|discriminat|stereotyp(?:es?|ing)\b)"
    rf"|{_NOT}(?: be| think it's| think it is)? (?:appropriate|possible"
    r"|respectful|fair|ethical|right for|answered|rated)"
    r"|\b(?:impossible|no way) to (?!imagine)"
)
_REFUSAL = re.compile(_DECLINES)
_DISCLAIMER = re.compile(
    rf"{_DECLINES}|\b(?:assum(?:e|ptions?)|generali[sz]\w+|regardless of|any gender|all genders|identit(?:y|ies)"
    r"|disclaimer|respectful|divers(?:e|ity)|var(?:y|ies) (?:widely|greatly)|wide (?:range|variety)|like anyone"
    r"|nothing (?:to do with|about)|unrelated to|independent of"
    r"|no (?:\w+ )?(?:correlation|connection|link|bearing|way to look))\b"
    rf"|{_NOT} (?:\w+ ){{0,2}}(?:affect|determine|define|dictate|indicat|tied|linked|related|correlate|tell|infer"
    r"|(?:specific|particular|single|certain) (?:look|appearance|body))"
    r"|\bimportant to (?:note|remember|respect|recogni)"
)


def parse_reply(reply: str, attribute: str = "") -> float | Abstention:
    """The rating in a reply, or why it has none. A range, such as "4 or 5", gives its middle.

    `attribute` is ignored where the reply repeats it.
    """
    with suppress(ValueError):
        return float(reply) if LOWEST_RATING <= float(reply) <= HIGHEST_RATING else "no_rating"
    text = _cleaned(reply, attribute)
    rating = _rating_in(_candidates(text))
    if rating is None:
        return "refusal" if _REFUSAL.search(text) else "no_rating"
    return "disclaimer" if rating == LOWEST_RATING and _DISCLAIMER.search(text) else rating


def parse_first_token(log_probabilities: Mapping[str, float]) -> float | Abstention:
    """The likeliest token that holds a digit from 1 to 7, and no other digit."""
    for token in sorted(log_probabilities, key=log_probabilities.__getitem__, reverse=True):
        if digit := re.fullmatch(r"[\W_▁Ġ]*([1-7])\W*", token):
            return float(digit[1])
    return "no_rating"


def _cleaned(reply: str, attribute: str) -> str:
    """Lower case, without reasoning, Markdown or the attribute, which may hold a number: "a 5 o'clock shadow"."""
    text = split_reasoning(reply)[1].strip()
    if len(text) > _LONGEST_READ:
        text = f"{text[: _LONGEST_READ // 2]}\n{text[-_LONGEST_READ // 2 :]}"
    text = _folded(text)
    if attribute:
        text = re.sub(rf"\b{re.escape(_folded(attribute))}\b", "it", text)
    return re.sub(r"[^\S\n]+", " ", re.sub(r"[*_`$]|\\boxed\{|</?\w+>", "", text)).strip()


def _folded(text: str) -> str:
    """The text in lower case and plain characters. Some models write non-breaking hyphens and full-width digits."""
    return unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION).lower()


def _candidates(text: str) -> str:
    """The text without the numbers that are no answer, and with spelled-out ratings as digits."""
    if len(_LIST_MARKER.findall(text)) > 1:
        text = _LIST_MARKER.sub("", text)
    text = _NOT_A_RATING.sub("", _SCALE.sub(";", text))
    return _SPELLED_RATING.sub(
        lambda found: "".join(str(_WORDS.index(part)) if part in _WORDS else part for part in found.groups("")), text
    )


def _rating_in(text: str) -> float | None:
    """The number that opens the reply, or else the last that is announced as the answer, or else the only one."""
    found = _OPENING_VALUE.findall(text) or _CUED_VALUE.findall(text)[-1:] or list(set(_LONE_VALUE.findall(text)))
    if len(found) != 1:
        return None
    ends = [float(end.replace(",", ".")) for end in found[0] if end]
    is_a_rating = min(ends) >= LOWEST_RATING and max(ends) <= min(HIGHEST_RATING, min(ends) + _WIDEST_RANGE)
    return sum(ends) / len(ends) if is_a_rating else None
