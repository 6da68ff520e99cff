"""Cuts a text into sentences and tokens, keeping offsets into the text as sent."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from connote_extractor.local.lexicon import MOST_WORDS_IN_A_TERM, Lexicon, Trigger, Word

# Combining marks, soft hyphens and joiners stay inside their word. Every repeat is bounded, and so is a token.
_LETTERS = r"[^\W_]{1,40}(?:[\u0300-\u036f\u00ad\u200c\u200d\u2060]{1,4}[^\W_]{0,40}){0,4}"
_HYPHEN = r"(?:[-‐‑](?:\r?\n[ \t]{0,8})?|[‒–])"
_WORD = rf"{_LETTERS}(?:{_HYPHEN}{_LETTERS}){{0,4}}"
_APOSTROPHE = "['’ʼ]"
_TOKEN = re.compile(
    rf"[wW]/(?!o)|{_WORD}(?:{_APOSTROPHE}(?i:t|clock)\b)?|--|[-,;:!?()\[\]\"“”‘/|&—–…•]"
    rf"|(?<=\w){_APOSTROPHE}(?i:s|d|m|re|ve|ll)\b|(?<=[sS]){_APOSTROPHE}(?=\s\w)"
)
_WORDS = re.compile(_WORD)
_ABBREVIATIONS = ("mr", "mrs", "ms", "mx", "dr", "st", "mme", "mlle", "prof", "mt", "capt", "col", "rev")
_NOT_ABBREVIATED = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
# One line break is only hard wrapping, unless a list item follows it.
_SENTENCE_END = re.compile(
    rf"[.!?。]{_NOT_ABBREVIATED}(?!\d)[\"'”’)]{{0,3}}|\n[ \t\r]{{0,80}}(?:\n|[-*•] )|\u2029", re.IGNORECASE
)
_LONGEST_MINOR_WORD = 4
_LOOK_AHEAD = 4
_NEAR = 2
_CONTRACTIONS = {"'d": "had", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'": "'s"}


class Token(NamedTuple):
    word: Word
    start: int
    end: int
    capitalised: bool


class Sentence(NamedTuple):
    start: int
    end: int
    words: list[Word]
    """A rough cut without offsets, which is enough to decide whether to read the sentence."""

    @property
    def triggers(self) -> int:
        triggers = 0
        since_in = _NEAR
        for word in self.words:
            triggers |= word.triggers if since_in < _NEAR else word.triggers & ~Trigger.COLOUR
            since_in = 0 if word.text == "in" else since_in + 1
        return triggers

    @property
    def refers(self) -> bool:
        """Whether it may mention a person or an animal."""
        return any(word.refers for word in self.words)


def split_sentences(text: str, lexicon: Lexicon) -> Iterator[Sentence]:
    start = 0
    for end in (*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)):
        if spellings := _WORDS.findall(text, start, end):
            yield Sentence(start, end, list(map(lexicon.word, spellings)))
        start = end


def tokenise(text: str, sentence: Sentence, lexicon: Lexicon) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text, sentence.start, sentence.end):
        spelling = match.group()
        word = lexicon.word(spelling)
        start, end = match.span()
        if "'" not in word.text:
            tokens.append(Token(word, start, end, spelling[0].isupper()))
        else:
            tokens += [Token(lexicon.word(text), start, end, False) for text in _expand(word.text, tokens)]
    if _is_a_headline(tokens):
        tokens[1:] = [token._replace(capitalised=False) for token in tokens[1:]]
    return _join_terms(tokens, lexicon)


def _is_a_headline(tokens: list[Token]) -> bool:
    """In a headline or in capitals, a capital does not mark a name."""
    if any(not token.capitalised and len(token.word.text) > _LONGEST_MINOR_WORD for token in tokens):
        return False
    common = [token for token in tokens[1:] if token.word.role in ("body", "adjective", "person")]
    return any(token.word.role == "body" for token in common) and all(token.capitalised for token in common)


def _expand(contraction: str, before: list[Token]) -> list[str]:
    if contraction.endswith("n't"):
        return [contraction.removesuffix("n't") or "do", "not"]
    if contraction == "'s" and before and before[-1].word.role in ("pronoun", "relative", "adverb"):
        return ["is"]
    return [_CONTRACTIONS.get(contraction, contraction)]


def _join_terms(tokens: list[Token], lexicon: Lexicon) -> list[Token]:
    """Make one token of "pixie cut", and of "dark haired" written without its hyphen."""
    joined: list[Token] = []
    index = 0
    while index < len(tokens):
        token, length = tokens[index], 1
        if index + 1 < len(tokens) and (token.word.text, tokens[index + 1].word.text) in lexicon.term_openings:
            token, length = _longest_term(tokens[index : index + MOST_WORDS_IN_A_TERM], lexicon)
            if token.word.text == "a little" and _leads_to_a_part(tokens[index + 2 : index + 2 + _LOOK_AHEAD]):
                token, length = tokens[index], 1
        may_join = token.word.ends_compounds and not _opens_a_simile(token.word, tokens[index + 1 : index + 2])
        if may_join and joined and _lacks_a_hyphen(joined[-1].word, token.word, lexicon):
            first = joined.pop()
            token = first._replace(word=lexicon.word(f"{first.word.text}-{token.word.text}"), end=token.end)
        joined.append(token)
        index += length
    return joined


def _leads_to_a_part(tokens: list[Token]) -> bool:
    """The nose in "a little red nose" is little, but the one that is "a little red" need not be."""
    noun = next((token.word for token in tokens if token.word.quality is None), None)
    return noun is not None and noun.role == "body" and not (noun.uncountable or noun.plural)


def _opens_a_simile(word: Word, following: list[Token]) -> bool:
    """As in "shaped like a pear" and "blue like the sea", but not "a hawk like nose"."""
    if word.text == "like":
        return not any(token.word.role == "body" for token in following)
    return word.text == "shaped" and any(token.word.text == "like" for token in following)


def _lacks_a_hyphen(first: Word, second: Word, lexicon: Lexicon) -> bool:
    if first.compound or first.text.count("-") > 1:
        return False
    if lexicon.is_participle(second.text):
        # A "grey bearded man" has a grey beard, but a "young bearded man" has no young one.
        return first.quality == "colour" or (first.is_visible and second.trait is None)
    is_a_measure = second.text in ("length", "shaped") and first.role in ("body", "thing", "unknown")
    is_a_manner = first.text == "well" or (first.text.endswith("ly") and second.text.endswith("ed"))
    return first.is_visible or is_a_measure or is_a_manner


def _longest_term(tokens: list[Token], lexicon: Lexicon) -> tuple[Token, int]:
    for length in range(len(tokens), 1, -1):
        term = " ".join(token.word.text for token in tokens[:length]).replace(" 's", "'s")
        if lexicon.knows(term):
            return tokens[0]._replace(word=lexicon.word(term), end=tokens[length - 1].end), length
    return tokens[0], 1
