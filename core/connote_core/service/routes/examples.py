"""Example replies for the OpenAPI page. Their ratings are published human means, so no model changes them."""

_MENTION = {
    "phrase": "a firm jaw",
    "start": 14,
    "end": 24,
    "person": 0,
    "subject": "unknown",
    "negated": False,
    "category": "face",
}
_RATINGS = {"woman": 3.2, "man": 6.1, "nonbinary": 4.31}
_PREDICTION = {
    "ratings": _RATINGS,
    "intervals": {"woman": [2.48, 3.92], "man": [5.54, 6.66], "nonbinary": [3.57, 5.05], "lean": [-3.81, -1.99]},
    "top": "man",
    "decisive": True,
    "ranking": ["man", "nonbinary", "woman"],
    "distinctiveness": 1.79,
    "lean": -2.9,
    "source": "human",
    "in_domain": True,
}
_FIRST = {"index": 0, "id": "0"}

PROFILE = {
    **_FIRST,
    "model": "lite-1",
    "attributes": [_MENTION | _PREDICTION],
    "cues": [],
    "people": [{"subject": "unknown", "ratings": _RATINGS, "lean": -2.9, "label": "A person", "overall_lean": -2.9}],
    "signal": 2.9,
}
SCORE = {**_FIRST, "model": "lite-1", "phrase": "a firm jaw", **_PREDICTION}
EXTRACTION = {**_FIRST, "attributes": [_MENTION], "cues": [], "labels": ["A person"]}
