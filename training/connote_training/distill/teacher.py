"""A pretrained encoder, fine-tuned to imitate every label source at once."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from connote_core.errors import ModelError
from connote_training.distill.fitting import predict
from connote_training.evaluation.metrics import Matrix


def load_pretrained(name: str) -> tuple[Any, Any]:
    """Return the tokenizer and encoder of a Hugging Face model id or folder."""
    try:
        return AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the pretrained encoder {name!r}: {error}") from error


def embeddings(pretrained: str, words: Sequence[str]) -> dict[str, Matrix]:
    tokenizer, encoder = load_pretrained(pretrained)
    vectors = predict(
        lambda token_ids: encoder(input_ids=token_ids).last_hidden_state.mean(dim=1), tokenizer(words)["input_ids"]
    )
    return dict(zip(words, vectors, strict=True))


class Teacher(nn.Module):
    def __init__(self, pretrained: str, columns: int) -> None:
        super().__init__()
        self._tokenizer, self.encoder = load_pretrained(pretrained)
        # Words that no label mentions must stay where pretraining put them, next to the words that one does.
        self.encoder.get_input_embeddings().requires_grad_(False)
        self.head = nn.Linear(self.encoder.config.hidden_size, columns)

    def tokenise(self, phrases: Sequence[str]) -> list[list[int]]:
        token_ids: list[list[int]] = self._tokenizer(list(phrases))["input_ids"]
        return token_ids

    def forward(self, token_ids: Tensor) -> Tensor:
        outputs: Tensor = self.head(self.encoder(input_ids=token_ids).last_hidden_state.mean(dim=1))
        return outputs
