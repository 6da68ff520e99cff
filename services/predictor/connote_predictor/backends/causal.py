"""The 7B, and any model in its layout, on transformers or vLLM."""

import logging
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import torch

from connote_core.types import TARGETS, Failure
from connote_predictor.backends.base import ModelChoice, RawRating, too_many_tokens
from connote_predictor.backends.lite import LiteBackend
from connote_predictor.causal.devices import choose_device, choose_dtype
from connote_predictor.causal.export import write_merged
from connote_predictor.causal.poolers import BATCH_TOKENS, Pooler, transformers_pooler, vllm_pooler
from connote_predictor.causal.release import Release
from connote_predictor.causal.template import MAX_TOKENS, PREFIXES, as_ratings, encode, sentences
from connote_predictor.fingerprint import fingerprint
from connote_predictor.hub import RELEASED_MODEL, loaded_folder, model_name

# Raised when the same files come to give other ratings, so that a shared cache does not keep the old ones.
_METHOD_VERSION = "2"

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class PhraseTokens:
    phrase: str
    sentences: list[list[int]]

    def __len__(self) -> int:
        return sum(map(len, self.sentences))


class CausalBackend:
    def __init__(self, kind: str, release: Release, choice: ModelChoice) -> None:
        self.kind = kind
        self.name = str(release.info.get("name") or model_name(choice.model or RELEASED_MODEL))
        self._tokenizer, self._head = release.tokenizer(), release.head()
        # These models rate anything at all, so the embedded one says what is a physical attribute.
        self._domain_judge = LiteBackend()
        if choice.threads:
            torch.set_num_threads(choice.threads)
        device = choose_device(choice.device)
        dtype = choose_dtype(choice.dtype, device)
        self._release, self._dtype = release, dtype
        self._pool: Pooler
        if kind == "vllm":
            self.batch_tokens = BATCH_TOKENS["vllm"]
            self._pool = _vllm_pooler(release, dtype)
        else:
            self.batch_tokens = BATCH_TOKENS["cpu" if device.type == "cpu" else "gpu"]
            # The vocabulary head is left behind: it never reaches the device, and no logits are computed.
            self._pool = transformers_pooler(release.decoder(dtype).to(device), self._tokenizer)

    def fingerprint(self) -> str:
        release = self._release
        weights = [release.folder] if release.is_merged else [release.folder, loaded_folder(release.base_model)]
        return fingerprint(
            self.kind, _METHOD_VERSION, *PREFIXES, *weights, str(self._dtype), self._domain_judge.fingerprint()
        )

    def canonical(self, phrase: str) -> str:
        """The paper's model reads a phrase as it was written, article and all."""
        return " ".join(phrase.split())

    def tokenise(self, phrases: Sequence[str]) -> list[PhraseTokens | Failure]:
        encoded = iter(encode(self._tokenizer, [sentence for phrase in phrases for sentence in sentences(phrase)]))
        tokenised: list[PhraseTokens | Failure] = []
        for phrase in phrases:
            tokens = PhraseTokens(phrase, [next(encoded) for _ in TARGETS])
            longest = max(map(len, tokens.sentences))
            tokenised.append(tokens if longest <= MAX_TOKENS else too_many_tokens(longest, MAX_TOKENS))
        return tokenised

    def rate(self, batch: Sequence[PhraseTokens]) -> list[RawRating]:
        pooled = self._pool([ids for tokens in batch for ids in tokens.sentences])
        with torch.inference_mode():
            ratings = as_ratings(self._head.to(pooled.device)(pooled)).view(-1, len(TARGETS)).tolist()
        in_domain = self._domain_judge.in_domain([tokens.phrase for tokens in batch])
        return [RawRating(tuple(row), verdict) for row, verdict in zip(ratings, in_domain, strict=True)]


def _vllm_pooler(release: Release, dtype: torch.dtype) -> Pooler:
    if not find_spec("vllm"):  # Known before the slow merge.
        raise ModuleNotFoundError(name="vllm")
    dtype_name = str(dtype).removeprefix("torch.")
    if release.is_merged:
        return vllm_pooler(release.folder, dtype_name)
    _log.warning("merging the adapters for vLLM; `connote export` would spare this at each start")
    with tempfile.TemporaryDirectory(prefix="connote-merged-") as merged:
        write_merged(release, Path(merged), dtype)
        return vllm_pooler(Path(merged), dtype_name)
