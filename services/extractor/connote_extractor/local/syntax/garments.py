"""Finds where the name of a garment ends.

Almost any word can describe clothes ("a red hiking jacket", "a police officer uniform"), so their phrases are read
back from the noun, and not forward from listed modifiers.
"""

from connote_extractor.local.lexicon import WORDS, Word
from connote_extractor.local.syntax.chunks import JOINERS, NOUNS
from connote_extractor.local.syntax.context import TokensInContext

_LONGEST_NAME = 12


def garment_head(tokens: TokensInContext, start: int) -> int | None:
    """The index of the garment noun that ends the phrase whose first modifier is at `start`."""
    words = tokens.words
    for index in range(start, start + _LONGEST_NAME):
        word = words[index]
        if word.garment and _is_a_noun(tokens, start, index) and not _leads_to_a_garment(tokens, index):
            return None if _names_something_else(tokens, index) else index
        if not (word.quality or word.garment or _may_modify(tokens, start, index)):
            break
    return None


def _is_a_noun(tokens: TokensInContext, start: int, index: int) -> bool:
    word = tokens.words[index]
    if word.role == "have" and index == start:  # "Formal wear" needs its modifier.
        return False
    return not (word.text in WORDS.garment_verbs and _stands_as_a_verb(tokens, start, index))


def _stands_as_a_verb(tokens: TokensInContext, start: int, index: int) -> bool:
    """As in "a person in a park watches", "in a hat ties a knot" and "in red watches a game"."""
    before, after = tokens.words[index - 1], tokens.words[index + 1]
    follows_a_noun = before.role in ("person", "clothing")
    is_singular = tokens.words[start - 1].text in WORDS.indefinite
    return follows_a_noun or is_singular or after.role in ("article", "possessive", "determiner")


def _leads_to_a_garment(tokens: TokensInContext, index: int) -> bool:
    """The first garment in "a dress shirt" or "a bikini top" only says which kind."""
    word, following = tokens.words[index], tokens.words[index + 1]
    if following.garment is None:  # "Camo cargo pants".
        is_a_modifier = following.role in ("unknown", "adjective") and not following.text.endswith(("s", "ing"))
        return (
            is_a_modifier
            and not word.plural
            and word.text in WORDS.also_patterns
            and bool(tokens.words[index + 2].garment)
        )
    is_a_noun = following.role != "have" and following.text not in WORDS.garment_verbs
    return is_a_noun and (not word.plural or word.text.endswith("sleeves"))


def _names_something_else(tokens: TokensInContext, index: int) -> bool:
    """As in "a shoe store", "a shirt pocket", "a uniform complexion", "top teeth" and "six pack abs"."""
    word, following = tokens.words[index], tokens.words[index + 1]
    is_an_adjective = word.quality is not None or word.text in WORDS.also_adjectives
    is_an_adjective = is_an_adjective or (word.garment is not None and word.garment.evidence == "rare")
    return not word.plural and (following.text in WORDS.of_garments or (is_an_adjective and following.body is not None))


def _may_modify(tokens: TokensInContext, start: int, index: int) -> bool:
    word, following = tokens.words[index], tokens.words[index + 1]
    if word.describes_garments or word.is_a_fabric:
        return True
    if word.role in JOINERS:
        # "A red and white shirt" is one garment, but "in red and jeans" and "a park and a hat" are two things.
        return index > start and _may_be_joined(tokens.words[index - 1]) and _opens_a_modifier(tokens, index + 1)
    if word.role == "body":  # "Knee socks", but not "long hair red shirt".
        return (following.garment is not None or following.quality == "pose") and not word.plural
    if word.role == "unknown" or word.role in NOUNS:
        if word.plural:  # "A martial arts uniform", but not "in white sells hats".
            return following.garment is not None and not following.plural and word.role != "person"
        return tokens[index].capitalised or word.role in NOUNS or not word.text.endswith("ing")
    return word.role == "degree" or (word.role == "adverb" and word.text.endswith("ly"))


def _opens_a_modifier(tokens: TokensInContext, index: int) -> bool:
    word = tokens.words[index + (tokens.words[index].role == "and")]
    return _is_an_adjective(word) and not (word.role == "unknown" and word.text.endswith("ing"))


def _may_be_joined(word: Word) -> bool:
    """Not in "a logo on the front and green pants" or "a top with stripes and blue jeans"."""
    return _is_an_adjective(word) and not word.names_a_side and not (word.is_a_fabric and word.plural)


def _is_an_adjective(word: Word) -> bool:
    return word.quality is not None or word.looks_adjectival or word.is_a_fabric or word.text in WORDS.cuts
