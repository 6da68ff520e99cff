import json
from itertools import product

import pytest

import connote
from connote_core.errors import InputError
from connote_core.profiling.blocking import BlockingEngine
from connote_predictor.ratings_file import BUNDLED_RATINGS, read_ratings
from connote_training.distill.recipe import Recipe
from connote_training.distill.sources import LEXICON, gather
from tests.support.processes import refusing_url, run_connote
from tests.support.results import run_here
from tests.support.tiny_models import PHRASES, write_ratings

pytest.importorskip("torch")
pytest.importorskip("onnxscript")

from connote_training.distill import ensemble, pipeline

HUMAN, CHECK = PHRASES[::3][:24], PHRASES[::3][24:]


@pytest.fixture(scope="module")
def workspace(bert_base, tmp_path_factory):
    folder = tmp_path_factory.mktemp("distill")
    write_ratings(folder / "ratings.csv", HUMAN)
    write_ratings(folder / "ratings_check.csv", CHECK)
    write_ratings(folder / "teacher_a.csv", PHRASES[:50])
    write_ratings(folder / "lexicon.csv", PHRASES)
    (folder / "norms.csv").write_text("word,mean\nfirm,6\nsoft,2\n")
    (folder / "recipe.toml").write_text(
        f"""
        name = "tiny"
        pool_size = 200
        teachers = [{{ model = '{bert_base}', epochs = 2, batch_size = 128, learning_rate = 0.005 }}]
        student = {{ embeddings = '{bert_base}', width = 32, layers = 1, epochs = 2, learning_rate = 0.01 }}
        """
    )
    return folder


@pytest.fixture(scope="module")
def distilled(workspace):
    options = {
        "lexicon": "lexicon.csv",
        "norms": "norms.csv",
        "recipe": "recipe.toml",
        "cache": "cache",
        "out": "model",
    }
    done = run_connote("distill", ".", *(f"--{name}={value}" for name, value in options.items()), cwd=workspace)
    assert done.returncode == 0, done.stderr
    return workspace / "model"


def sources_in(workspace, **options):
    return gather(workspace, lexicon=workspace / "lexicon.csv", norms=workspace / "norms.csv", **options)


def test_the_model_has_learned_and_is_served_as_it_was_reported(distilled, workspace):
    report = json.loads((distilled / "evaluation.json").read_text())
    done = run_connote(
        "evaluate", "--model", distilled, "--ratings", workspace / "ratings_check.csv", "--format", "json"
    )
    measured = json.loads(done.stdout)
    assert (measured["model"], report["check"]["agreement"]["attributes"]) == ("tiny", len(CHECK))
    assert report["check"]["agreement"]["r"]["pooled"]["value"] > 0.8
    assert measured["r"]["pooled"]["value"] == pytest.approx(
        report["check"]["agreement"]["r"]["pooled"]["value"], abs=0.05
    )
    assert b"connote_training" not in (distilled / "model.onnx").read_bytes()


def test_a_rerun_reuses_the_teachers_gives_the_same_model_and_never_trains_on_human_rated_phrases(
    distilled, workspace, monkeypatch
):
    trained_on, fit = set(), pipeline.fit
    monkeypatch.delattr(ensemble, "Teacher")
    monkeypatch.setattr(pipeline, "fit", lambda *arguments: trained_on.update(arguments[2].phrases) or fit(*arguments))
    monkeypatch.setattr(pipeline, "write_graph", lambda *_: None)
    report = pipeline.distill(
        sources_in(workspace), Recipe.read(workspace / "recipe.toml"), workspace / "again", cache=workspace / "cache"
    )
    assert json.loads(report.to_json()) == json.loads((distilled / "evaluation.json").read_text())
    assert trained_on & set(PHRASES) == set(PHRASES) - {*HUMAN, *CHECK}


def test_a_cue_model_needs_no_human_ratings_and_is_checked_against_norms(bert_base, tmp_path):
    adjectives = ["".join(letters) for letters in product("bdfgklmn", "aeiou", "rt")]
    leans = {word: 2 if word.endswith("r") else -2 for word in adjectives}
    rows = [f"{word} look,{4 + lean / 2},{4 - lean / 2},4" for word, lean in leans.items()]
    (tmp_path / "lexicon.csv").write_text("\n".join(["attribute,woman,man,nonbinary", *rows]))
    (tmp_path / "norms.csv").write_text("word,mean\n" + "".join(f"{word},{4 - leans[word]}\n" for word in leans))
    (tmp_path / "recipe.toml").write_text(
        f"""
        pool_size = 100
        teachers = [{{ model = '{bert_base}', epochs = 1, batch_size = 256 }}]
        student = {{ embeddings = '{bert_base}', width = 32, epochs = 3, learning_rate = 0.01 }}
        norms = {{ encoder = '{bert_base}' }}
        """
    )
    files = (f"--{name.partition('.')[0]}={tmp_path / name}" for name in ("lexicon.csv", "norms.csv", "recipe.toml"))
    run_here("distill", "--cues", *files, "--out", tmp_path / "model")
    report = json.loads((tmp_path / "model" / "evaluation.json").read_text())
    assert (report["cross_validated"], list(report["word_norms"])) == (None, ["impressions"])
    assert report["word_norms"]["impressions"]["r"]["value"] > 0.8
    profiler = BlockingEngine(connote.load_profiler(cue_model=str(tmp_path / "model")))
    assert profiler.profile("An elegant person.").cues[0].intervals


def test_a_served_predictor_becomes_a_source(workspace, server_url):
    with connote.Client(server_url) as client:
        models = sources_in(workspace, served=client).models
    assert list(models) == ["lexicon", "teacher_a", "served"]
    assert models["served"]["firm hair"] == tuple(vars(connote.score("firm hair", lookup=False).ratings).values())


def test_what_would_fail_late_is_refused_before_the_long_work(workspace, tmp_path):
    with pytest.raises(InputError, match="--cache must be outside"):
        pipeline.distill(sources_in(workspace), Recipe(), tmp_path / "out", cache=tmp_path / "out" / "cache")
    with pytest.raises(InputError, match="holds only human-rated phrases"):
        gather(workspace, lexicon=workspace / "ratings.csv")
    with refusing_url() as url, pytest.raises(InputError, match="cannot go with --cues"):
        run_here("distill", "--cues", "--teacher-url", url, "--out", tmp_path / "out")
    with refusing_url() as url, pytest.raises(InputError, match="already exists"):
        run_here("distill", "--teacher-url", url, "--out", workspace)


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [("[student]\nwidht = 64", "student.widht"), ("[student]\nwidth = 50", "multiple of 32"), ("=", "line 1")],
)
def test_a_bad_recipe_names_the_cause(tmp_path, recipe, cause):
    (tmp_path / "recipe.toml").write_text(recipe)
    with pytest.raises(InputError, match=cause):
        Recipe.read(tmp_path / "recipe.toml")


def test_the_lexicon_is_large_and_valid():
    assert len(read_ratings(LEXICON).keys() - read_ratings(BUNDLED_RATINGS).keys()) > 7_000
