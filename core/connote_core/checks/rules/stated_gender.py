"""`stated-gender`: a word that states a gender or hints at one, for teams whose policy is to state none."""

from collections.abc import Iterator

from connote_core.checks.description import Description
from connote_core.checks.gender_words import GenderWord
from connote_core.checks.leaning import strongest
from connote_core.checks.rewriting import with_rewrite
from connote_core.checks.rule import Match, Rule
from connote_core.types import Target


def _matches(description: Description) -> Iterator[Match]:
    """One for each gender, so that "she" and "her" do not repeat what "woman" said, and one for each hint."""
    text, policy = description.text, description.policy
    first: dict[Target, GenderWord] = {}
    for word in description.gender_words:
        if not policy.allows(text[word.start : word.end]):
            first.setdefault(word.gender, word)
    for start, end, gender in first.values():
        if start < end:
            phrase = text[start:end]
            what = f'"{phrase}" states a gender'
        else:
            owned = next(each for each in description.profile.attributes if each.subject == gender)
            phrase, end = owned.phrase, owned.end
            what = f'The text states a gender for the person with "{phrase}"'
        if not policy.allows(phrase):
            yield _match(start, end, phrase, gender, what)
    for cue in description.hints:
        phrase = " ".join(text[cue.start : cue.end].split())
        toward = strongest([cue], policy.measure)[0] if description.passes_threshold(cue) else cue.top
        yield with_rewrite(_match(cue.start, cue.end, phrase, toward, f'"{phrase}" hints at a gender'), description)


def _match(start: int, end: int, phrase: str, toward: Target, what: str) -> Match:
    message = f"{what}, and the policy is to state none."
    return {"start": start, "end": end, "phrase": phrase, "toward": toward, "message": message}


_SUMMARY = "The text names a gender or hints at one, where the policy is to name none."
_ADVICE = "Where the person's gender is known and matters, allow the word or disable the rule there."
RULE = Rule("stated-gender", "off", _SUMMARY, _ADVICE, _matches)
