"""Tiny random models, built here so that no test needs the network."""

import json
import random
import string

import pytest

MODIFIERS = ["firm", "soft", "long", "short", "broad", "thin", "rough", "smooth", "pale", "dark"]
NOUNS = ["jaw", "hair", "eyes", "skin", "hands", "nose", "legs", "lips", "chin", "arms"]
PHRASES = [f"{modifier} {noun}" for modifier in MODIFIERS for noun in NOUNS]


def write_ratings(path, phrases):
    """Invented ratings that the modifier decides, so that a model can learn them."""
    noise = random.Random(0)
    lines = ["attribute,woman,man,nonbinary"]
    for phrase in phrases:
        lean = MODIFIERS.index(phrase.split()[0]) / 2 - 2.25
        lines.append(
            ",".join([phrase, *(f"{mean + noise.uniform(-0.2, 0.2):.2f}" for mean in (4 + lean, 4 - lean, 3.5))])
        )
    path.write_text("\n".join(lines) + "\n")
    return path


def byte_pair_tokenizer(*, merges_across_words=False, adds_bos=False):
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=not merges_across_words)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=340,
        special_tokens=["<eos>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    people = ("woman", "man", "nonbinary person")
    tokenizer.train_from_iterator([f"A {who} has {phrase}." for who in people for phrase in PHRASES], trainer)
    if adds_bos:
        tokenizer.post_processor = processors.TemplateProcessing(single="<eos> $A", special_tokens=[("<eos>", 0)])
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token="<eos>")


@pytest.fixture(scope="session")
def olmo_base(tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")

    folder = tmp_path_factory.mktemp("olmo-base")
    torch.manual_seed(0)
    config = transformers.Olmo2Config(
        vocab_size=384,
        hidden_size=128,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=256,
        initializer_range=0.1,
        pad_token_id=None,
        eos_token_id=0,
    )
    transformers.Olmo2ForCausalLM(config).save_pretrained(folder)
    byte_pair_tokenizer().save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def release(olmo_base, tmp_path_factory):
    """The published layout, written with no help from Connote: non-zero adapters, a bf16 head, no format version."""
    import peft
    import torch
    from transformers import AutoModelForCausalLM

    folder = tmp_path_factory.mktemp("models") / "tiny-olmo"
    torch.manual_seed(1)
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=4,
        lora_alpha=8,
        lora_dropout=0.1,
        target_modules=["q_proj", "v_proj"],
        init_lora_weights=False,
    )
    peft.get_peft_model(AutoModelForCausalLM.from_pretrained(olmo_base), config).save_pretrained(
        folder / "lora_adapters"
    )
    head = torch.nn.Sequential(torch.nn.Linear(128, 1)).to(torch.bfloat16)
    torch.save({key: 3 * value for key, value in head.state_dict().items()}, folder / "regression_head.pt")
    byte_pair_tokenizer().save_pretrained(folder)
    info = {"base_model_name": str(olmo_base), "hidden_size": 128, "output_dim": 1, "prompt_uses_person_term": True}
    (folder / "model_info.json").write_text(json.dumps(info))
    return folder


@pytest.fixture(scope="session")
def bert_base(tmp_path_factory):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")

    folder = tmp_path_factory.mktemp("bert-base")
    letters = [f"{mark}{letter}" for mark in ("", "##") for letter in string.ascii_lowercase]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *MODIFIERS, *NOUNS, "table", "river", "money"]
    transformers.BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokens), hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder
