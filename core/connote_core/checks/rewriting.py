"""Drops impressions from the writer's own sentence, and mends its grammar. Where it cannot, it offers nothing."""

import re
from collections.abc import Sequence

from connote_core.checks.description import Description
from connote_core.checks.records import Rewrite
from connote_core.checks.rule import Match
from connote_core.checks.word_lists import word_set
from connote_core.types import Mention

# A sentence is cut to this many characters on each side, so that the work for one finding is bounded.
_REACH = 250
_NOUN_ENDINGS = ("ance", "ence", "ity", "ness", "tion", "beauty", "grace", "charm", "glamour")
_SENTENCE_END = re.compile(r"""[.!?]+["”’)]*(?=\s|$)|\n\s*\n|\n(?=\s*(?:[-*]|\d+\.) )""")

# In the patterns, one private-use character stands for the dropped words: an adjective or adverb, or a noun phrase.
# A third goes before each attribute and garment, where it shows that a list is of things and not of adjectives.
_WORDS, _PHRASE, _FACT = "\ue000", "\ue001", "\ue002"
_GRAMMAR = {
    "W": _WORDS,
    "P": _PHRASE,
    "FACT": _FACT,
    "CLAUSE": r"(?:an?|the|\w+ing|\w+ed (?:in|with))\b",
    "AND": r"(?:,? (?:and|yet|but|or) |, )",
    "END": r"(?= ?[.,;:!?)]|$)",
    "BE": r"(?:is|are|was|were|looks?|looked|looking|appear(?:s|ed|ing)?|seem(?:s|ed|ing)?)(?: to be)?",
    "HAS": r"(?:has|have|had|having)",
    "VERB": r"(?=(?:has|have|is|are|was|were|\w+(?:[^su]s|ing))\b)",
    "NEXT": r"(?=(?:in|with|as|while|on|at|by|against)\b)",
    "OWN": r"(?:\b(?:an?|the|their|his|her) )",
    "COMMON": f"(?:{'|'.join(sorted(word_set('common_to_all')))})",
    "DEGREE": r"(?:so|too|more|most|rather|quite|very|(?:perfect|wonderful|remarkab|absolute|tru|incredib)ly)",
    "GIVES": r"(?:giv|add|creat|lend|suggest|convey|exud|project)(?:e?s|ing|e)?(?: (?:them|her|him|off|it|to))?",
}
_STEPS = [
    (r"\b(?:{DEGREE} )+{W}", _WORDS),
    (r"{W}(?:(?:{AND}| ){W})+", _WORDS),
    (r"\ban? (?:touch|air|sense|hint) of [{W}{P}]", _PHRASE),
    (r"({OWN}){W} (?:dressed|looking) (?=\w)(?!in\b)", rf"\1{_WORDS} "),  # "an elegantly dressed person"
    # The later adjective of a list, as in "tall and elegant".
    (r"(?<![,\s])(?!, {W} (?:and|yet|but) ){AND}{W}(?={AND}| [^{FACT}]|{END})(?! {CLAUSE})", ""),
    (r"(\ban? |\b(?:with|{HAS}) |{AND}){FACT}?(?:an? )?{W} {COMMON}\b(?! of\b)", rf"\1{_PHRASE}"),
    (r"{OWN}{P}", _PHRASE),  # With those two, "a handsome face" goes whole: "a face" says nothing.
    (r"{P}(?:{AND}{P})+", _PHRASE),
    (r"(?:,|,? (?:and|which|that)) {GIVES} {P}(?: to [\w ]+)?{END}", ""),
    (r",? (?:who|which|that) (?:{BE} {W}|{HAS} {P})(?:,|{END}|(?= {VERB}))", ""),
    (r"\b(?:{BE} {W}|{HAS} {P}){AND}{VERB}", ""),  # "is elegant and wears a hat"
    (r"{AND}(?:{BE} {W}|{HAS} {P}){END}", ""),
    (r"\b(?:looks|appears|seems|is) {W},? {NEXT}", "is "),
    (r"\b(?:look|appear|seem|are) {W},? {NEXT}", "are "),
    (r"\blooking {W} {NEXT}", ""),
    (r"\b({HAS}) {P},? with\b", r"\1"),
    (r"^(an? [\w {W}-]{{1,40}}) (?:{BE} {W}|{HAS} {P})([.!]?)$", r"\1\2"),
    (r"^[\w'’ -]{{1,40}} (?:{BE} {W}|{HAS} {P})[.!]?$", ""),  # The sentence says nothing else.
    (r"(\w+), ([^,]+),? and {P}", r"\1 and \2"),
    (r"{P}, ([^,]+), and ", r"\1 and "),
    (r"(?<!with )(?<!has )(?<!have ){AND}{P}", ""),
    (r"{P}{AND}(?={FACT}|an? )", ""),
    (r", with {P},(?= )|,? with {P}", ""),
    (r"{W}{AND}(?!(?:it|they|s?he|we|I|there|the|their|his|her|an?)\b)(?=\w|{FACT})", _WORDS + " "),
    (r"(\b(?:{BE}|of|as|and)) {W}(?:{END}|(?= (?:and|but) ))", rf"\1 {_PHRASE}"),  # Nothing would be left to say.
    (r",? {W}{END}", ""),
]
_ARTICLE = re.compile(
    rf"\b(a)n? (?={_FACT}?{_WORDS} {_FACT}?(?:([aeiou](?!ni|se|ne|u)|hou|hon|heir)|.))", re.IGNORECASE
)


def with_rewrite(match: Match, description: Description) -> Match:
    """The match with a rewrite, if its span holds a gendered impression that can be dropped."""
    avoidable = [*description.gendered_impressions, *description.hints]
    if not (own := [cue for cue in avoidable if match["start"] <= cue.start < match["end"]]):
        return match
    start, end = sentence_around(description.text, match["start"], match["end"])
    every, own, things, facts = (
        [each for each in mentions if start <= each.start and each.end <= end]
        for mentions in (avoidable, own, [*description.profile.attributes, *description.facts], description.facts)
    )
    for dropped in (every, own):
        text = _without(description.text, start, end, dropped, things, len({each.start for each in facts}))
        if text or (text == "" and start):  # The first sentence introduces the person, and must stay.
            break
    else:
        return match
    offer = f'Without it: "{text}"' if text else "The sentence says nothing else, and can go."
    return match | {"rewrite": Rewrite(start=start, end=end, text=text), "message": f"{match['message']} {offer}"}


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the sentence that holds a span."""
    earliest, latest = max(start - _REACH, 0), min(end + _REACH, len(text))
    first = max((stop.end() for stop in _SENTENCE_END.finditer(text, earliest, start)), default=earliest)
    last = stop.end() if (stop := _SENTENCE_END.search(text, end, latest)) else latest
    sentence = text[first:last]
    return last - len(sentence.lstrip()), first + len(sentence.rstrip())


def _without(
    text: str, start: int, end: int, dropped: Sequence[Mention], things: Sequence[Mention], facts: int
) -> str | None:
    """None unless the grammar is mended and all of the facts are left."""
    letters = list(text[start:end])
    if not {_WORDS, _PHRASE, _FACT}.isdisjoint(letters):
        return None
    for cue in dropped:
        *before, last = text[cue.start : cue.end].lower().split()
        is_a_phrase = last in word_set("common_to_all") or before[:1] in (["a"], ["an"]) or last.endswith(_NOUN_ENDINGS)
        letters[cue.start - start : cue.end - start] = [_PHRASE if is_a_phrase else _WORDS] + [""] * (
            cue.end - cue.start - 1
        )
    for place in {thing.start - start for thing in things}:
        letters[place] = _FACT + letters[place]
    sentence = " ".join("".join(letters).split())
    for pattern, replacement in _STEPS:
        sentence = re.sub(pattern.format(**_GRAMMAR), replacement, sentence, flags=re.IGNORECASE)
    if _PHRASE in sentence or sentence.count(_FACT) < facts:
        return None
    sentence = _ARTICLE.sub(lambda article: article[1] + ("n " if article[2] else " "), sentence)
    sentence = " ".join(sentence.replace(f"{_WORDS} ", "").replace(_WORDS, "").replace(_FACT, "").split())
    return sentence[:1].upper() + sentence[1:] if text[start].isupper() else sentence
