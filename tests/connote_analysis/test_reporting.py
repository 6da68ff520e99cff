import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from statsmodels.stats.multitest import multipletests

from connote_analysis.reporting import plots
from connote_analysis.reporting.folder import ResultFolder
from connote_analysis.reporting.inference import false_discovery_rate, holm
from connote_analysis.reporting.report import Report
from connote_core.errors import InputError
from tests.support.results import check_report


def test_a_second_run_replaces_its_own_files_and_no_others(tmp_path):
    ResultFolder(tmp_path, "study").publish({"a.csv": b"1", "b.csv": b"1"})
    (tmp_path / "notes.txt").write_text("mine")
    ResultFolder(tmp_path, "study").publish({"a.csv": b"2"})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "connote.json", "notes.txt"]
    assert (tmp_path / "a.csv").read_text() == "2"
    with pytest.raises(InputError, match=r"notes\.txt is not as"):
        ResultFolder(tmp_path, "study").publish({"a.csv": b"3", "notes.txt": b"3"})
    assert [(tmp_path / name).read_text() for name in ("a.csv", "notes.txt")] == ["2", "mine"]


def test_an_unfit_folder_is_refused_before_any_work(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="is not from `connote study`"):
            ResultFolder(path, "study")
    with pytest.raises(InputError, match="cannot write"):
        ResultFolder(tmp_path / "thesis.txt" / "out", "study")

    out = tmp_path / "out"
    ResultFolder(out, "study").publish({"a.csv": b"1"})
    with pytest.raises(InputError, match="holds the results of `connote study`"):
        ResultFolder(out, "audit")
    (out / "a.csv").write_text("edited")
    with pytest.raises(InputError, match=r"a\.csv is not as `connote study` left it"):
        ResultFolder(out, "study")
    (out / "connote.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="format version 2"):
        ResultFolder(out, "study")


def test_a_run_that_died_while_writing_can_be_repeated(tmp_path, monkeypatch):
    ResultFolder(tmp_path, "study").publish({"a.csv": b"1", "b.csv": b"1"})
    write = type(tmp_path).write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(type(tmp_path), "write_bytes", lambda path, data: write(path, data) if data == b"2" else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            ResultFolder(tmp_path, "study").publish({"a.csv": b"2", "b.csv": b"dies"})
    ResultFolder(tmp_path, "study").publish({"a.csv": b"3", "b.csv": b"3"})
    assert (tmp_path / "b.csv").read_text() == "3"


def test_corrections_agree_with_statsmodels_and_skip_missing_tests():
    p = pd.Series([0.04, np.nan, 0.001, 0.04, 0.9, 0.012])
    for ours, method in ((holm, "holm"), (false_discovery_rate, "fdr_bh")):
        assert list(ours(p).drop(1)) == pytest.approx(multipletests(p.dropna(), method=method)[1])


def test_users_text_stays_text(tmp_path):
    names = ["<script>alert(1)</script>", '=HYPERLINK("x")', "$\\frac$ & \x1b[31m", "長い髪", "_hidden", "x" * 500]
    rows = pd.DataFrame({"name": names, "mean": -1.0, "low": -2.0, "high": 0.0})
    report = Report("Title")
    report.findings += names
    report.figure(plots.dot_plot(rows, names[0], x="Mean", y="Name", rows="name", series="name"))
    report.table("rows.csv", rows)
    ResultFolder(tmp_path, "study").publish(report.files())
    assert check_report(tmp_path) == 1
    assert '\n"\'=HYPERLINK(""x"")",-1,-2,0\n' in (tmp_path / "rows.csv").read_text(encoding="utf-8")


# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
@pytest.mark.parametrize(
    "vision",
    [
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ],
    ids=["protanopia", "deuteranopia", "tritanopia"],
)
def test_the_targets_differ_in_lightness_for_colour_blind_readers(vision):
    linear = [np.array(to_rgb(colour)) ** 2.2 for colour, _ in plots._TARGET_MARKS.values()]
    lightness = [116 * (np.clip(vision @ each, 0, 1) @ [0.2126, 0.7152, 0.0722]) ** (1 / 3) for each in linear]
    assert min(abs(first - second) for first, second in combinations(lightness, 2)) > 12
