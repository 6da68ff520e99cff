"""Ways in which a loaded model could quietly differ from the one that the paper's authors ran."""

import json
import shutil

import pytest

from connote_predictor.backends.base import ModelChoice
from connote_predictor.backends.loading import load_backend
from tests.support.reference import reference_ratings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
safetensors = pytest.importorskip("safetensors.torch")

from tokenizers import Regex, Tokenizer, models, pre_tokenizers, trainers  # noqa: E402

from connote_predictor.causal import template  # noqa: E402
from connote_predictor.causal.export import write_merged  # noqa: E402
from connote_predictor.causal.padded import padded_means  # noqa: E402
from connote_predictor.causal.release import Release, load_language_model  # noqa: E402

PHRASES = ["heavy-lidded eyes", "a close-cropped beard", "a firm jaw"]
SENTENCES = [sentence for phrase in PHRASES for sentence in template.sentences(phrase)]
QUERY = "model.layers.0.self_attn.q_proj"


@pytest.fixture
def copy(release, tmp_path):
    return shutil.copytree(release, tmp_path / "copy")


def load(folder, **choice):
    return load_backend(ModelChoice(model=str(folder), device="cpu", **choice))[0]


def exported(folder, dtype=torch.bfloat16):
    (out := folder.with_name("merged")).mkdir()
    write_merged(Release(folder), out, dtype)
    return out


def edit_info(folder, edit):
    path = folder / "model_info.json"
    path.write_text(json.dumps(edit(json.loads(path.read_text()))))


def test_the_ids_are_those_of_the_tokenizer_file_itself_before_and_after_export(copy):
    """As in the release: no config.json, GPT-2's class, and a pre-tokenizer that keeps a hyphen with its word."""
    tokenizer = Tokenizer(models.BPE())
    words = pre_tokenizers.Split(Regex(r"[^\p{L}]?\p{L}+|[^\p{L}]"), "isolated")
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([words, as_bytes])
    trainer = trainers.BpeTrainer(vocab_size=340, special_tokens=["<|endoftext|>"], show_progress=False)
    tokenizer.train_from_iterator(SENTENCES, trainer)
    tokenizer.save(str(copy / "tokenizer.json"))
    (copy / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": false}')

    expected = [tokenizer.encode(sentence).ids for sentence in SENTENCES]
    assert "-lidded" in tokenizer.encode(SENTENCES[0]).tokens
    assert template.encode(Release(copy).tokenizer(), SENTENCES) == expected
    assert template.encode(Release(exported(copy)).tokenizer(), SENTENCES) == expected


@pytest.fixture
def small_update(copy):
    """Adapters whose update is smaller than the gap between bfloat16 weights. Returns one layer's."""
    path = copy / "lora_adapters" / "adapter_model.safetensors"
    tensors = {key: value * (1e-3 if "lora_B" in key else 1) for key, value in safetensors.load_file(path).items()}
    safetensors.save_file(tensors, path)
    return 2 * tensors[f"base_model.model.{QUERY}.lora_B.weight"] @ tensors[f"base_model.model.{QUERY}.lora_A.weight"]


def test_an_export_rounds_once_after_merging(copy, small_update, olmo_base, caplog):
    base = safetensors.load_file(olmo_base / "model.safetensors")[f"{QUERY}.weight"]
    out = exported(copy)
    merged = safetensors.load_file(out / "model.safetensors")[f"{QUERY}.weight"]
    assert (merged == (base + small_update).bfloat16()).float().mean() > 0.999
    assert json.loads((out / "config.json").read_text())["dtype"] == "bfloat16"
    Release(out)
    assert "export" not in caplog.text


def test_an_export_says_when_its_base_was_already_rounded(copy, small_update, olmo_base, tmp_path, caplog):
    load_language_model(str(olmo_base), torch.bfloat16).save_pretrained(tmp_path / "base")
    edit_info(copy, lambda info: info | {"base_model_name": str(tmp_path / "base")})
    assert Release(exported(copy)).info["update_kept"] < 0.7
    assert "of the adapters' update" in caplog.text


def test_an_older_export_loads_with_advice_to_make_it_again(copy, caplog):
    out = exported(copy)
    edit_info(out, lambda info: {name: value for name, value in info.items() if name != "update_kept"})
    load(out)
    assert "export it again" in caplog.text


@torch.inference_mode()
def test_a_small_update_is_served_whole_in_bfloat16(copy, small_update, olmo_base):
    served = load(copy, dtype="bfloat16")._pool._decoder.layers[0].self_attn.q_proj
    base = load_language_model(str(olmo_base), torch.bfloat16).model.layers[0].self_attn.q_proj
    inputs = torch.randn(4096, 128, generator=torch.Generator().manual_seed(0)).bfloat16()
    wanted = inputs.float() @ small_update.T
    # Outputs are rounded too, so only those near zero are fine enough to show the update.
    fine = base(inputs).abs() < 0.01
    given = served(inputs).float() - base(inputs).float()
    assert (given * wanted)[fine].sum() / wanted[fine].square().sum() == pytest.approx(1, abs=0.05)


def test_bfloat16_is_close_to_unmerged_inference_in_bfloat16(release):
    backend, expected = load(release, dtype="bfloat16"), reference_ratings(release, PHRASES, dtype="bfloat16")
    for phrase, rated in zip(PHRASES, backend.rate(backend.tokenise(PHRASES)), strict=True):
        assert rated.ratings == pytest.approx(expected[phrase], abs=0.05)


def test_training_cannot_fetch_kernels_from_the_hub(olmo_base):
    """With this on, `train()` looks kernels up for whatever device the model is on by then."""
    assert not load_language_model(str(olmo_base), torch.float32).train().use_kernels


def test_attention_never_runs_on_cudnn(release):
    backend, allowed = load(release), []
    decoder = backend._pool._decoder
    decoder.layers[0].register_forward_pre_hook(lambda *_: allowed.append(torch.backends.cuda.cudnn_sdp_enabled()))
    backend.rate(backend.tokenise(PHRASES))
    padded_means(decoder, [[1, 2], [3]])
    assert allowed == [False, False]
