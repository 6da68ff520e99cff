"""Fetches the GAPA ratings at a pinned revision.

Rater ids are personal data. The files are read in memory, not through the Hub's cache, and each id is
replaced by a keyed hash whose key is then thrown away.
"""

import csv
import hmac
import io
import secrets
from pathlib import Path

import httpx
from huggingface_hub import hf_hub_url

from connote_core.clients.connection import describe
from connote_core.errors import ResponseError, UnreachableError
from connote_core.storage import replacing, require_unused

DATA_SET = "alisa-yingjia-wan/gapa"
REVISION = "13b0e8261127bdb3459ee81619641b649d6b2128"

_SOURCES = ("llm", "human", "novel")
_KEPT = ("attribute", "person_term", "rating")
_RATER = "prolific_id"
_TIMEOUT_SECONDS = 60


def fetch_gapa(out: Path) -> int:
    """Write `ratings.csv`, one row a rating, into a new folder. Return the number of ratings."""
    require_unused(out)
    key = secrets.token_bytes(32)
    rows = [
        [*(row[column] for column in _KEPT), source, hmac.new(key, row[_RATER].encode(), "sha256").hexdigest()[:16]]
        for source in _SOURCES
        for row in _download(f"clean/{source}.csv")
    ]
    with replacing(out) as draft:
        draft.mkdir()
        with (draft / "ratings.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([[*_KEPT, "source", "rater"], *rows])
    return len(rows)


def _download(name: str) -> list[dict[str, str]]:
    url = hf_hub_url(DATA_SET, name, repo_type="dataset", revision=REVISION)
    try:
        response = httpx.get(url, follow_redirects=True, timeout=_TIMEOUT_SECONDS)
    except httpx.RequestError as error:
        detail = f"cannot reach the Hugging Face Hub for {DATA_SET}: {describe(error)}; HF_ENDPOINT can name a mirror"
        raise UnreachableError(detail) from error
    if not response.is_success:
        raise ResponseError(
            f"the Hub answered {response.status_code} for {name} of {DATA_SET}", status=response.status_code
        )
    reader = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig", "replace"), newline=""), restval="")
    if missing := [column for column in (*_KEPT, _RATER) if column not in (reader.fieldnames or ())]:
        raise ResponseError(f"{name} of {DATA_SET} has no column {missing[0]!r}")
    return list(reader)
