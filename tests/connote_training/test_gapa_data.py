import csv

import pytest

from connote_predictor.ratings_file import read_ratings
from connote_training.gapa_data import REVISION
from tests.support.processes import refusing_url, run_connote, scripted_server


def invented_file(path, *_):
    source = path.rpartition("/")[2].removesuffix(".csv")
    assert path == f"/datasets/alisa-yingjia-wan/gapa/resolve/{REVISION}/clean/{source}.csv"
    rows = [
        f"SECRET{rating},SECRET,a {source} jaw,{who},{rating}"
        for who in ("woman", "man", "nonbinary person")
        for rating in (2, 5)
    ]
    return 200, "\n".join(["prolific_id,submission_id,attribute,person_term,rating", *rows]).encode()


def fetch(endpoint, folder):
    return run_connote(
        "data", "fetch", "gapa", env={"HF_ENDPOINT": endpoint, "HF_HOME": str(folder / "hub")}, cwd=folder
    )


def test_the_ratings_are_kept_and_the_rater_ids_are_not(tmp_path):
    with scripted_server(invented_file) as url:
        done = fetch(url, tmp_path)
    [written] = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert done.stdout == "18 ratings\n"
    assert "SECRET" not in written.read_text()
    assert len({row["rater"] for row in csv.DictReader(written.read_text().splitlines())}) == 2
    rated = read_ratings(tmp_path / "data" / "gapa")["novel jaw"]
    assert (rated.means, rated.raters) == ((3.5,) * 3, (2,) * 3)


@pytest.mark.parametrize(
    ("reply", "cause"), [((403, b""), "the Hub answered 403"), ((200, b"<html>"), "has no column")]
)
def test_a_bad_reply_is_named_and_nothing_is_written(tmp_path, reply, cause):
    with scripted_server(lambda path, *_: reply if "novel" in path else invented_file(path)) as url:
        done = fetch(url, tmp_path)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert cause in done.stderr


def test_an_unreachable_hub(tmp_path):
    with refusing_url() as url:
        assert "cannot reach the Hugging Face Hub" in fetch(url, tmp_path).stderr
