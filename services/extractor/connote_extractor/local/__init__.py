"""Finds attributes with a small grammar over word classes, and no model.

vocabulary, lexicon             the word lists, and each word's class
writing                         what the picture only spells out
tokens, context, chunker        a sentence as a row of chunks
discourse, references           who is meant
links, strays, owners           whose each part is
parts, predicates, traits       the constructions that give an attribute
phrases                         its wording
sentences, extractor            run them over a sentence, and over a text
"""

from connote_extractor.local.extractor import LocalExtractor

__all__ = ["LocalExtractor"]
