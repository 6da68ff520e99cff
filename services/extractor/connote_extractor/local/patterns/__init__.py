"""The constructions that give an attribute or a cue, each a named pattern with its trigger and its cases."""

from connote_extractor.local.patterns import garments, impressions, parts, traits

ATTRIBUTE_PATTERNS = (*traits.PATTERNS, *parts.PATTERNS)
# Impressions come last, because they are found among the modifiers of what the others find.
CUE_PATTERNS = (*garments.PATTERNS, *impressions.PATTERNS)
