"""One spelling for each phrase, so that case, articles and British spelling never change a rating."""

import re
import unicodedata

_LEADING_ARTICLE = re.compile(r"^(?:(?:an?|the) )+")
_HYPHENS = re.compile(r"[-\u2010-\u2015\u2212_]")
# Commas between modifiers and the quotes or full stop around a phrase carry no meaning for a rater.
_STRAY_PUNCTUATION = re.compile(r"[,;:.!?\"“”„«»()\[\]*]|(?<!\w)'|'(?!\w)")
_AFTER_THE_HEAD = re.compile(r" (?:with|in|of|on|over|under|around|across|against|behind|at|for|that) .*")
_WORD = re.compile(r"[a-z]+")

_AMERICAN_WORDS = {
    "ageing": "aging",
    "anaemic": "anemic",
    "callouses": "calluses",
    "centre": "center",
    "centred": "centered",
    "chiselled": "chiseled",
    "dishevelled": "disheveled",
    "jewelled": "jeweled",
    "jewellery": "jewelry",
    "lustre": "luster",
    "lustreless": "lusterless",
    "marvellous": "marvelous",
    "meagre": "meager",
    "ochre": "ocher",
    "paralysed": "paralyzed",
    "pencilled": "penciled",
    "shrivelled": "shriveled",
    "skilful": "skillful",
    "sombre": "somber",
    "sunburnt": "sunburned",
    "wilful": "willful",
    "woolly": "wooly",
}
_AMERICAN_STEMS = {
    "colour": "color",
    "demeanour": "demeanor",
    "grey": "gray",
    "humour": "humor",
    "mould": "mold",
    "moustach": "mustach",
    "odour": "odor",
    "vigour": "vigor",
}
_BRITISH_STEM = re.compile("|".join(_AMERICAN_STEMS))


def normalise(phrase: str) -> str:
    """Lower case, American spelling and no leading article, hyphens or stray punctuation.

    "Blond" and "blonde" stay apart, because readers gender them differently.
    """
    if not phrase.isascii():
        phrase = _without_invisibles(unicodedata.normalize("NFKC", phrase)).replace("’", "'").replace("‘", "'")
    phrase = phrase.lower()
    is_plain = phrase.isascii() and phrase.replace(" ", "").isalpha()  # Most are, and skip the slower steps.
    words = (phrase if is_plain else _STRAY_PUNCTUATION.sub(" ", _HYPHENS.sub(" ", phrase))).split()
    phrase = " ".join(words).replace("make up", "makeup")
    if not is_plain or _BRITISH_STEM.search(phrase) or not _AMERICAN_WORDS.keys().isdisjoint(words):
        phrase = _BRITISH_STEM.sub(lambda stem: _AMERICAN_STEMS[stem[0]], phrase)
        phrase = _WORD.sub(lambda word: _AMERICAN_WORDS.get(word[0], word[0]), phrase)
    return _LEADING_ARTICLE.sub("", phrase)


def head_word(normalised: str) -> str:
    """The noun that a phrase is about: "dress" in "red dress with a belt"."""
    return _AFTER_THE_HEAD.sub("", normalised).rpartition(" ")[2]


def _without_invisibles(phrase: str) -> str:
    return "".join(character for character in phrase if unicodedata.category(character) != "Cf")
