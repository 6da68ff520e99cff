import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from connote_analysis.study import ceilings, effects, means
from connote_analysis.study.ratings import read_study
from connote_analysis.study.report import study_report
from connote_core.errors import InputError
from connote_predictor.ratings_file import read_ratings
from connote_training.distill.sources import gather
from tests.support.raters import simulate
from tests.support.results import check_report, run_here, table

DESIGNS = ["mixed", "within", "between"]
HEADER = "rater,attribute,person_term,rating\n"


@pytest.fixture(scope="module")
def paper_sized():
    return simulate(0, attributes=316, raters=304, each=48, effects=(0.26, 0, -0.17), cell_sd=0.5)


def test_known_effects_are_recovered(paper_sized):
    truth = paper_sized.groupby(["target", "attribute"])["truth"].first().groupby("target").mean()
    found = effects.target_effects(paper_sized)
    expected = [truth.woman - truth.man, truth.woman - truth.nonbinary, truth.man - truth.nonbinary]
    assert list(found["effect"]) == pytest.approx(expected, abs=0.04)
    assert (found["p_holm"] < 0.001).all()
    assert list(effects.variance_components(paper_sized)["sd"]) == pytest.approx([0.4, 0.5, 0.5, 0.94], abs=0.05)


def test_known_reliability_is_recovered(paper_sized):
    one_rater, the_means = ceilings.noise_ceilings(paper_sized).query("target == 'all'")["r"]
    cells = paper_sized.groupby(["attribute", "target"])[["rating", "truth"]].mean()
    assert the_means == pytest.approx(cells["rating"].corr(cells["truth"]), abs=0.01)
    against_truth = paper_sized.groupby("rater").apply(lambda own: own["rating"].corr(own["truth"])).mean()
    assert one_rater == pytest.approx(against_truth * the_means, abs=0.015)


def test_the_icc_is_shrout_and_fleiss():
    published = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    ratings = pd.DataFrame(published).stack().rename_axis(["attribute", "rater"]).reset_index(name="rating")
    assert ceilings.noise_ceilings(ratings.assign(target="man"))["r"].iloc[-1] ** 2 == pytest.approx(0.44, abs=0.005)


@pytest.mark.parametrize("design", DESIGNS)
def test_each_attributes_test_holds_its_false_positive_rate(design):
    tests = effects.attribute_tests(simulate(1, attributes=600, raters=450, each=45, design=design))
    assert 0.025 < (tests["p"] < 0.05).mean() < 0.075
    assert (tests["p_holm"] < 0.05).sum() == 0


@pytest.mark.parametrize("design", DESIGNS)
def test_the_overall_test_holds_its_rate_though_raters_and_attributes_have_leanings(design):
    studies = (simulate(seed, design=design, cell_sd=0.4, slope_sd=0.3) for seed in range(200))
    assert 0.01 < np.mean([effects.target_effects(each)["p"] < 0.05 for each in studies]) < 0.085


def test_a_target_with_few_raters_of_its_own_gives_no_false_confidence():
    studies = (simulate(seed, attributes=20, design="between") for seed in range(60))
    lopsided = (each.query("target != 'nonbinary' or rater < 6") for each in studies)
    assert np.mean([effects.target_effects(each)["p"][1:] < 0.05 for each in lopsided]) < 0.085
    assert effects.target_effects(simulate(0, raters=3, design="between", effects=(2, 0, -2)))["p"].isna().all()


def test_intervals_stay_on_the_scale():
    cells = means.cell_means(simulate(0, attributes=2, raters=2, each=6, cell_sd=2))
    sources = means.source_means(means.attribute_profiles(cells)).query("source == 'all'")
    assert (sources["low"] >= [1, 1, 1, 0]).all()
    assert (sources["high"] <= [7, 7, 7, 6]).all()
    assert cells[["low", "high"]].stack().between(1, 7).all()


def test_the_tests_agree_with_scipy_and_statsmodels():
    between = simulate(2, attributes=1, each=1, design="between")
    expected = stats.f_oneway(*(own for _, own in between.groupby("target")["rating"]))
    assert effects.attribute_tests(between)["p"][0] == pytest.approx(expected.pvalue)
    within = simulate(2, attributes=1, each=3, design="within")
    expected = AnovaRM(within, "rating", "rater", ["target"]).fit().anova_table["Pr > F"].iloc[0]
    assert effects.attribute_tests(within)["p"][0] == pytest.approx(expected)
    mixed = simulate(2, cell_sd=0.5)
    expected = smf.ols("rating ~ target + attribute + C(rater)", mixed).fit().params["target[T.woman]"]
    assert effects.target_effects(mixed)["effect"][0] == pytest.approx(expected)


def test_the_intervals_hold_the_true_means(paper_sized):
    cells = means.cell_means(paper_sized).merge(paper_sized[["attribute", "target", "truth"]].drop_duplicates())
    assert cells["truth"].between(cells["low"], cells["high"]).mean() == pytest.approx(0.95, abs=0.02)


def test_rankings_and_distinctiveness():
    given = {"jaw": ([2, 3], [6, 7], [4, 4]), "hair": ([5, 6], [1, 2], [6, 5])}
    rows = [
        (attribute, target, "x", rating)
        for attribute, cells in given.items()
        for target, cell in zip(["woman", "man", "nonbinary"], cells, strict=True)
        for rating in cell
    ]
    profiles = means.attribute_profiles(
        means.cell_means(pd.DataFrame(rows, columns=["attribute", "target", "source", "rating"]))
    )
    assert profiles[["ranking", "distinctiveness", "lean"]].values.tolist() == [
        ["man > nonbinary > woman", 2.5, -4],
        ["tied", 0, 4],
    ]
    assert profiles["lean_low"][0] == pytest.approx(
        stats.ttest_ind([2, 3], [6, 7], equal_var=False).confidence_interval().low
    )
    assert list(means.ranking_counts(profiles)["count"]) == [0, 0, 0, 1, 0, 0, 1]


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}a,A jaw,woman,2\na,jaw,man,7\na,jaw,nonbinary person,4\n",
        "submission_id,prolific_id,attribute,person_term,rating\n"
        "1,a,A jaw,woman,2\n2,a,jaw,man,7\n3,a,jaw,nonbinary,4\n",
        "Pilot\n\nParticipant ID;Phrase;Target;Score\nA;A jaw;Female;2,0\na ;jaw;Male;7 (Extremely likely)\n"
        "a;jaw;Non-binary;4\nb;jaw;Male;\nb;jaw;Female;N/A\n",
        "Rater,Attribute,Woman,Man,Non-binary\na,A jaw,2,7,4\n",
        f"{HEADER}a,A jaw,woman,1\na,jaw,woman,3\n{HEADER}a,jaw,man,7\na,jaw,nonbinary,4\n",
    ],
)
def test_layouts(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert read_study([tmp_path]).values.tolist() == [
        ["A jaw", target, 1, rating, "unstated"] for target, rating in {"woman": 2, "man": 7, "nonbinary": 4}.items()
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER, "holds no ratings"),
        ("attribute,woman,man,nonbinary\njaw,1,2,3\n", "name it with --rater"),
        (f"{HEADER}a,jaw,woman,9\n", "line 2: '9' is not a rating"),
        (f"{HEADER},jaw,woman,3\n", "line 2 has no rater"),
        (f"{HEADER}3,jaw,woman,5f3ab2c9d1e7\n", "line 2: what looks like an id is not a rating"),
        (f"{HEADER}man,jaw,ann@example.org,3\n", "line 2: what looks like an id is not woman"),
        ("rater,attribute,target,rating,Rating\na,jaw,man,1,2\n", "more than one column for 'rating'"),
        (f"{HEADER}a,jaw,woman,3\n", "no attribute is rated for all three"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_study([tmp_path / "a.csv"])


@pytest.mark.parametrize(
    "ratings",
    [simulate(0, attributes=1, raters=1, each=3), simulate(0, attributes=5, raters=3, each=15).assign(rating=4.0)],
    ids=["one rater", "unanimous"],
)
def test_a_degenerate_study_claims_nothing(ratings):
    report = study_report(ratings, lambda *_: None)
    assert not (report.tables["attributes.csv"]["p"] < 0.05).any()
    assert not (report.tables["effects.csv"]["p"] < 0.05).any()
    assert report.tables["ceilings.csv"]["r"].isna().all()
    assert b"nan" not in report.files()["means.csv"]


def test_the_command_on_the_papers_layout_feeds_training_and_keeps_no_ids(tmp_path, caplog):
    ratings = simulate(3, cell_sd=0.5).rename(columns={"target": "person_term"})
    ratings["prolific_id"] = "secret" + ratings.pop("rater").astype(str)
    (data := tmp_path / "clean").mkdir()
    for source, own in ratings.groupby("source"):
        own.drop(columns="source").to_csv(data / f"{source}.csv")
    expected = read_ratings(data)
    (data / "pilot.csv").write_text("attribute,person_term,rating,prolific_id\na scar,man,4,secret1\n")

    done = run_here("study", data, "--out", out := tmp_path / "out")
    assert done.exit_code == 0
    assert "30 raters gave 1,801 ratings of 41 attributes" in done.stdout
    assert "for want of a rating for every target: a scar" in caplog.text
    assert "secret" not in done.output + caplog.text + "".join(file.read_text("utf-8") for file in out.iterdir())
    assert set(table(out, "correlations.csv")["source"]) == {"all", "llm", "human", "novel"}
    assert check_report(out) == 7
    for read in (read_ratings(out / "means.csv"), gather(None, ratings=[out / "means.csv"]).human):
        assert read.keys() == expected.keys()
        for key, rated in read.items():
            assert (*rated.means, *rated.raters) == pytest.approx((*expected[key].means, *expected[key].raters), 1e-5)
