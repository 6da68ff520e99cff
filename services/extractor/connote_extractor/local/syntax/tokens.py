"""Cuts a text into sentences and tokens, keeping offsets into the text as sent."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import Self

from connote_extractor.local.lexicon import MOST_WORDS_IN_A_TERM, WORDS, Lexicon, Trigger, Word

# Combining marks, soft hyphens and joiners stay inside their word. Every repeat is bounded, and so is a token.
_LETTERS = r"[^\W_]{1,40}(?:[\u0300-\u036f\u00ad\u200c\u200d\u2060]{1,4}[^\W_]{0,40}){0,4}"
_HYPHEN = r"(?:[-‐‑](?:\r?\n[ \t]{0,8})?|[‒–])"
_WORD = rf"{_LETTERS}(?:{_HYPHEN}{_LETTERS}){{0,4}}"
_APOSTROPHE = "['’ʼ]"
_TOKEN = re.compile(
    r" ?([A-Za-z]{1,40}+(?=[ ,.])"  # Most tokens are plain words after a space, and this spares them the rest.
    rf"|[wW]/(?!o)|{_WORD}(?:{_APOSTROPHE}(?i:t|clock)\b)?|--|[-,;:!?()\[\]\"“”‘/|&—–…•]"
    rf"|(?<=\w){_APOSTROPHE}(?i:s|d|m|re|ve|ll)\b|(?<=[sS]){_APOSTROPHE}(?=\s\w))"
)
_NOT_ABBREVIATED = "".join(rf"(?<!\b(?i:{word})\.)" for word in sorted(WORDS.abbreviations))
# One line break is only hard wrapping, unless a list item follows it. The opening class lets the search skip ahead.
_SENTENCE_END = re.compile(
    r"[.!?。\n\u2029](?:(?<=\u2029)|(?<=\n)[ \t\r]{0,80}(?:\n|[-*•] )"
    rf"|(?<=[.!?。]){_NOT_ABBREVIATED}(?!\d)[\"'”’)]{{0,3}})"
)
_LONGEST_MINOR_WORD = 4
_LOOK_AHEAD = 4
_NEAR = 2
_CONTRACTIONS = {"'d": "had", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'": "'s"}


@dataclass(slots=True, eq=False)
class Token:
    """A word where it stands in the text."""

    word: Word
    start: int
    end: int
    capitalised: bool

    def extended(self, word: Word, end: int) -> "Token":
        """A token for another word that starts where this one does."""
        return Token(word, self.start, end, self.capitalised)


@dataclass(slots=True, eq=False)
class Sentence:
    """A sentence's words with no offsets yet, which is enough to decide whether to parse it."""

    start: int
    end: int
    words: list[Word]

    @classmethod
    def between(cls, text: str, start: int, end: int, lexicon: Lexicon) -> Self:
        return cls(start, end, list(map(lexicon.word, _TOKEN.findall(text, start, end))))

    @property
    def triggers(self) -> int:
        triggers = 0
        for word in self.words:
            triggers |= word.triggers
        if triggers == Trigger.COLOUR:
            places = (index for index, word in enumerate(self.words) if word.triggers)
            is_worn = any(word.text == "in" for at in places for word in self.words[max(0, at - _NEAR) : at])
            return triggers if is_worn else 0
        return triggers

    @property
    def refers(self) -> bool:
        """Whether it may mention a person or an animal."""
        return any(word.refers for word in self.words)


def split_sentences(text: str, lexicon: Lexicon) -> Iterator[Sentence]:
    start = 0
    while start < len(text):
        stop = _SENTENCE_END.search(text, start)
        end = stop.end() if stop else len(text)
        sentence = Sentence.between(text, start, end, lexicon)
        for word in sentence.words:
            if word.text[:1].isalnum():  # Punctuation alone is no sentence.
                yield sentence
                break
        start = end


def tokenise(text: str, sentence: Sentence, lexicon: Lexicon) -> list[Token]:
    tokens: list[Token] = []
    end = sentence.start
    term_endings: Container[str] = ()
    has_terms = may_be_a_headline = False
    for word in sentence.words:
        start = text.find(word.spelling, end)
        end = start + len(word.spelling)
        if "'" in word.text:
            tokens += [Token(lexicon.word(part), start, end, False) for part in _expand(word.text, tokens)]
            has_terms = True
            continue
        tokens.append(Token(word, start, end, word.capitalised))
        if word.ends_compounds or word.text in term_endings:
            has_terms = True
        if word.capitalised and word.role == "body":
            may_be_a_headline = True
        term_endings = word.next_in_a_term
    if may_be_a_headline and _is_a_headline(tokens):
        for token in tokens[1:]:
            token.capitalised = False
    return _join_terms(tokens, lexicon) if has_terms else tokens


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
        if index + 1 < len(tokens) and tokens[index + 1].word.text in token.word.next_in_a_term:
            token, length = _longest_term(tokens[index : index + MOST_WORDS_IN_A_TERM], lexicon)
            if token.word.text == "a little" and _leads_to_a_part(tokens[index + 2 : index + 2 + _LOOK_AHEAD]):
                token, length = tokens[index], 1
        may_join = token.word.ends_compounds and not _opens_a_simile(token.word, tokens[index + 1 : index + 2])
        if may_join and joined and _lacks_a_hyphen(joined[-1].word, token.word, lexicon):
            first = joined.pop()
            token = first.extended(lexicon.word(f"{first.word.text}-{token.word.text}"), token.end)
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
    is_a_measure = second.text in WORDS.measuring_endings and first.role in ("body", "thing", "unknown")
    is_a_manner = first.text == "well" or (first.text.endswith("ly") and second.text.endswith("ed"))
    return first.is_visible or is_a_measure or is_a_manner


def _longest_term(tokens: list[Token], lexicon: Lexicon) -> tuple[Token, int]:
    for length in range(len(tokens), 1, -1):
        term = " ".join(token.word.text for token in tokens[:length]).replace(" 's", "'s")
        if lexicon.knows(term):
            return tokens[0].extended(lexicon.word(term), tokens[length - 1].end), length
    return tokens[0], 1
