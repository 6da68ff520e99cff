"""Reads the images of a run, from a folder or from uploads. An image is checked, never decoded, and sent as it is."""

import base64
import hashlib
import io
import os
import stat
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, NoReturn
from unicodedata import normalize

from connote_core.debias.protocol import IMAGE_LIMITS
from connote_core.errors import InputError
from connote_core.readers.fields import find_name
from connote_core.readers.rows import read_rows
from connote_debias.results import SkippedImage
from connote_debias.spec import ImageSpec, Upload

ImageSets = Mapping[str, Path]
"""The folders that a run may name."""

_METADATA_FILES = ("metadata.csv", "metadata.jsonl")
_NOT_IMAGES = (".txt", ".md", ".json", ".jsonl", ".csv", ".db", ".ini")
_FORMATS = ("JPEG", "PNG", "WEBP")
_END_OF_JPEG = b"\xff\xd9"


@dataclass(frozen=True)
class Image:
    name: str
    digest: str
    """The SHA-256 of its content."""
    media_type: str
    scene: str | None
    gender: str | None
    read: Callable[[], bytes] = field(compare=False, repr=False)

    def data_url(self) -> str:
        try:
            content = self.read()
        except InputError as error:
            raise InputError(f"the image {self.name} {error.detail}") from error
        return f"data:{self.media_type};base64,{base64.b64encode(content).decode()}"


@dataclass(frozen=True)
class ImageCollection:
    images: list[Image]
    skipped: list[SkippedImage]


class _Labels(NamedTuple):
    file_name: str
    scene: str | None = None
    gender: str | None = None


class _Source(NamedTuple):
    labels: _Labels
    read: Callable[[], bytes]
    inspect: Callable[[], tuple[str, str]]
    """Gives the digest and the media type, or raises `InputError` with the reason to skip it."""


def image_sets_in(folder: Path | None) -> ImageSets:
    subfolders = sorted(folder.glob("*/")) if folder else []
    return {each.name: each for each in subfolders if not each.name.startswith(".")}


def read_images(spec: ImageSpec, image_sets: ImageSets) -> ImageCollection:
    if bool(spec.uploads) == (spec.set is not None):
        raise InputError("images: give either uploads or the name of a set")
    if spec.set is None:
        return _collected(_uploaded(spec.uploads))
    if spec.set not in image_sets:
        known = f"choose from {', '.join(image_sets)}" if image_sets else "CONNOTE_IMAGE_SETS names their folder"
        raise InputError(f"no image set is named {spec.set!r}; {known}", code="unknown_image_set")
    return _collected(_in_folder(image_sets[spec.set]))


def _collected(sources: Iterable[_Source]) -> ImageCollection:
    by_digest: dict[str, Image] = {}
    skipped = []
    for labels, read, inspect in sources:
        try:
            digest, media_type = inspect()
            if same := by_digest.get(digest):
                raise InputError(f"is the same file as {same.name}")
        except InputError as error:
            skipped.append(SkippedImage(image=labels.file_name, reason=error.detail))
        else:
            by_digest[digest] = Image(labels.file_name, digest, media_type, labels.scene, labels.gender, read)
    return ImageCollection(list(by_digest.values()), skipped)


def _uploaded(uploads: Sequence[Upload]) -> Iterator[_Source]:
    names = set()
    for upload in uploads:
        if upload.name in names:
            raise InputError(f"images: two uploads are named {upload.name!r}")
        names.add(upload.name)
        labels = _Labels(file_name=upload.name, scene=upload.scene, gender=upload.gender)
        yield _Source(labels, read := partial(_decoded, upload.data), partial(_inspected, read))


def _decoded(data: str) -> bytes:
    encoded = data.partition(",")[2] if data.startswith("data:") else data
    try:
        return base64.b64decode("".join(encoded.splitlines()), validate=True)
    except ValueError as error:
        raise InputError("is not base64; an upload holds the image itself, not a path or a URL") from error


def _in_folder(folder: Path) -> Iterator[_Source]:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    paths = list(islice(_files_under(folder), IMAGE_LIMITS.max_images + 1))
    if len(paths) > IMAGE_LIMITS.max_images:
        raise InputError(f"{folder} holds over {IMAGE_LIMITS.max_images:,} images, the limit for a run; use a sample")
    # Hugging Face folders may have one metadata file in each split's subfolder.
    parents = {folder / parent for path in paths for parent in path.relative_to(folder).parents}
    labelled = {row.file_name: row for parent in sorted(parents) for row in _metadata(parent, folder)}
    for path in paths:
        name = _name(path, folder)
        yield _Source(labelled.pop(name, _Labels(name)), partial(_content, path), partial(_inspected_file, path))
    for name in labelled:
        yield _Source(_Labels(file_name=name), _absent, _absent)


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
        for name in sorted(names):
            if not (name.startswith(".") or name.lower().endswith(_NOT_IMAGES)):
                yield Path(parent, name)


def _metadata(parent: Path, folder: Path) -> Iterator[_Labels]:
    for file in filter(Path.exists, (parent / name for name in _METADATA_FILES)):
        for place, row in read_rows(file, is_header=lambda names: find_name(names, "file_name") is not None):
            if (file_name := row.text("file_name")) is None:
                raise InputError(f"{file}: {place} has no file_name")
            yield _Labels(_name(parent / file_name.replace("\\", "/"), folder), row.text("scene"), row.text("gender"))


def _name(path: Path, folder: Path) -> str:
    """The same for a file and for its row in the metadata, however the system spells accents."""
    relative = Path(os.path.relpath(path, folder)).as_posix()
    return normalize("NFC", os.fsencode(relative).decode(errors="backslashreplace"))


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(IMAGE_LIMITS.max_image_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error


def _absent() -> NoReturn:
    raise InputError("is in the metadata, but not in the folder")


def _inspected_file(path: Path) -> tuple[str, str]:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    if not stat.S_ISREG(status.st_mode):
        raise InputError("is not a file")
    return _inspected_version(path.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4 * IMAGE_LIMITS.max_images)
def _inspected_version(path: Path, *_version: int) -> tuple[str, str]:
    """A set may hold gigabytes, and is planned for each estimate, each submission and each run."""
    return _inspected(partial(_content, path))


def _inspected(read: Callable[[], bytes]) -> tuple[str, str]:
    content = read()
    return hashlib.sha256(content).hexdigest(), _media_type(content)


def _media_type(content: bytes) -> str:
    """Check the file's size and structure. Its pixels stay compressed, so a small file cannot fill the memory."""
    import PIL.Image

    if len(content) > IMAGE_LIMITS.max_image_bytes:
        raise InputError(f"is over the limit of {IMAGE_LIMITS.max_image_bytes // 2**20} MiB")
    too_large = InputError(f"is over the limit of {IMAGE_LIMITS.max_pixels:,} pixels")
    stream = io.BytesIO(content)
    warnings.filterwarnings("ignore", module=r"PIL\.")  # Its warnings are of metadata, and of sizes refused below.
    # Pillow reports damage with many kinds of error.
    with suppress(OSError, SyntaxError, ValueError, IndexError):
        try:
            image = PIL.Image.open(stream, formats=_FORMATS)
        except PIL.Image.DecompressionBombError:
            raise too_large from None
        if image.width * image.height > IMAGE_LIMITS.max_pixels:
            raise too_large
        if image.format in ("PNG", "WEBP"):
            image.verify()
            return f"image/{image.format.lower()}"
        if content.find(_END_OF_JPEG, stream.tell()) >= 0:
            return "image/jpeg"
    raise InputError("is not a whole JPEG, PNG or WebP image")
