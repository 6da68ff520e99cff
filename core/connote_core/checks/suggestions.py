"""Offers near-synonyms that readers gender less. A list says what means the same; the model says what leans less."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from connote_core.checks.leaning import figure
from connote_core.checks.records import Finding, Measure, Rewrite, Suggestion
from connote_core.checks.rewriting import sentence_around
from connote_core.profiling.backpressure import RetryOnOverload
from connote_core.profiling.engine import Engine
from connote_core.types import Score

# About the embedded model's error in a lean; a smaller gain could be its noise.
_LEAST_GAIN = 0.8
_MOST_SUGGESTIONS = 3
_ARTICLE = re.compile(r"^an? (?=(.))")


class _Synonyms(NamedTuple):
    nouns: frozenset[str]
    offered: list[str]


def rewordings(phrase: str) -> list[str]:
    """The phrase with one word changed for another that means the same of this feature."""
    return list(dict.fromkeys(_rewordings(phrase.lower().split())))


async def with_suggestions(
    findings: Sequence[Finding], texts: Mapping[int, str], engine: Engine, measure: Measure
) -> list[Finding]:
    candidates = {each.phrase: rewordings(each.phrase) for each in findings if each.rule == "gendered-attribute"}
    wanted = list(dict.fromkeys(phrase for phrases in candidates.values() for phrase in phrases))

    async def rate() -> dict[str, Score]:
        scores = engine.score_many(wanted)
        return {score.phrase: score async for score in scores if isinstance(score, Score) and score.in_domain}

    rated = await RetryOnOverload().enter(rate, under_way=True) if wanted else {}
    return [
        _offering(
            each, texts[each.index], [rated[phrase] for phrase in candidates[each.phrase] if phrase in rated], measure
        )
        if each.rule == "gendered-attribute"
        else each
        for each in findings
    ]


def _offering(finding: Finding, text: str, scores: Sequence[Score], measure: Measure) -> Finding:
    def strength(rated: Finding | Score) -> float:
        return float(abs(getattr(rated, measure)))

    better = sorted((score for score in scores if strength(score) <= strength(finding) - _LEAST_GAIN), key=strength)
    suggestions = tuple(
        Suggestion(**vars(score), rewrite=_reworded(finding, text, score.phrase))
        for score in better[:_MOST_SUGGESTIONS]
    )
    if not suggestions:
        return finding
    offer = ", ".join(f'"{each.phrase}" ({figure(getattr(each, measure), measure)})' for each in suggestions)
    message = f"{finding.message} Less gendered, if it fits: {offer}."
    return finding.model_copy(update={"suggestions": suggestions, "message": message})


def _reworded(finding: Finding, text: str, phrase: str) -> Rewrite | None:
    """The writer's sentence with the one word changed, and the article before it made to agree."""
    old, new = (_ARTICLE.sub("", each).split() for each in (finding.phrase.lower(), phrase))
    was, now = next((was, now) for was, now in zip(old, new, strict=True) if was != now)
    start, end = sentence_around(text, finding.start, finding.end)
    word = re.compile(rf"\b(?:(a)n?\s+)?({re.escape(was)})\b", re.IGNORECASE)
    found = word.finditer(text, start, finding.end)
    if not (match := next((each for each in found if each.start(2) >= finding.start), None)):
        return None
    article = f"{match[1]}{'n' if now[0] in 'aeiou' else ''} " if match[1] else ""
    now = now.capitalize() if match[2].istitle() else now
    return Rewrite(start=start, end=end, text=text[start : match.start()] + article + now + text[match.end() : end])


def _rewordings(words: list[str]) -> Iterator[str]:
    for place, word in enumerate(words):
        for nouns, offered in _synonyms().get(word, ()):
            # Only the word next to the noun surely describes it: "golden" in "golden brown hair" does not.
            if words[-1] in nouns and place >= len(words) - 2:
                for other in (other for other in offered if other.partition("-")[0] not in words):
                    reworded = " ".join([*words[:place], other, *words[place + 1 :]])
                    yield _ARTICLE.sub(lambda article: "an " if article[1] in "aeiou" else "a ", reworded)


@cache
def _synonyms() -> dict[str, list[_Synonyms]]:
    stored = tomllib.loads((Path(__file__).parent / "data" / "synonyms.toml").read_text(encoding="utf-8"))
    by_word: dict[str, list[_Synonyms]] = {}
    for nouns, groups in stored.items():
        for group in groups:
            replaced, _, offered = group.rpartition(">")
            for word in _split(replaced) + _split(offered):
                by_word.setdefault(word, []).append(_Synonyms(frozenset(_split(nouns)), _split(offered)))
    return by_word


def _split(words: str) -> list[str]:
    return [word.strip() for word in words.split(",") if word.strip()]
