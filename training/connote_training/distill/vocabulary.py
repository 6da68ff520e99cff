"""The student's tokens: the English part of a pretrained vocabulary, with its word vectors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor
from torch.nn import functional

from connote_core.errors import ModelError
from connote_predictor.backends.lite import token_ids
from connote_training.distill.teacher import load_pretrained

_UNKNOWN_TOKEN = "[UNK]"
_ENGLISH_TOKEN = re.compile(r"(##)?([a-z]+|[0-9])|'")
_NEIGHBOURS = 12


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]
    vectors: Tensor

    @classmethod
    def of(cls, pretrained: str) -> "Vocabulary":
        tokenizer, encoder = load_pretrained(pretrained)
        ids: dict[str, int] = tokenizer.get_vocab()
        if _UNKNOWN_TOKEN not in ids:
            raise ModelError(f"{pretrained!r} does not have a WordPiece vocabulary")
        tokens = [_UNKNOWN_TOKEN, *filter(_ENGLISH_TOKEN.fullmatch, sorted(ids, key=ids.__getitem__))]
        vectors = encoder.get_input_embeddings().weight.detach()[[ids[token] for token in tokens]]
        return cls(tokens, (vectors - vectors.mean(dim=0)) / vectors.std())

    def pruned(self, size: int, phrases: Sequence[str]) -> "Vocabulary":
        """Keep the `size` most frequent tokens, those that `phrases` use, and the letters that spell anything else."""
        used = {number for ids in token_ids(self.tokenizer, phrases) for number in ids}
        kept = [
            number
            for number, token in enumerate(self.tokens)
            if number < size or number in used or len(token.removeprefix("##")) == 1
        ]
        return Vocabulary([self.tokens[number] for number in kept], self.vectors[kept])

    @cached_property
    def tokenizer(self) -> Tokenizer:
        ids = {token: number for number, token in enumerate(self.tokens)}
        tokenizer = Tokenizer(models.WordPiece(ids, unk_token=_UNKNOWN_TOKEN))
        tokenizer.normalizer = normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        return tokenizer

    @cached_property
    def words(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens) if token.isalpha() and len(token) > 2}

    def neighbours(self, words: Sequence[str]) -> dict[str, list[str]]:
        """The words nearest in meaning to each of `words` that is in the vocabulary."""
        known = [word for word in words if word in self.words]
        candidates = list(self.words)
        unit = functional.normalize(self.vectors, dim=1)
        similarity = unit[[self.words[word] for word in known]] @ unit[list(self.words.values())].T
        nearest = similarity.topk(min(_NEIGHBOURS + 1, len(candidates))).indices[:, 1:].tolist()
        return {word: [candidates[number] for number in row] for word, row in zip(known, nearest, strict=True)}
