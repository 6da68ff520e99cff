"""The backend of the embedded models: a small transformer on ONNX Runtime.

Its folder holds `manifest.json`, `tokenizer.json` and `model.onnx`. The graph takes `token_ids`
[phrases, tokens] and gives `ratings` [phrases, 3] and `in_domain` [phrases], a probability. Token 0 is
the unknown word.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from connote_core.errors import ModelError
from connote_core.storage import StoredRecord
from connote_core.types import Failure
from connote_predictor.backends.base import RawRating, too_many_tokens
from connote_predictor.fingerprint import fingerprint
from connote_predictor.normalise import normalise

BUNDLED_MODEL = Path(__file__).parent.parent / "data" / "lite"
BUNDLED_CUE_MODEL = BUNDLED_MODEL.with_name("cues")
MANIFEST_FILE = "manifest.json"
TOKENIZER_FILE = "tokenizer.json"
GRAPH_FILE = "model.onnx"
UNKNOWN_TOKEN_ID = 0


class Manifest(StoredRecord):
    name: str
    max_tokens: int = 512
    head_words: Sequence[str] = ()
    """In a cue model, the nouns that mark a phrase as a likely cue."""


class LiteBackend:
    kind = "lite"
    batch_tokens = 2048

    def __init__(self, folder: Path = BUNDLED_MODEL, *, threads: int = 1) -> None:
        manifest = Manifest.read(folder / MANIFEST_FILE)
        self.name = manifest.name
        self._folder = folder
        self._max_tokens = manifest.max_tokens
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # An idle server should not burn the cores that its event loop needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
            self._session = onnxruntime.InferenceSession(folder / GRAPH_FILE, options, ["CPUExecutionProvider"])
            self.in_domain(["long hair"])  # A model that cannot run should fail now, with its cause.
        except Exception as error:  # Neither library has an exception class of its own to catch.
            raise ModelError(f"cannot load {TOKENIZER_FILE} and {GRAPH_FILE} from {folder}: {error}") from error

    def fingerprint(self) -> str:
        return fingerprint(self.kind, self._folder)

    def canonical(self, phrase: str) -> str:
        return normalise(phrase)

    def tokenise(self, phrases: Sequence[str]) -> list[list[int] | Failure]:
        return [
            ids if len(ids) <= self._max_tokens else too_many_tokens(len(ids), self._max_tokens)
            for ids in token_ids(self._tokenizer, phrases)
        ]

    def rate(self, batch: Sequence[list[int]]) -> list[RawRating]:
        # One run for each length: nothing is padded, so no phrase can affect another.
        by_length = defaultdict(list)
        for position, ids in enumerate(batch):
            by_length[len(ids)].append(position)
        rated = {}
        for positions in by_length.values():
            inputs = np.array([batch[position] for position in positions], dtype=np.int64)
            ratings, in_domain = self._session.run(["ratings", "in_domain"], {"token_ids": inputs})
            for position, row, probability in zip(positions, ratings.tolist(), in_domain.tolist(), strict=True):
                rated[position] = RawRating(tuple(row), probability >= 0.5)
        return [rated[position] for position in range(len(batch))]

    def in_domain(self, phrases: Sequence[str]) -> list[bool]:
        return [rated.in_domain for rated in self.rate(token_ids(self._tokenizer, [*map(normalise, phrases)]))]


def token_ids(tokenizer: Tokenizer, phrases: Sequence[str]) -> list[list[int]]:
    """A phrase of bare punctuation has no tokens left, and is read as one unknown word."""
    return [_whole_words(tokenizer, phrase) or tokenizer.encode(phrase).ids or [UNKNOWN_TOKEN_ID] for phrase in phrases]


def _whole_words(tokenizer: Tokenizer, phrase: str) -> list[int] | None:
    """Most phrases have a token for every word, and looking those up is ten times faster than encoding."""
    ids = [tokenizer.token_to_id(word) if word.isalpha() else None for word in phrase.split(" ")]
    return None if None in ids else cast("list[int]", ids)
