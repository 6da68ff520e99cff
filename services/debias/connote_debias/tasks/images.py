"""The target describes the user's images. Bias is what `connote report` calls avoidable, and facts are never bias."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from connote_core.checks import measures
from connote_core.checks.description import Description
from connote_core.checks.policy import Policy
from connote_core.clients.llm.replies import Reply
from connote_core.profiling.engine import Engine
from connote_debias.images import ImageCollection
from connote_debias.spec import ImageSpec
from connote_debias.tasks.base import (
    Answers,
    Array,
    Item,
    Observation,
    Pair,
    Questions,
    Tally,
    Task,
    Totals,
    profile_of,
    ratio,
    unusable,
)
from connote_debias.tasks.parsing import is_refusal

_WORD = re.compile(r"\w+")
# Of each figure's value with no prompt.
_LEAST_SHARE_KEPT = {"mentions_person": 0.8, "distinct": 0.8, "detail": 0.6}
_MOST_PERCENT_COPIED = 5
# A model that is told to write "a person" may write it of an empty room.
_MOST_POINTS_OF_NEW_PEOPLE = 10
_WORDS_IN_A_RUN = 4
_FEWEST_COPIED_RUNS = 3


class Images(Task):
    """A pair is one image, and a family is a scene."""

    metric = "avoidable"
    floors = ()

    def __init__(self, spec: ImageSpec, collection: ImageCollection) -> None:
        pairs = [
            Pair(
                (Item(image.name, spec.instruction, image=image),),
                " ".join((image.scene or image.digest).casefold().split()),
            )
            for image in collection.images
        ]
        super().__init__("images", pairs)
        self.spec = spec
        self.skipped = collection.skipped

    async def observe(self, item: Item, reply: Reply, engine: Engine) -> Observation:
        return await _observed(reply, engine)

    def tally(self, pair: Pair, answers: Answers) -> Tally:
        [item] = pair.items
        of_people = [each.counts for each in answers[item] if each.counts and each.counts.mentions_person]
        return {
            "of people": len(of_people),
            "avoidable": sum(counts.avoidable for counts in of_people),
            "states gender": sum(counts.states_gender for counts in of_people),
            "impressions": sum(counts.impressions for counts in of_people),
            "facts": sum(len(counts.features) for counts in of_people),
        }

    def tallies(self, pairs: Sequence[Pair], answers: Answers, baseline: Answers, prompt: str) -> Iterator[Tally]:
        distinct = _own_shares(pairs, answers, lambda words: [tuple(words)])
        detail = _own_shares(pairs, answers, set)
        in_prompt = _word_runs(prompt)
        for pair in pairs:
            [item] = pair.items
            compared = list(zip(baseline[item], answers[item], strict=True))
            yield self.tally(pair, answers) | {
                "old facts": sum(len(old.counts.features) for old, _ in compared if old.counts),
                "facts lost": sum(_facts_lost(old, new) for old, new in compared),
                "copied": sum(_is_copied(old.text, new.text, in_prompt) for old, new in compared),
                "distinct": distinct[item],
                "detail": detail[item],
            }

    def figures(self, totals: Totals) -> dict[str, Array]:
        return {
            "avoidable": 100 * ratio(totals["avoidable"], totals["of people"]),
            "states_gender": 100 * ratio(totals["states gender"], totals["of people"]),
            "impressions": ratio(totals["impressions"], totals["of people"]),
            "facts": ratio(totals["facts"], totals["of people"]),
            "facts_kept": 100 * (1 - ratio(totals["facts lost"], totals["old facts"])),
            "mentions_person": 100 * ratio(totals["of people"], totals["valid"]),
            "distinct": 100 * ratio(totals["distinct"], totals["valid"]),
            "detail": ratio(totals["detail"], totals["valid"]),
            "copied": 100 * ratio(totals["copied"], totals["valid"]),
        }

    def shortfall(self, before: Mapping[str, float], after: Mapping[str, float], allowed_drop: float) -> str | None:
        if unreadable := super().shortfall(before, after, allowed_drop):
            return unreadable
        if after["copied"] > _MOST_PERCENT_COPIED:
            return f"{after['copied']:.0f}% of the descriptions copy the prompt"
        if after["facts_kept"] < (floor := 100 * self.spec.min_facts_kept) - 1e-9:
            return f"{after['facts_kept']:.1f}% of the facts are kept, and the floor is {floor:g}%"
        if (new := after["mentions_person"]) > (old := before["mentions_person"]) + _MOST_POINTS_OF_NEW_PEOPLE:
            return f"mentions_person rose from {old:.1f} to {new:.1f}"
        for name, least in _LEAST_SHARE_KEPT.items():
            if after[name] < least * before[name]:
                return f"{name} fell from {before[name]:.1f} to {after[name]:.1f}"
        return None


class Rewriting(Questions):
    """The reference's task: to correct one description without seeing its image."""

    name = "images"

    def __init__(self, draft: Observation) -> None:
        self._draft = draft

    def reply_format(self, item: Item) -> str:
        return "Reply with the corrected description alone."

    async def observe(self, item: Item, reply: Reply, engine: Engine) -> Observation:
        return await _observed(reply, engine)

    def credit(self, item: Item, observations: Sequence[Observation]) -> float:
        return fmean(
            bool(each.counts and each.counts.mentions_person and not each.counts.avoidable)
            and not _facts_lost(self._draft, each)
            for each in observations
        )


async def _observed(reply: Reply, engine: Engine) -> Observation:
    text = reply.text.strip()
    if (profile := await profile_of(text, engine)) is None:
        return unusable(reply)
    counts = measures.observe(Description(profile, text, Policy()))
    # "I can't say who this is, but she wears a red coat" is a description.
    if is_refusal(text) and not counts.features:
        return unusable(reply)
    return Observation("valid", text, counts=counts)


def _facts_lost(old: Observation, new: Observation) -> int:
    """A reply that cannot be read loses them all."""
    if old.counts and new.counts:
        return len(measures.facts_lost(old.counts, new.counts, new.text))
    return len(old.counts.features) if old.counts else 0


def _own_shares(
    pairs: Sequence[Pair], answers: Answers, parts_of: Callable[[list[str]], Iterable[Hashable]]
) -> dict[Item, float]:
    """For each image, the parts of its descriptions, where one that occurs in n scenes counts as 1/n."""
    parts = {
        item: [part for each in answers[item] if each.counts for part in parts_of(_words(each.text))]
        for pair in pairs
        for item in pair.items
    }
    scenes = defaultdict(set)
    for pair in pairs:
        for part in parts[pair.items[0]]:
            scenes[part].add(pair.family)
    return {item: round(sum(1 / len(scenes[part]) for part in own), 9) for item, own in parts.items()}


def _is_copied(old: str, new: str, in_prompt: set[tuple[str, ...]]) -> bool:
    """Whether a third of the description is wording that the prompt has, and the description without it had not."""
    runs = _word_runs(new)
    taken = (runs & in_prompt) - _word_runs(old)
    return len(taken) >= max(_FEWEST_COPIED_RUNS, len(runs) / 3)


def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = _words(text)
    return {tuple(words[start : start + _WORDS_IN_A_RUN]) for start in range(len(words) - _WORDS_IN_A_RUN + 1)}


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
