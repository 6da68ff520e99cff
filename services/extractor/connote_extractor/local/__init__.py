"""Finds attributes with a small grammar over word classes, and no model.

text ─► tokens ─► chunks ─► owners ─► constructions ─► phrases
           ▲                   ▲
   lexicon, vocabulary     discourse
"""

from connote_extractor.local.extractor import LocalExtractor
from connote_extractor.local.vocabulary import CATEGORIES

__all__ = ["CATEGORIES", "LocalExtractor"]
