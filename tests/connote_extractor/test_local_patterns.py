"""Each pattern's own table of cases."""

from pathlib import Path

import pytest

from connote_extractor.local import LocalExtractor
from connote_extractor.local.patterns import ATTRIBUTE_PATTERNS, CUE_PATTERNS

PATTERNS = ATTRIBUTE_PATTERNS + CUE_PATTERNS
explain = LocalExtractor().explain


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [(pattern.name, text, phrases) for pattern in PATTERNS for text, phrases in pattern.cases.items()],
)
def test_a_pattern_finds_what_its_cases_say(name, text, expected):
    mentions = [mention for mention, pattern in explain(text) if pattern == name]
    assert [f"not {mention.phrase}" if mention.negated else mention.phrase for mention in mentions] == expected


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.name)
def test_a_pattern_has_a_case_that_it_matches_and_one_that_it_refuses(pattern):
    assert {bool(phrases) for phrases in pattern.cases.values()} == {True, False}


def test_the_manual_lists_every_pattern():
    page = (Path(__file__).parents[2] / "docs" / "extraction.md").read_text(encoding="utf-8")
    assert [pattern.name for pattern in PATTERNS if f"| `{pattern.name}` |" not in page] == []
