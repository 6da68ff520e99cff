"""Finds attributes and cues with a small grammar over word classes, and no model.

Each stage imports only those above it:

lexicon        the vocabulary files, and each word's class
syntax         a sentence as tokens, and then as a row of phrases
coreference    who is meant, and whose each part or garment is
patterns       the constructions that give an attribute or a cue, and their wording
extractor      runs them over a text
"""

from connote_extractor.local.extractor import Explanation, LocalExtractor

__all__ = ["Explanation", "LocalExtractor"]
