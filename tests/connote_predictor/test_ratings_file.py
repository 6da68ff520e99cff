import pytest

from connote_core.errors import InputError
from connote_predictor.ratings_file import read_ratings

HEADER = "attribute,woman,man,nonbinary\n"


@pytest.mark.parametrize(
    "content",
    [
        f"{HEADER}A Firm Jaw,2.5,6,4\n",
        "Ratings\n\nNon-binary;Man;Woman;Phrase\n4;6,0;2,5;A Firm Jaw\n",
        f"{HEADER}A Firm Jaw,2,6,4\nfirm jaw,3,6,4\n",
        "prolific_id,attribute,person_term,rating\nx,A Firm Jaw,woman,2\ny,firm jaw,a woman,3\n"
        "x,firm jaw,Man,6\nx,firm jaw,nonbinary person,4\n",
    ],
)
def test_means_and_single_ratings(tmp_path, content):
    (tmp_path / "a.csv").write_text(content, encoding="utf-16")
    [(key, rated)] = read_ratings(tmp_path).items()
    assert (key, rated.phrase, rated.means) == ("firm jaw", "A Firm Jaw", (2.5, 6, 4))


@pytest.mark.parametrize(
    "content",
    [
        "attribute,woman,man,nonbinary,raters_woman,raters_man,raters_nonbinary\njaw,2,6,4,2,1,1\n",
        "attribute,target,rating,female\njaw,woman,2,0\njaw,woman,2,1\njaw,man,6,1\njaw,nonbinary,4,0\n",
    ],
)
def test_how_many_raters_are_behind_each_mean(tmp_path, content):
    (tmp_path / "a.csv").write_text(content)
    assert read_ratings(tmp_path)["jaw"].raters == (2, 1, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no ratings"),
        ("attribute,woman\na,1\n", "needs the columns"),
        (f"{HEADER}a jaw,1,8,4\n", "line 2: '8' is not a rating"),
        (f"{HEADER}a jaw,1,nan,4\n", "'nan' is not a rating"),
        (f"{HEADER}a jaw,1,,4\n", "'' is not a rating"),
        (f"{HEADER}a jaw,2,5,6,4\n", "line 2 has 5 cells"),
        (f"{HEADER},1,2,4\n", "has no attribute"),
        ("attribute,person_term,rating\na jaw,child,1\n", "'child' is not woman"),
        ("attribute,person_term,rating\na jaw,woman,1\n", "no rating for the target man"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        read_ratings(tmp_path / "a.csv")
