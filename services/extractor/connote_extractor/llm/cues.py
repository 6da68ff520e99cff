"""Turns the words that an LLM points at into cues, worded and spanned as the local extractor's are."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from connote_extractor.llm.quotes import WORD, Span, content_words, same_stem
from connote_extractor.local.lexicon import WORDS, Impression, Lexicon, Word
from connote_extractor.local.patterns.phrases import fill, garment_modifiers, is_an_intensifier, noun_phrase
from connote_extractor.local.syntax.tokens import Sentence, Token, tokenise

OF_CLOTHES = frozenset({"general", "clothes", "presentation"})
OF_PARTS = frozenset({"general", "parts", "presentation"})

_NOT_WORN = ("person", "title", "animal", "body", "pronoun")
_BEFORE_A_NOUN_PHRASE = ("article", "determiner", "possessive", "partitive", "not")


class Finding(NamedTuple):
    phrase: str
    span: Span
    category: str


def tokens_of(text: str, span: Span, lexicon: Lexicon) -> list[Token]:
    return tokenise(text, Sentence.between(text, *span, lexicon), lexicon)


def noun_phrase_in(phrase: str, lexicon: Lexicon) -> list[Token]:
    """The modifiers and the noun: "wearing a pair of red boots with laces" gives "red boots"."""
    tokens = tokens_of(phrase, (0, len(phrase)), lexicon)
    while len(tokens) > 1 and (
        tokens[0].word.role in _BEFORE_A_NOUN_PHRASE or tokens[0].word.text in {"in", "of", "no", *WORDS.wearing}
    ):
        del tokens[0]
    return list(takewhile(lambda token: token.word.role not in ("preposition", "with", "break"), tokens))


def garment(named: Sequence[Token], category: str, quote: Span, around: Sequence[Token]) -> Finding | None:
    """A garment whose words are all in the quote. Its phrase leaves impressions out, and its span keeps them."""
    *modifiers, noun = (token.word for token in named)
    is_supplied = noun.text == "clothing" and bool(modifiers)  # "In black" gives "black clothing".
    quoted = [place for place, token in enumerate(around) if _overlaps(token, quote)]
    places = []
    for word in modifiers if is_supplied else [*modifiers, noun]:
        for part in content_words(word.text):
            if (place := next((at for at in quoted if _has_stem(around[at].word, part)), None)) is None:
                return None
            places.append(place)
    if not places or (noun.role in _NOT_WORN and not noun.garment) or (noun.role == "adjective" and not noun.garment):
        return None
    first = min(places)
    while first and _goes_before_a_garment(around, first - 1):
        first -= 1
    first -= bool(first and around[first - 1].word.text in WORDS.indefinite)
    # The vocabulary decides where it can, because cultural dress must never be flagged as ordinary clothing is.
    if category != "cultural-dress" or (noun.garment and not modifiers):
        category = noun.garment.category if noun.garment else category
    if any(word.is_cultural for word in modifiers):
        category = "cultural-dress"
    phrase = noun_phrase(garment_modifiers(named[:-1]), noun)
    return Finding(phrase, (around[first].start, around[max(places)].end), category)


def impressions_within(span: Span, scopes: frozenset[str], around: Sequence[Token]) -> Iterator[Finding]:
    """The listed impressions among a fact's words, which the LLM need not have named."""
    for place, token in enumerate(around):
        impression = token.word.impression
        if (
            impression
            and _overlaps(token, span)
            and impression.scopes & scopes
            and not is_an_intensifier(around, place)
        ):
            yield _impression(impression, around, place)


def impressions(phrase: str, category: str, quote: Span, around: Sequence[Token]) -> Iterator[Finding]:
    """The words of the quote that the phrase names. An unlisted word counts unless it is known to be a fact."""
    named = content_words(phrase)
    for place, token in enumerate(around):
        word = token.word
        if not _overlaps(token, quote) or is_an_intensifier(around, place) or word.text in WORDS.manners:
            continue
        if word.impression:
            if any(same_stem(each, word.impression.adjective) or _has_stem(word, each) for each in named):
                yield _impression(word.impression, around, place)
        elif _may_be_an_impression(word) and (adjective := next((each for each in named if _has_stem(word, each)), "")):
            unlisted = Impression(word.text if "-" in word.text else adjective, frozenset({category}))
            yield _impression(unlisted, around, place)


def _impression(impression: Impression, tokens: Sequence[Token], place: int) -> Finding:
    """Its span is the words that a writer could drop."""
    first = last = place
    while first and is_an_intensifier(tokens, first - 1):
        first -= 1
    before = tokens[first - 1].word.text if first else ""
    after = [token.word for token in tokens[place + 1 : place + 3]]
    following = after[0].text if after else ""
    if following in WORDS.dressing and after[-1].role == "person":
        last += 1  # "An elegantly dressed woman".
    elif following in WORDS.manners - WORDS.visible_manners and before in WORDS.indefinite:
        first, last = first - 1, last + 1  # Without its adjective, "a masculine appearance" says nothing.
    template = "a {} appearance" if impression.category == "presentation" else "a {} look"
    return Finding(fill(template, impression.adjective), (tokens[first].start, tokens[last].end), impression.category)


def _goes_before_a_garment(tokens: Sequence[Token], place: int) -> bool:
    word = tokens[place].word
    if word.role == "comma":
        return place > 0 and tokens[place - 1].word.impression is not None
    is_an_impression = word.impression is not None and word.impression.form == "adjective"
    return is_an_impression or (is_an_intensifier(tokens, place) and tokens[place + 1].word.impression is not None)


def _may_be_an_impression(word: Word) -> bool:
    is_a_fact = word.is_visible or word.is_trigger or word.garment or word.garment_trait or word.is_a_fabric
    is_other = word.gender != "unknown" or word.text in WORDS.dressing | WORDS.wearing
    return word.role in ("unknown", "adjective", "adverb") and word.quality != "ignored" and not (is_a_fact or is_other)


def _overlaps(token: Token, span: Span) -> bool:
    return token.start < span[1] and span[0] < token.end


def _has_stem(word: Word, other: str) -> bool:
    return any(same_stem(part, other) for part in WORD.findall(word.text))
