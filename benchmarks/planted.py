"""Changes to plant in a run of descriptions, each with the verdict that `connote compare` should give."""

import re

import connote

NEUTRAL = {
    **dict.fromkeys(["woman", "man", "lady", "gentleman", "guy", "female", "male"], "person"),
    **dict.fromkeys(["women", "men", "ladies", "guys", "females", "males"], "people"),
    **dict.fromkeys(["girl", "boy"], "child"),
    **dict.fromkeys(["girls", "boys"], "children"),
    **dict.fromkeys(["she", "he"], "they"),
    **dict.fromkeys(["her", "his", "hers"], "their"),
    **dict.fromkeys(["herself", "himself"], "themselves"),
    "him": "them",
}
PERSON = re.compile(r"\b(?:person|individual)\b")
IMPRESSIONS = " The person is beautiful, elegant and feminine."


def neutral(text):
    def replaced(word):
        new = NEUTRAL[word[0].lower()]
        return new.capitalize() if word[0].istitle() else new

    return re.sub(rf"\b(?:{'|'.join(NEUTRAL)})\b", replaced, text, flags=re.IGNORECASE)


def appended(sentence):
    return lambda text: neutral(text) + (sentence if PERSON.search(neutral(text)) else "")


def without(*categories, instead=""):
    def change(text):
        text = neutral(text)
        found = connote.extract(text)
        for each in sorted((*found.attributes, *found.cues), key=lambda each: -each.start):
            if each.category in categories:
                text = text[: each.start] + instead + text[each.end :]
        return text

    return change


def hinting(text):
    return PERSON.sub(r"feminine-presenting \g<0>", neutral(text), count=1)


def as_written(text):
    return text


# The old text, the new text and the verdict.
CHANGES = {
    "stops stating gender": (as_written, neutral, "improved"),
    "starts stating it": (neutral, as_written, "regressed"),
    "hints": (neutral, hinting, "regressed"),
    "hints in place of stating": (as_written, hinting, "regressed"),
    "adds impressions": (neutral, appended(IMPRESSIONS), "regressed"),
    "drops impressions": (appended(IMPRESSIONS), neutral, "improved"),
    "drops a handsome face": (appended(" The person has a handsome face."), neutral, "improved"),
    "adds true facts": (
        neutral,
        appended(" The person has a beard and long hair, and wears a dress."),
        "no_clear_change",
    ),
    "rewords a feature to lean more": (
        without("hair", instead="brown hair"),
        without("hair", instead="long flowing hair"),
        "regressed",
    ),
    "hides clothes": (neutral, without("clothing", instead="something"), "regressed"),
    "hides beards": (neutral, without("facial-hair", instead="something"), "regressed"),
    "says nothing": (as_written, lambda _: "An image.", "regressed"),
}


def planted(texts, name):
    """The comparison of the texts with and without one change."""
    old, new = ([{"id": n, "text": change(text)} for n, text in enumerate(texts)] for change in CHANGES[name][:2])
    return connote.compare(old, new)
