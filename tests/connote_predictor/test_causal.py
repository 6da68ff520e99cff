import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connote_core.errors import ModelError
from connote_predictor.backends.base import ModelChoice
from connote_predictor.backends.loading import load_backend
from tests.support.processes import json_lines, run_connote
from tests.support.reference import reference_ratings
from tests.support.tiny_models import byte_pair_tokenizer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
safetensors = pytest.importorskip("safetensors.torch")

from connote_predictor.causal import poolers, template, tree  # noqa: E402
from connote_predictor.causal.release import Release  # noqa: E402

PHRASES = ["firm jaw", "a firm jaw", "a firm chin", "firm jaw. A man has", "Ünï 😀", "x", "long " * 12 + "hair"]
ADAPTER_KEY = "base_model.model.model.layers.1.self_attn.v_proj.lora_B.weight"


def load(folder, **choice):
    return load_backend(ModelChoice(model=str(folder), **{"device": "cpu"} | choice))[0]


def assert_matches(backend, expected, phrases=PHRASES, within=1e-3):
    for phrase, rated in zip(phrases, backend.rate(backend.tokenise(phrases)), strict=True):
        assert rated.ratings == pytest.approx(expected[phrase], abs=within)


@pytest.fixture(scope="module")
def backend(release):
    return load(release)


@pytest.fixture(scope="module")
def expected(release):
    return reference_ratings(release, PHRASES)


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copytree(release, tmp_path / "copy")


@settings(max_examples=40)
@given(st.lists(st.sampled_from(PHRASES), min_size=1, max_size=12))
def test_the_tuned_path_equals_the_plain_one_whatever_else_is_in_the_batch(backend, expected, batch):
    assert isinstance(backend._pool, tree.TreePooler)
    assert_matches(backend, expected, batch)


def test_that_comparison_would_notice_lost_adapters(copy, expected):
    path = copy / "lora_adapters" / "adapter_model.safetensors"
    safetensors.save_file({key: torch.zeros_like(value) for key, value in safetensors.load_file(path).items()}, path)
    with pytest.raises(AssertionError):
        assert_matches(load(copy), expected, within=0.05)


@pytest.mark.parametrize("kind", [{"merges_across_words": True}, {"adds_bos": True}])
def test_other_tokenizers(copy, kind):
    tokenizer = byte_pair_tokenizer(**kind)
    prefix, sentence = template.encode(tokenizer, ["A woman has", "A woman has firm jaw."])
    assert (sentence[: len(prefix)] != prefix) == ("merges_across_words" in kind)
    tokenizer.save_pretrained(copy)
    assert_matches(load(copy), reference_ratings(copy, PHRASES))


def test_prefixes_and_padding_never_reach_the_model(backend, release):
    seen = []
    hook = backend._pool._decoder.get_input_embeddings().register_forward_pre_hook(lambda _, ids: seen.append(ids[0]))
    backend.rate(backend.tokenise(["firm jaw", "firm chin"]))
    hook.remove()
    [[row]] = seen
    assert Release(release).tokenizer().decode(row) == " firm jaw." * 3 + " chin." * 3


def test_a_model_that_cannot_run_as_a_tree_gets_padded_batches(caplog):
    tokenizer = byte_pair_tokenizer()
    alibi = transformers.BloomModel(
        transformers.BloomConfig(vocab_size=384, hidden_size=16, n_layer=1, n_head=2)
    ).eval()
    sequences = template.encode(tokenizer, template.sentences("a firm jaw"))
    pooled = poolers.transformers_pooler(alibi, tokenizer)(sequences)
    alone = [alibi(torch.tensor([ids])).last_hidden_state[0].mean(dim=0) for ids in sequences]
    assert torch.allclose(pooled, torch.stack(alone), atol=1e-5)
    assert "padded batches" in caplog.text


def test_bfloat16_stays_close(release, expected):
    backend = load(release, dtype="bfloat16")
    assert isinstance(backend._pool, tree.TreePooler)
    assert_matches(backend, expected, within=0.1)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
@pytest.mark.parametrize(("dtype", "within"), [("float32", 1e-3), ("auto", 0.1)])
def test_on_a_gpu(release, expected, dtype, within):
    assert_matches(load(release, device="cuda", dtype=dtype), expected, within=within)


@pytest.mark.vllm
@pytest.mark.filterwarnings("ignore")
def test_vllm_equals_the_plain_path_whatever_else_is_in_the_batch(release, expected):
    pytest.importorskip("vllm")
    backend = load(release, backend="vllm", dtype="float32")
    for batch in (PHRASES, PHRASES[:1], PHRASES[::-1] * 2):
        assert_matches(backend, expected, batch)


def test_an_export_gives_the_same_ratings_without_its_base(release, expected, tmp_path):
    out = tmp_path / "merged"
    assert run_connote("export", "--model", release, "--out", out, "--dtype", "float32").returncode == 0
    edit_info(out, base_model_name=str(tmp_path / "gone"))
    merged = load(out)
    assert merged.name == "tiny-olmo"
    assert_matches(merged, expected)


def test_the_command_line(release, expected):
    done = run_connote(
        "score", "--model", release, "--no-lookup", "--format", "jsonl", "a firm jaw", "a mortgage", "é" * 200
    )
    rated, other, too_long = json_lines(done.stdout)
    assert tuple(rated["ratings"].values()) == pytest.approx(expected["a firm jaw"], abs=0.0051)
    assert (rated["model"], rated["intervals"], rated["in_domain"], other["in_domain"]) == (
        "tiny-olmo",
        None,
        True,
        False,
    )
    assert "the model's limit is 128" in too_long["error"]["detail"]


def edit_info(folder, **changes):
    path = folder / "model_info.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def edit_adapters(folder, edit):
    path = folder / "lora_adapters" / "adapter_model.safetensors"
    safetensors.save_file(edit(safetensors.load_file(path)), path)


def write_head(folder, head):
    torch.save(head, folder / "regression_head.pt")


class RunsCode:
    def __reduce__(self):
        return os.getpid, ()


DAMAGE = {
    f"lacks the tensor {ADAPTER_KEY}": lambda f: edit_adapters(
        f, lambda t: {k: v for k, v in t.items() if k != ADAPTER_KEY}
    ),
    "lacks the tensor base_model": lambda f: edit_adapters(
        f, lambda t: {k.replace(".model.", ".", 1): v for k, v in t.items()}
    ),
    r"has the shape \[128, 3\]": lambda f: edit_adapters(f, lambda t: t | {ADAPTER_KEY: torch.ones(128, 3)}),
    "not finite": lambda f: edit_adapters(f, lambda t: t | {ADAPTER_KEY: torch.full((128, 4), torch.nan)}),
    "fits nowhere": lambda f: edit_adapters(f, lambda t: t | {"extra": torch.ones(1)}),
    "needs adapter_config.json": lambda f: shutil.rmtree(f / "lora_adapters"),
    "cannot load .*regression_head.pt": lambda f: (f / "regression_head.pt").unlink(),
    "lacks the tensor 0.bias": lambda f: write_head(f, {"0.weight": torch.ones(1, 128)}),
    r"0.weight has the shape \[3, 128\]": lambda f: write_head(
        f, {"0.weight": torch.ones(3, 128), "0.bias": torch.ones(3)}
    ),
    "Weights only": lambda f: write_head(f, {"0.weight": RunsCode()}),
    "no tokenizer files": lambda f: (f / "tokenizer.json").unlink(),
    "needs a base_model_name": lambda f: edit_info(f, hidden_size=None),
    "needs a newer Connote": lambda f: edit_info(f, format_version=2),
    "no person in it": lambda f: edit_info(f, prompt_uses_person_term=False),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_folder_is_refused(copy, cause):
    DAMAGE[cause](copy)
    with pytest.raises(ModelError, match=cause):
        load(copy)


def test_a_base_models_own_code_is_not_run(copy, olmo_base, tmp_path):
    base = shutil.copytree(olmo_base, tmp_path / "base")
    config = json.loads((base / "config.json").read_text())
    config |= {
        "model_type": "custom",
        "auto_map": {"AutoConfig": "custom.Config", "AutoModelForCausalLM": "custom.Model"},
    }
    (base / "config.json").write_text(json.dumps(config))
    (base / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    edit_info(copy, base_model_name=str(base))
    with pytest.raises(ModelError, match="custom code"):
        load(copy)
    assert not (tmp_path / "ran").exists()


def test_the_authors_spelling_of_the_base_is_understood(copy):
    edit_info(copy, base_model_name="allenai/OLMo2-7B-1124")
    assert Release(copy).base_model == "allenai/OLMo-2-1124-7B"


def test_a_hub_id_is_loaded_at_its_revision(release, expected, monkeypatch):
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda name, revision: {("a/b", "v1"): release}[name, revision]
    )
    backend = load("a/b", revision="v1")
    assert backend.name == "a/b"
    assert_matches(backend, expected)
    with pytest.raises(ModelError, match="cannot be fetched"):
        load("a/b", revision="v2")


def test_an_unusable_device_is_named(release):
    with pytest.raises(ModelError, match="'cuda:99' cannot be used"):
        load(release, device="cuda:99")
