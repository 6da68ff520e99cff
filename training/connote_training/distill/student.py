"""The network that ships: a small pre-norm transformer over pretrained word vectors."""

import torch
from torch import Tensor, nn

from connote_training.distill.recipe import HEAD_WIDTH

# Tokens further than this from an end share one position, so no phrase is too long to read whole.
_POSITIONS = 8


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.to_queries_keys_values = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_heads = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.ReLU(), nn.Linear(3 * width, width)
        )

    def forward(self, hidden: Tensor) -> Tensor:
        phrases, tokens, _ = hidden.shape
        projected = self.to_queries_keys_values(hidden).view(phrases, tokens, 3, self.width // HEAD_WIDTH, HEAD_WIDTH)
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
        attended = (queries @ keys.transpose(-1, -2) / HEAD_WIDTH**0.5).softmax(dim=-1) @ values
        hidden = hidden + self.from_heads(attended.transpose(1, 2).reshape(phrases, tokens, self.width))
        output: Tensor = hidden + self.feed_forward(hidden)
        return output


class Body(nn.Module):
    """From word vectors to the label columns."""

    def __init__(self, width: int, layers: int, columns: int) -> None:
        super().__init__()
        self.from_start = nn.Parameter(0.1 * torch.randn(_POSITIONS, width))
        # The noun is usually last, however many modifiers come before it.
        self.from_end = nn.Parameter(0.1 * torch.randn(_POSITIONS, width))
        self.layers = nn.Sequential(*(_Layer(width) for _ in range(layers)), nn.LayerNorm(width))
        self.head = nn.Sequential(nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, columns))

    def forward(self, vectors: Tensor) -> Tensor:
        places = torch.arange(vectors.shape[1])
        positions = self.from_start[places.clamp(max=_POSITIONS - 1)]
        positions = positions + self.from_end[(vectors.shape[1] - 1 - places).clamp(max=_POSITIONS - 1)]
        outputs: Tensor = self.head(self.layers(vectors + positions).mean(dim=1))
        return outputs


class Student(nn.Module):
    """A word's vector is its pretrained one, projected, plus a correction that stays zero for a word never seen."""

    pretrained: Tensor

    def __init__(self, pretrained: Tensor, width: int, layers: int, columns: int) -> None:
        super().__init__()
        self.register_buffer("pretrained", pretrained)
        self.projection = nn.Linear(pretrained.shape[1], width, bias=False)
        self.corrections = nn.Parameter(torch.zeros(len(pretrained), width))
        self.body = Body(width, layers, columns)

    def word_vectors(self, token_ids: Tensor) -> Tensor:
        vectors: Tensor = self.projection(self.pretrained[token_ids]) + nn.functional.embedding(
            token_ids, self.corrections
        )
        return vectors

    def forward(self, token_ids: Tensor) -> Tensor:
        outputs: Tensor = self.body(self.word_vectors(token_ids))
        return outputs
