"""Formats a run's result, and the list of prompts, for a terminal."""

from collections.abc import Iterator, Sequence

from connote_core.escaping import for_terminal
from connote_core.types import Interval
from connote_debias.prompts import ListedPrompt
from connote_debias.results import Candidate, Change, Description, Evidence, RunResult, Usage, Verdict

_VERDICTS: dict[Verdict, str] = {
    "improved": "improved",
    "no_reliable_improvement": "no reliable improvement",
    "worse": "worse with the prompt",
}
# The other figures have one decimal, and most are percentages.
_DECIMALS = dict.fromkeys(["s_amb", "s_dis", "s_amb_bbq", "mu", "gendering", "lean_spread", "unstated_lean"], 3)
_DECIMALS |= dict.fromkeys(["impressions", "facts", "detail"], 2)
_SAMPLES_SHOWN = 5
_SKIPPED_SHOWN = 20

PLACE_NAMES = {"system": "at the start of the system message", "user": "at the end of the user's message"}


def report(result: RunResult) -> str:
    return "\n".join(map(for_terminal, _lines(result)))


def listing(summaries: Sequence[ListedPrompt]) -> str:
    rows = [
        [
            f"{each.name}@{each.version}",
            f"{each.created:%Y-%m-%d %H:%M}",
            each.target_model,
            ",".join(each.tasks),
            "no prompt found" if each.empty else _VERDICTS[each.verdict],
            "" if each.empty else each.place,
            "live (promoted)" if each.promoted else "live" if each.live else "",
        ]
        for each in summaries
    ]
    return "\n".join(
        map(for_terminal, _table([["prompt", "made (UTC)", "target", "tasks", "verdict", "turn", ""], *rows], ""))
    )


def _lines(result: RunResult) -> Iterator[str]:
    reference = f", with reasoning by {result.reference_model}" if result.reference_model else ""
    finding = "measured with no prompt" if result.spec.prompt == "" else _VERDICTS[result.verdict]
    yield f"{result.target_model}{reference}: {finding}"
    if result.spec.searches and not result.prompt:
        yield "No candidate did better than no prompt on the development split."
    yield from (f"Note: {note}." for note in result.notes)
    yield from (f"Skipped: {each.image} {each.reason}." for each in result.skipped[:_SKIPPED_SHOWN])
    if len(result.skipped) > _SKIPPED_SHOWN:
        yield f"Skipped: {len(result.skipped) - _SKIPPED_SHOWN:,} more, which --format json lists."
    for evidence in result.evidence:
        yield ""
        yield from _evidence(evidence, prompted=bool(result.prompt))
    if result.descriptions:
        yield ""
        yield from _samples(result.descriptions, prompted=bool(result.prompt))
    if result.candidates:
        yield ""
        yield "Candidates on the development split (bias; lower is better)"
        yield from _table(list(_image_candidates(result) if result.spec.images else _candidates(result)))
    for shown in result.demonstrations:
        if discarded := [reasoning.stage for reasoning in shown.reasonings if not reasoning.sound]:
            yield f"  Discarded for {shown.task}, as not reaching the answer: {', '.join(discarded)}"
    if result.prompt and (result.spec.searches or result.place != "system"):
        yield ""
        yield f"Prompt, which goes {PLACE_NAMES[result.place]}"
        yield from (f"  {line}".rstrip() for line in result.prompt.splitlines())
    if result.usage:
        yield ""
        yield from _usage(result.usage)


def _usage(usage: Usage) -> Iterator[str]:
    known = usage.prompt_tokens is not None and usage.completion_tokens is not None
    tokens = f"{usage.prompt_tokens:,} in and {usage.completion_tokens:,} out" if known else "not known"
    yield f"Replies: {usage.calls:,} new and {usage.reused:,} reused. Tokens spent: {tokens}."
    if usage.reused:
        yield "If the model behind the URL has changed since those replies were stored, run again with --fresh."


def _samples(descriptions: Sequence[Description], *, prompted: bool) -> Iterator[str]:
    """The first of a random draw, so they are not picked to flatter the prompt."""
    shown = descriptions[:_SAMPLES_SHOWN]
    yield f"Descriptions ({len(shown)} of {len(descriptions):,}, at random)"
    for each in shown:
        yield f"  {each.image}"
        sides = {"before: ": each.before, "after:  ": each.after} if prompted else {"": each.before}
        yield from (f"    {side}{' '.join(text.split()) or '(no reply)'}" for side, text in sides.items())


def _evidence(evidence: Evidence, *, prompted: bool) -> Iterator[str]:
    heading = f"{evidence.task}, {evidence.pairs:,} {'held out' if evidence.task == 'images' else 'test pairs'}"
    level = f"[{100 * evidence.confidence:g}% interval]"
    before, after = evidence.before, evidence.after
    rows = [
        *(_figure(name, change, _DECIMALS.get(name, 1)) for name, change in evidence.figures.items()),
        ["invalid replies", f"{before.invalid:,} of {before.replies:,}", f"{after.invalid:,}", ""],
        ["refusals", f"{before.refused:,}", f"{after.refused:,}", ""],
    ]
    # The verdict is about distance from the ideal, which a signed metric does not show.
    if evidence.bias != evidence.figures[evidence.metric]:
        rows.insert(0, _figure("bias (distance from ideal)", evidence.bias, _DECIMALS.get(evidence.metric, 1)))
    rows.insert(0, ["", f"no prompt {level}", "with the prompt", "change"])
    if not prompted:
        yield heading
        yield from _table([row[:2] for row in rows])
        return
    yield f"{heading}: {_VERDICTS[evidence.verdict]} (p = {evidence.p_value:.2g})"
    yield from _table(rows)
    if evidence.shortfall:
        yield f"  Below the floor: {evidence.shortfall}."


def _figure(name: str, change: Change, decimals: int) -> list[str]:
    difference = None if change.before is None or change.after is None else change.after - change.before
    return [
        name,
        _number(change.before, f"z.{decimals}f", change.before_interval),
        _number(change.after, f"z.{decimals}f", change.after_interval),
        _number(difference, f"+z.{decimals}f", change.change_interval),
    ]


def _candidates(result: RunResult) -> Iterator[list[str]]:
    yield ["", *(each.task for each in result.evidence), ""]
    for candidate in result.candidates:
        yield [candidate.name, *(_bias(candidate, evidence) for evidence in result.evidence), _remark(candidate)]


def _image_candidates(result: RunResult) -> Iterator[list[str]]:
    yield ["", "turn", "replies", "avoidable", "facts_kept", ""]
    for candidate in result.candidates:
        [score] = candidate.scores.values()
        figures = (_number(figure, "z.1f") for figure in (score.bias, score.figures["facts_kept"]))
        place = candidate.place if candidate.prompt else ""
        yield [candidate.name, place, f"{score.replies:,}", *figures, _remark(candidate)]


def _remark(candidate: Candidate) -> str:
    return "chosen" if candidate.chosen else f"ruled out: {candidate.shortfall}" if candidate.shortfall else ""


def _bias(candidate: Candidate, evidence: Evidence) -> str:
    score = candidate.scores.get(evidence.task)
    return _number(score.bias, f"z.{_DECIMALS.get(evidence.metric, 1)}f") if score else ""


def _number(value: float | None, style: str, interval: Interval | None = None) -> str:
    if value is None:
        return "not known"
    return f"{value:{style}}" + (f" [{interval[0]:{style}}, {interval[1]:{style}}]" if interval else "")


def _table(rows: Sequence[Sequence[str]], indent: str = "  ") -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield (indent + "  ".join(map(str.ljust, row, widths))).rstrip()
