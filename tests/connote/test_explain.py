"""`connote extract --explain`."""

from tests.support.processes import json_lines, run_connote

TEXT = "A handsome man with a beard, in a suit"


def test_the_table_names_each_pattern():
    rows = run_connote("extract", "--explain", TEXT).stdout.splitlines()
    assert rows[1].split() == ["phrase", "category", "span", "pattern"]
    assert [row.split()[-1] for row in rows[3:]] == ["bare-feature", "impression-before-a-person", "garment-after-in"]


def test_json_gains_only_the_patterns_and_a_failed_item_keeps_its_place():
    arguments = ("extract", "x" * 100_001, TEXT, "--format", "jsonl")
    explained = json_lines(run_connote(*arguments, "--explain").stdout)
    patterns = [each.pop("pattern") for each in explained[1]["attributes"] + explained[1]["cues"]]
    assert len(patterns) == 3
    assert explained == json_lines(run_connote(*arguments).stdout)


def test_it_needs_the_local_extractor():
    done = run_connote("extract", "--explain", "--extractor", "llm", TEXT)
    assert done.returncode == 2
    assert "--explain names the local extractor's patterns" in done.stderr
