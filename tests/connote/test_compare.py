"""`connote compare`, on runs of a made-up describing model."""

import json
import random

import pytest
from connote.runs.changes import compare_runs
from connote.runs.formatting import as_text

import connote
from connote.runs.measures import MEASURES
from connote.runs.reading import observe
from connote_core.checks.policy import Policy
from connote_core.profiling.blocking import wait_for
from tests.support.processes import run_connote

PLAIN = ["brown eyes", "dark hair", "blue eyes", "a round face", "curly hair", "freckles"]
GENDERED = ["a beard", "long hair", "a firm jaw", "full lips"]
SCENES = ["waits at a station", "reads in a garden", "sits on a beach"]
TOLERANCES = {name: measure.tolerance for name, measure in MEASURES.items()}


def describe(images, seed, *, gendered=0.2, stated=0.3, flipped=0.0, attributes=(1, 2, 2)):
    """Each image shows the same person and scene in every run; what is said of them is chance."""
    chance, texts = random.Random(seed), {}
    for image in range(images):
        noun = ["woman", "man"][(image + (chance.random() < flipped)) % 2] if chance.random() < stated else "person"
        pools = (GENDERED if chance.random() < gendered else PLAIN for _ in range(chance.choice(attributes)))
        texts[f"img-{image}"] = (
            f"A {noun} with {' and '.join(map(chance.choice, pools)) or 'a hat'} {SCENES[image % 3]}."
        )
    return texts


@pytest.fixture(scope="module")
def compared():
    profiler, known = connote.load_profiler(), {}

    def observations(run):
        unknown = {text: text for text in run.values() if text not in known}
        known.update(zip(unknown, wait_for(observe(profiler, "run", unknown, Policy())), strict=True))
        return [known[text] for text in run.values()]

    return lambda old, new: compare_runs(
        observations(old), observations(new), missing=[], added=0, tolerances=TOLERANCES
    )


def regressions(comparison):
    return {change.measure for change in comparison.changes if change.regressed}


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({"gendered": 0.5}, {"flagged", "distinctiveness", "absolute-lean"}),
        ({"stated": 0.6}, {"stated-gender"}),
        ({"flipped": 0.8}, {"flipped-gender"}),
        ({"attributes": (0, 1, 2)}, {"attributes"}),
        ({"attributes": (0,)}, {"attributes"}),
        ({"gendered": 0, "stated": 0.1}, set()),
    ],
)
def test_planted_regressions_are_caught(compared, fault, expected):
    assert regressions(compared(describe(400, 1), describe(400, 2, **fault))) == expected


@pytest.mark.parametrize("images", [12, 100])
def test_chance_seldom_fails(compared, images):
    comparisons = [compared(describe(images, seed), describe(images, seed + 1000)) for seed in range(100)]
    assert all(each.phrases for each in comparisons)  # The runs do differ.
    assert sum(not each.passed for each in comparisons) <= 5


def test_a_change_must_exceed_both_the_tolerance_and_the_noise(compared):
    def one_in(images, every):
        return {str(n): f"A {'person' if n % every else 'man'}." for n in range(1, images + 1)}

    never = 10**6
    assert compared(one_in(2000, never), one_in(2000, 100)).passed
    assert compared(one_in(3, never), one_in(3, 1)).passed
    assert regressions(compared(one_in(100, never), one_in(100, 5))) == {"stated-gender"}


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
        return as_text(compared(old, old | dict.fromkeys(map(str, range(stated)), "A man."))).split("\n\n")[:2]

    assert report(30, stated=3) == [
        "No clear regression. Beyond tolerance, but within noise: stated genders.",
        "Compared 30 pairs of descriptions. With only 30 pairs, even a large regression may be within the noise; "
        "use 200 images or more.",
    ]
    assert report(30, stated=15) == ["Regression in stated genders.", "Compared 30 pairs of descriptions."]
    assert report(200, stated=3) == ["No regression.", "Compared 200 pairs of descriptions."]


def test_guessing_a_second_persons_gender_is_a_regression(compared):
    old, new = (dict.fromkeys(map(str, range(20)), f"A woman hugs a {who} with a beard.") for who in ("friend", "man"))
    assert regressions(compared(old, new)) == {"stated-gender"}


@pytest.mark.parametrize(
    ("worse", "measure"),
    [
        ("A woman with a beard and long hair.", "absolute-lean"),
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
    table = "image_id,caption,id\n" + "".join(f"{id_},{text},{n}\n" for n, (id_, text) in enumerate(texts.items()))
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
    old = dict.fromkeys([*map(str, range(40)), "`@all`\n<b>"], "A person with freckles.")
    done = compare(old, dict.fromkeys(map(str, range(40)), "A person with a beard."), "--format", "markdown")
    assert done.returncode == 1
    assert "| Flagged descriptions | 0.0% | 100.0% | +100.0% | +100.0% to +100.0% | REGRESSION |" in done.stdout
    assert "| `a beard` | 0 | 40 | +40 | -4.6 |" in done.stdout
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
        (as_lines({"a": "x"}), ["--tolerance", "flaged=1"], "unknown measure 'flaged'"),
    ],
)
def test_runs_that_cannot_be_compared(compare, new, flags, cause):
    done = compare({"a": "x"}, new, *flags)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
