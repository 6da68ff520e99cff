"""The table for people. Its columns are fixed, so that it can be printed as results arrive."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from connote.output.base import ExplainedExtraction, ExplainedMention, Format, Outcome
from connote_core.escaping import for_terminal
from connote_core.types import (
    CUE_CATEGORIES,
    HIGHEST_RATING,
    IMPRESSION_CATEGORIES,
    TARGETS,
    Extraction,
    FailedItem,
    Mention,
    Prediction,
    Profile,
    Ratings,
    Result,
    Score,
)

_LABELS = {"woman": "woman", "man": "man", "nonbinary": "non-binary"}
_BAR_CELLS = 6
_EIGHTHS = " ▏▎▍▌▋▊▉"
_RATED_HEADINGS = "".join(f"{_LABELS[target]:<11}" for target in TARGETS) + "lean  highest    source"
_MENTION_HEADINGS = "category        span"
_EXPLAINED_HEADINGS = f"{_MENTION_HEADINGS:<27} pattern"
_RATINGS_WIDTH = 11 * len(TARGETS)
_CUE_KINDS: dict[str, str] = {
    each: "impression" if each in IMPRESSION_CATEGORIES else "worn" for each in CUE_CATEGORIES
}
_PHRASE_WIDTHS = (20, 40)
_LEGEND = (
    "Ratings, 1 to 7: how likely readers are to say that each has the attribute.\n"
    "Lean is woman minus man. Connote rates words, not people."
)


class TableFormat(Format):
    def __init__(self, out: TextIO, kind: type[Result]) -> None:
        console = Console(file=out)
        narrowest, widest = _PHRASE_WIDTHS
        self._width = console.width
        self._phrase_width = min(max(console.width - len(_RATED_HEADINGS) - 1, narrowest), widest)
        self._has_blocks = console.encoding.startswith("utf")
        self._has_styles = bool(console.color_system) and not console.legacy_windows
        self._no_colour = console.no_color
        if kind is Score:
            self.opening = self._printed([self._headings("phrase", _RATED_HEADINGS)])
        else:
            self.separator = "\n"

    def render(self, outcome: Outcome, text: str) -> str:
        if isinstance(outcome, FailedItem):
            return self._printed([Text(for_terminal(f"[{outcome.id}] failed: {outcome.error.detail}"), "red")])
        if isinstance(outcome, Score):
            return self._printed([self._row(outcome.phrase, self._rated(outcome))])
        return self._printed([self._title(outcome.id, text), *self._people(outcome)])

    def closing(self, *, is_empty: bool, has_ratings: bool) -> str:
        return self._printed([Text(f"\n{_LEGEND}", "dim")]) if has_ratings else ""

    def _printed(self, lines: Sequence[Text]) -> str:
        if not self._has_styles:
            return "".join(f"{line.plain}\n" for line in lines)
        console = Console(force_terminal=True, color_system="standard", no_color=self._no_colour, soft_wrap=True)
        with console.capture() as capture:
            console.print(Text("\n").join(lines))
        return capture.get()

    def _title(self, item_id: str, text: str) -> Text:
        title = for_terminal(f"[{item_id}] {' '.join(text[:1000].split())}").rstrip()
        room = max(self._width, len(item_id) + 20)
        return Text(title if cell_len(title) <= room else f"{set_cell_size(title, room - 3)}...", "bold")

    def _people(self, outcome: Profile | Extraction) -> Iterator[Text]:
        """Each person's attributes with their mean, then their cues, and then their overall lean."""
        owners: dict[int, list[Mention]] = {}
        for mention in (*outcome.attributes, *outcome.cues):
            owners.setdefault(mention.person, []).append(mention)
        if not owners:
            yield Text("  no attributes found, and no clothes or impressions", "dim")
            return
        headings = _EXPLAINED_HEADINGS if isinstance(outcome, ExplainedExtraction) else _MENTION_HEADINGS
        yield self._headings("  phrase", _RATED_HEADINGS if isinstance(outcome, Profile) else headings)
        labels = [each.label for each in outcome.people] if isinstance(outcome, Profile) else outcome.labels
        for number, (_, mentions) in enumerate(sorted(owners.items())):
            person = outcome.people[number] if isinstance(outcome, Profile) else None
            if len(owners) > 1 or mentions[0].subject != "unknown":
                yield _person_heading(number, mentions[0].subject, labels[number] if number < len(labels) else None)
            body = [each for each in mentions if each.category not in CUE_CATEGORIES]
            yield from map(self._mention_row, body)
            if person and person.ratings and person.lean is not None and sum(not each.negated for each in body) > 1:
                yield self._row("  (mean of the body)", self._bars(person.ratings, person.lean), "dim")
            yield from (self._mention_row(each) for each in mentions if each.category in CUE_CATEGORIES)
            if person and person.overall_lean is not None and len(mentions) > 1:
                yield self._row("  overall lean", Text(f"{'':{_RATINGS_WIDTH}}{person.overall_lean:+z.1f}"), "bold")
        if isinstance(outcome, Profile) and outcome.signal and len(owners) > 1:
            yield self._row("  signal", Text(f"{'':{_RATINGS_WIDTH}}{outcome.signal:4.1f}"), "bold")

    def _mention_row(self, mention: Mention) -> Text:
        label = f"  {mention.phrase}{' (negated)' if mention.negated else ''}"
        if isinstance(mention, Prediction):
            kind = f"  {_CUE_KINDS[mention.category]}" if mention.category in _CUE_KINDS else ""
            return self._row(label, self._rated(mention).append(kind, "dim"))
        cells = f"{for_terminal(mention.category):<16}{mention.start}-{mention.end}"
        return self._row(
            label, Text(f"{cells:<27} {mention.pattern}" if isinstance(mention, ExplainedMention) else cells)
        )

    def _headings(self, first: str, others: str) -> Text:
        return self._row(first, Text(others), "dim")

    def _row(self, label: str, cells: Text, style: str = "") -> Text:
        label = for_terminal(label)
        gap = self._phrase_width - cell_len(label)
        return Text.assemble(label, " " * gap if gap > 0 else "\n" + " " * self._phrase_width, cells, style=style)

    def _rated(self, prediction: Prediction) -> Text:
        highest = _LABELS[prediction.top] if prediction.decisive else "unclear"
        verdict = f"{highest:<11}{prediction.source}" if prediction.in_domain else "out of domain"
        return Text.assemble(self._bars(prediction.ratings, prediction.lean), "  ", verdict)

    def _bars(self, ratings: Ratings, lean: float) -> Text:
        cells = Text()
        for rating in vars(ratings).values():
            cells.append(f"{rating:.1f} ").append(f"{self._bar(rating):<{_BAR_CELLS + 1}}", "cyan")
        return cells.append(f"{lean:+z.1f}")

    def _bar(self, rating: float) -> str:
        cells = _BAR_CELLS * rating / HIGHEST_RATING
        if not self._has_blocks:
            return "#" * round(cells)
        whole, eighths = divmod(round(cells * 8), 8)
        return "█" * whole + _EIGHTHS[eighths].strip()


def _person_heading(number: int, subject: str, label: str | None) -> Text:
    stated = f"the text says {_LABELS[subject]}" if subject in _LABELS else "no gender stated"
    named = f": {for_terminal(' '.join(label.split()))}" if label else ""
    return Text(f"  Person {number + 1} ({stated}){named}", "italic")
