"""The vocabulary files, and the class that they give each word."""

from connote_extractor.local.lexicon.lexicon import Lexicon
from connote_extractor.local.lexicon.vocabulary import MOST_WORDS_IN_A_TERM, WORDS, load_vocabulary
from connote_extractor.local.lexicon.words import Body, Garment, Impression, Role, Trigger, Word

__all__ = [
    "MOST_WORDS_IN_A_TERM",
    "WORDS",
    "Body",
    "Garment",
    "Impression",
    "Lexicon",
    "Role",
    "Trigger",
    "Word",
    "load_vocabulary",
]
