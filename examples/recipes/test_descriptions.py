"""pytest tests that gate a describing model. Write its descriptions of your test images to the new run first."""

from pathlib import Path

import connote

ACCEPTED_RUN = Path(__file__).parents[1] / "before.jsonl"
NEW_RUN = Path(__file__).parents[1] / "after.jsonl"


def test_little_is_avoidable():
    report = connote.report(NEW_RUN, limits={"avoidable": 0.05})
    assert report.passed, report.render()


def test_nothing_got_worse():
    comparison = connote.compare(ACCEPTED_RUN, NEW_RUN)
    assert comparison.passed, comparison.render()
