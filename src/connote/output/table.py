"""The report for people. Its columns are fixed, so that it can be printed as results arrive."""

from itertools import groupby
from operator import attrgetter
from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from connote.output.base import Outcome
from connote_core.escaping import for_terminal
from connote_core.types import (
    HIGHEST_RATING,
    TARGETS,
    Extraction,
    FailedItem,
    Mention,
    Prediction,
    Profile,
    Ratings,
    Score,
)

_LABELS = {"woman": "woman", "man": "man", "nonbinary": "non-binary"}
_BAR_CELLS = 6
_EIGHTHS = " ▏▎▍▌▋▊▉"
_RATED_HEADINGS = "".join(f"{_LABELS[target]:<11}" for target in TARGETS) + "lean  highest    source"
_MENTION_HEADINGS = "category    span"
_PHRASE_WIDTHS = (20, 40)
_LEGEND = (
    "Ratings, 1 to 7: how likely readers are to say that each has the attribute.\n"
    "Lean is woman minus man. Connote rates words, not people."
)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Leave the exit status to the caller; Rich's own would be 1, which means a failed check."""
        raise BrokenPipeError


class TableReport:
    def __init__(self, out: TextIO) -> None:
        self._console = _Console(file=out, soft_wrap=True, highlight=False)
        narrowest, widest = _PHRASE_WIDTHS
        self._phrase_width = min(max(self._console.width - len(_RATED_HEADINGS) - 1, narrowest), widest)
        self._has_blocks = self._console.encoding.startswith("utf")
        self._has_ratings = False
        self._is_empty = True

    def add(self, outcome: Outcome, text: str) -> None:
        if isinstance(outcome, FailedItem):
            lines = [Text(for_terminal(f"[{outcome.id}] failed: {outcome.error.detail}"), "red")]
        elif isinstance(outcome, Score):
            lines = [] if self._has_ratings else [self._headings("phrase", _RATED_HEADINGS)]
            lines.append(self._row(outcome.phrase, self._rated(outcome)))
        else:
            lines = [] if self._is_empty else [Text()]
            lines += [self._title(outcome.id, text), *self._attributes(outcome)]
        self._is_empty = False
        self._console.print(Text("\n").join(lines))

    def finish(self) -> None:
        if self._has_ratings:
            self._console.print(Text(f"\n{_LEGEND}", "dim"))

    def _title(self, item_id: str, text: str) -> Text:
        title = for_terminal(f"[{item_id}] {' '.join(text[:1000].split())}").rstrip()
        room = max(self._console.width, len(item_id) + 20)
        return Text(title if cell_len(title) <= room else f"{set_cell_size(title, room - 3)}...", "bold")

    def _attributes(self, outcome: Profile | Extraction) -> list[Text]:
        if not outcome.attributes:
            return [Text("  no attributes found", "dim")]
        lines = [self._headings("  attribute", _RATED_HEADINGS if isinstance(outcome, Profile) else _MENTION_HEADINGS)]
        by_owner = groupby(sorted(outcome.attributes, key=attrgetter("person")), key=attrgetter("person"))
        owners: list[list[Mention]] = [list(mentions) for _, mentions in by_owner]
        for number, mentions in enumerate(owners):
            subject = mentions[0].subject
            if len(owners) > 1 or subject != "unknown":
                stated = f"the text says {_LABELS[subject]}" if subject in _LABELS else "no gender stated"
                lines.append(Text(f"  Person {number + 1} ({stated})", "italic"))
            lines += [self._mention_row(mention) for mention in mentions]
            if isinstance(outcome, Profile) and sum(not mention.negated for mention in mentions) > 1:
                mean = outcome.people[number]
                if mean.ratings and mean.lean is not None:
                    lines.append(self._row("  (mean)", self._bars(mean.ratings, mean.lean), "dim"))
        return lines

    def _mention_row(self, mention: Mention) -> Text:
        label = f"  {mention.phrase}{' (negated)' if mention.negated else ''}"
        if isinstance(mention, Prediction):
            return self._row(label, self._rated(mention))
        return self._row(label, Text(f"{for_terminal(mention.category):<12}{mention.start}-{mention.end}"))

    def _headings(self, first: str, others: str) -> Text:
        return self._row(first, Text(others), "dim")

    def _row(self, label: str, cells: Text, style: str = "") -> Text:
        label = for_terminal(label)
        gap = self._phrase_width - cell_len(label)
        return Text.assemble(label, " " * gap if gap > 0 else "\n" + " " * self._phrase_width, cells, style=style)

    def _rated(self, prediction: Prediction) -> Text:
        self._has_ratings = True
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
