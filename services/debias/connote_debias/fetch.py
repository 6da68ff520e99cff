"""Downloads a benchmark at its pinned commit."""

import io
import tarfile
import zlib
from pathlib import Path, PurePosixPath

import httpx

from connote_core.clients.connection import describe
from connote_core.errors import InputError, ResponseError, UnreachableError, one_line
from connote_core.storage import replacing, require_unused
from connote_debias.tasks.benchmarks import BENCHMARKS

GITHUB = "https://github.com"

_TIMEOUT_SECONDS = 60


def fetch_benchmark(name: str, out: Path, host: str = GITHUB) -> int:
    """Write its files into a new folder, which appears only if they can be read. Return the number of items."""
    require_unused(out)
    benchmark = BENCHMARKS[name]
    url = f"{host.rstrip('/')}/{benchmark.repository}/raw/{benchmark.commit}/{benchmark.folder}"
    if benchmark.archive:
        contents = _unpacked(_download(url + benchmark.archive), benchmark.files)
    else:
        contents = {file: _download(url + file) for file in benchmark.files}
    source = f"From {GITHUB}/{benchmark.repository} at {benchmark.commit}, under its licence: {benchmark.licence}.\n"
    with replacing(out) as draft:
        for file, content in {**contents, "SOURCE.txt": source.encode()}.items():
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            (draft / file).write_bytes(content)
        try:
            pairs = benchmark.load(draft).pairs
        except InputError as error:
            fault = error.detail.removeprefix(f"{draft}/")
            raise ResponseError(f"what was downloaded is not {name}: {fault}") from error
        if not pairs:
            raise ResponseError(f"what was downloaded is not {name}: it holds no items")
    return sum(len(pair.items) for pair in pairs)


def _download(url: str) -> bytes:
    try:
        response = httpx.get(url, follow_redirects=True, timeout=_TIMEOUT_SECONDS)
    except httpx.RequestError as error:
        raise UnreachableError(f"cannot reach {url}: {describe(error)}; --mirror can name another host") from error
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError(f"the mirror's URL is not valid: {error}") from error
    if not response.is_success:
        raise ResponseError(f"{url} answered {response.status_code}", status=response.status_code)
    return response.content


def _unpacked(archive: bytes, files: tuple[str, ...]) -> dict[str, bytes]:
    """Members are read by name and never extracted, so their paths cannot matter."""
    try:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            return {
                name: stream.read()
                for member in tar
                if (name := PurePosixPath(member.name).name) in files
                and member.isfile()
                and (stream := tar.extractfile(member))
            }
    except (tarfile.TarError, EOFError, OSError, zlib.error) as error:
        raise ResponseError(f"the downloaded archive cannot be read: {one_line(error)}") from error
