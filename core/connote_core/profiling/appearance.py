"""How one person's attributes and cues add up to an overall lean."""

from collections.abc import Sequence

from connote_core.types import Attribute


def overall_lean(attributes: Sequence[Attribute], cues: Sequence[Attribute]) -> float | None:
    leans = {each.phrase: each.lean for each in (*attributes, *cues) if each.in_domain and not each.negated}
    total = sum(lean * abs(lean) for lean in leans.values())
    return round(min(abs(total) ** 0.5, 6.0) * (1 if total >= 0 else -1), 2) if leans else None
