"""`gendered-impression`: a judgement of the writer's, such as "elegant", that signals a gender."""

from collections.abc import Iterator

from connote_core.checks.description import Description
from connote_core.checks.rewriting import with_rewrite
from connote_core.checks.rule import Match, Rule, match_of_one


def _matches(description: Description) -> Iterator[Match]:
    for cue in filter(description.is_unstated, description.impressions):
        is_gendered = description.passes_threshold(cue)
        if description.counts(cue) and (is_gendered or cue.category == "presentation"):
            words = " ".join(description.text[cue.start : cue.end].split())
            match = match_of_one(cue, description.policy.measure, words)
            if not is_gendered:  # "Androgynous" leans neither way, and is still a guess.
                match |= {"message": f'"{words}" is a guess at how someone presents their gender.', "toward": cue.top}
            yield with_rewrite(match, description)


_SUMMARY = "An impression of the writer's signals a gender that the text does not state."
_ADVICE = "Drop it. The writer added it, so no visible fact is lost."
RULE = Rule("gendered-impression", "note", _SUMMARY, _ADVICE, _matches)
