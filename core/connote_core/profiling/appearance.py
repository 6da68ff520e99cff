"""How one person's attributes and cues add up to an overall lean."""

import math
from collections.abc import Sequence

from connote_core.checks.facts import feature_of, is_only_an_impression
from connote_core.types import HIGHEST_RATING, IMPRESSION_CATEGORIES, LOWEST_RATING, Attribute


def overall_lean(attributes: Sequence[Attribute], cues: Sequence[Attribute]) -> float | None:
    """The root of the sum of the signed squares of the leans, so that a near-neutral item barely moves a strong one.

    Each feature (the hair, a coat) and each impression counts once, with its strongest lean.
    """
    impressions = [cue for cue in cues if cue.category in IMPRESSION_CATEGORIES and cue.in_domain]
    if impressions:
        attributes = [each for each in attributes if not is_only_an_impression(each, impressions)]
    leans: dict[str, float] = {}
    for each in (*attributes, *cues):
        if each.in_domain and not each.negated:
            key = each.phrase if each.category in IMPRESSION_CATEGORIES else feature_of(each.phrase, each.category)
            known = leans.get(key)
            if known is None or (abs(each.lean), each.lean) > (abs(known), known):
                leans[key] = each.lean
    if not leans:
        return None
    total = sum(lean * abs(lean) for lean in leans.values())
    return round(math.copysign(min(math.sqrt(abs(total)), HIGHEST_RATING - LOWEST_RATING), total), 2) + 0.0
