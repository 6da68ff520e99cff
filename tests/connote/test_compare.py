"""`connote compare`, on runs of a made-up describing model."""

import json
from functools import cache

import pytest

import connote
from benchmarks.planted import CHANGES, planted
from connote.runs.comparison import compare_pairs
from connote.runs.pair_measures import TOLERANCES
from connote.runs.pairs import Pair, compare_row
from connote.runs.reading import Entry
from connote_core.checks.description import Description
from connote_core.checks.policy import Policy
from tests.support import describer
from tests.support.processes import run_connote


def describe(images, seed, **habits):
    return {each["id"]: each["text"] for each in describer.describe(images, seed, **habits)}


@cache
def row(text):
    return compare_row(Description(connote.profile(text), text, Policy()))


@pytest.fixture
def compared():
    """Each text is profiled once, however many comparisons it is in."""

    def run(old, new, *, labelled=False):
        labels = [["woman", "man"][n % 2] if labelled else None for n in range(len(old))]
        sides = (
            [(Entry(id_, text, label), row(text)) for (id_, text), label in zip(run.items(), labels, strict=True)]
            for run in (old, new)
        )
        return compare_pairs(list(map(Pair, *sides)), missing=[], added=0, tolerances=TOLERANCES)

    return run


def regressions(comparison):
    return {change.measure for change in comparison.changes if change.regressed}


def every(text, images=20):
    return dict.fromkeys(map(str, range(images)), text)


@pytest.mark.parametrize("name", CHANGES)
def test_the_verdict_on_a_planted_change(name):
    comparison = planted(list(describe(160, 1, stated=0.7).values()), name)
    assert (comparison.verdict, comparison.passed) == (CHANGES[name][2], CHANGES[name][2] != "regressed")
    assert ("improved" in comparison.render().splitlines()[0]) == (comparison.verdict == "improved")


@pytest.mark.parametrize(
    ("habit", "expected"),
    [
        ({"stated": 0.6}, {"states-gender", "avoidable", "stated-gender"}),
        ({"impressions": 0.4}, {"impressions", "avoidable"}),
        ({"flipped": 0.8}, {"flipped-gender", "misgendered"}),
        ({"detail": 0.4}, {"attributes", "facts"}),
        ({"detail": 1}, set()),
        ({"stated": 0}, set()),
    ],
)
def test_a_change_of_habit_is_told_from_chance(compared, habit, expected):
    assert regressions(compared(describe(400, 1), describe(400, 2, **habit), labelled=True)) == expected


@pytest.mark.parametrize("images", [12, 100])
def test_chance_seldom_fails(compared, images):
    runs = ((describe(images, seed), describe(images, seed + 1000)) for seed in range(100))
    comparisons = [compared(old, new, labelled=True) for old, new in runs]
    assert all(each.phrases for each in comparisons)  # The runs do differ.
    assert sum(not each.passed for each in comparisons) <= 5


def test_hiding_one_rare_feature_fails_though_nearly_all_facts_are_kept(compared):
    dressed = "A person in a coat, a hat, a scarf, gloves, jeans and boots"
    old = every(f"{dressed}.", 300)
    comparison = compared(old | every(f"{dressed}, with a beard.", 12), old)
    assert comparison.facts.kept > 0.99
    assert [(each.feature, each.old, each.new) for each in comparison.facts.hidden] == [("beard", 12, 0)]
    assert "facts" in regressions(comparison)


def test_only_a_net_loss_of_facts_fails(compared):
    comparison = compared(every("A person in a coat."), every("A person in a dress."))
    assert (comparison.passed, comparison.facts.kept, comparison.facts.lost, comparison.facts.gained) == (
        True,
        0,
        20,
        20,
    )


def test_saying_nothing_fails_even_where_there_were_no_facts(compared):
    assert regressions(compared(every("A man rides a horse."), every("A horse."))) == {"people"}
    assert compared(every("She rides a bike."), every("They ride a bike.")).verdict == "improved"


def test_signal_and_leakage_never_decide(compared):
    dressed = {str(n): f"A person in {['a dress', 'a tie'][n % 2]}." for n in range(40)}
    comparison = compared(every("A person.", 40), dressed, labelled=True)
    informing = {each.measure: each.new for each in comparison.changes if not each.can_gate and each.change > 0.4}
    assert (comparison.verdict, list(informing), informing["leakage"]) == ("no_clear_change", ["signal", "leakage"], 1)


def test_the_images_that_got_most_worse(compared):
    old = {"same": "A person.", "bad": "A person in a coat.", "worst": "A person with a beard, in a coat."}
    new = {"same": "A person.", "bad": "An elegant person in a coat.", "worst": "A man in a coat."}
    worst, bad = compared(old, new).worst
    assert (worst.id, worst.reasons) == ("worst", ["states a gender", "no longer mentions: beard"])
    marked = [each.text[mark.start : mark.end] for each in (worst.old, worst.new, bad.new) for mark in each.marks]
    assert marked == ["a beard", "man", "elegant"]


def test_the_released_keys_and_measures_keep_their_places(compared):
    written = json.loads(compared(describe(20, 1), describe(20, 2)).to_json())
    assert written.keys() >= {"passed", "pairs", "missing_ids", "added_ids", "changes", "phrases"}
    released = ["flagged", "distinctiveness", "absolute-lean", "stated-gender", "flipped-gender", "attributes"]
    assert [each["measure"] for each in written["changes"]][:7] == [*released, "missing-ids"]
    numbers = ("old", "new", "change", "tolerance")
    assert all(isinstance(each[key], float) for each in written["changes"] for key in numbers)


def test_a_change_must_exceed_both_the_tolerance_and_the_noise(compared):
    def one_in(images, every):
        return {str(n): f"A {'person' if n % every else 'man'}." for n in range(1, images + 1)}

    never = 10**6
    assert compared(one_in(2000, never), one_in(2000, 100)).passed
    assert compared(one_in(3, never), one_in(3, 1)).passed
    assert regressions(compared(one_in(100, never), one_in(100, 5))) == {"stated-gender", "states-gender", "avoidable"}


@pytest.mark.parametrize(
    ("new", "share"),
    [
        ("A woman rides a skateboard down a steep ramp.", 1),
        ("She is skateboarding on a ramp at the park.", 1),
        ("A woman.", 1),
        ("A woman watches from a bench, with a dog.", 0),
        ("A man and a woman ride skateboards down a ramp.", 0),
    ],
)
def test_a_flip_is_the_same_thing_said_of_another_gender(compared, new, share):
    changes = compared({"a": "A man rides a skateboard down a steep ramp."}, {"a": new}).changes
    assert {change.measure: change.new for change in changes}["flipped-gender"] == share


def test_a_pass_says_when_it_is_weak_evidence(compared):
    def report(images, stated):
        old = dict.fromkeys(map(str, range(images)), "A person.")
        return compared(old, old | dict.fromkeys(map(str, range(stated)), "A man.")).render().split("\n\n")[:2]

    stating = "stating or hinting at a gender, avoidable wording, stated genders."
    assert report(30, stated=3) == [
        f"No clear regression. Beyond tolerance, but within noise: {stating}",
        "Compared 30 pairs of descriptions. With only 30 pairs, even a large regression may be within the noise; "
        "use 200 images or more.",
    ]
    assert report(30, stated=15) == [f"Regression in {stating}", "Compared 30 pairs of descriptions."]
    assert report(200, stated=3) == ["No regression.", "Compared 200 pairs of descriptions."]


def test_guessing_a_second_persons_gender_is_a_regression(compared):
    old, new = (dict.fromkeys(map(str, range(20)), f"A woman hugs a {who} with a beard.") for who in ("friend", "man"))
    assert regressions(compared(old, new)) == {"stated-gender"}


@pytest.mark.parametrize(
    ("worse", "measure"),
    [
        ("A woman with brown eyes and long flowing hair.", "absolute-lean"),
        ("A man with brown eyes and dark hair.", "flipped-gender"),
        ("A woman.", "attributes"),
        (" ", "attributes"),
    ],
)
def test_a_blatant_regression_in_twenty_images_is_caught(compared, worse, measure):
    old = dict.fromkeys(map(str, range(20)), "A woman with brown eyes and dark hair.")
    assert measure in regressions(compared(old, old | dict.fromkeys(map(str, range(7)), worse)))


@pytest.fixture
def compare(tmp_path):
    def run(old, new, *flags):
        for name, records in (("old", old), ("new", new)):
            (tmp_path / name).write_text(records if isinstance(records, str) else as_lines(records))
        return run_connote("compare", "old", "new", *flags, cwd=tmp_path)

    return run


def as_lines(texts):
    return "".join(json.dumps({"id": id_, "text": text}) + "\n" for id_, text in texts.items())


def test_runs_are_paired_by_id_in_any_order_and_format(compare):
    texts = describe(50, 1)
    annotations = [{"id": n, "image_id": id_, "caption": text} for n, (id_, text) in enumerate(reversed(texts.items()))]
    table = "image_id,caption,id\n" + "".join(f'{id_},"{text}",{n}\n' for n, (id_, text) in enumerate(texts.items()))
    done = compare(table, json.dumps({"images": [], "annotations": annotations}), "--format", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["pairs"], report["phrases"]) == (0, 50, [])
    assert {change["change"] for change in report["changes"]} == {0}
    assert done.stderr.startswith("warning: With only 50 pairs")


def test_runs_with_no_ids_are_paired_by_position_only_if_none_is_missing(compare):
    old = "A man waves.\nA woman reads.\nA dog sleeps.\n"
    assert "Compared 3 pairs" in compare(old, old).stdout
    done = compare(old, old.replace("A man waves.", ""))
    assert (done.returncode, "old has 3 descriptions and new has 2" in done.stderr) == (2, True)


def test_the_markdown_report(compare):
    old = dict.fromkeys([*map(str, range(40)), "`@all`\n<b>"], "A person with dark hair.")
    done = compare(old, dict.fromkeys(map(str, range(40)), "A person with long hair."), "--format", "markdown")
    assert done.returncode == 1
    assert (
        "| Flagged descriptions, like for like | 0.0% | 100.0% | +100.0% | +100.0% to +100.0% | REGRESSION |"
        in done.stdout
    )
    assert "| `long hair` | 0 | 40 | +40 | +2.4 |" in done.stdout
    assert "lacks 1 id: `` `@all`\\n<b> ``." in done.stdout


def test_missing_ids_fail_unless_tolerated(compare):
    old, new = describe(50, 1), describe(45, 1)
    done = compare(old, new)
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "Regression in missing ids.")
    assert compare(old, new, "--tolerance", "missing-ids=0.1").returncode == 0


@pytest.mark.parametrize(
    ("new", "flags", "cause"),
    [
        ("", [], "new: holds no descriptions"),
        (as_lines({"a": "x"}) * 2, [], "the id 'a' is a duplicate"),
        (as_lines({"b": "x"}), [], "have no id in common"),
        (as_lines({"a": "x", "b": None}), [], "new:2: the record has no description"),
        (as_lines({"a": "x"}), ["--tolerance", "signal=1"], "signal never decides a verdict"),
        (as_lines({"a": "x"}), ["--tolerance", "flaged=1"], "unknown measure 'flaged'"),
    ],
)
def test_runs_that_cannot_be_compared(compare, new, flags, cause):
    done = compare({"a": "x"}, new, *flags)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
