"""Why a file is not read, and which kinds of file cannot hold a description."""

from pathlib import PurePath

from connote.documents.kinds import format_by_name
from connote.linting.paths import printable
from connote.linting.records import SkippedFile

# Their "description" is of software.
_MANIFESTS = frozenset({"package.json", "package-lock.json", "composer.json", "manifest.json", "pnpm-lock.yaml"})
_MEDIA_AND_TOOLING = (
    # Pictures, sound, video and fonts
    ".png .jpg .jpeg .gif .webp .avif .ico .bmp .tif .tiff .heic .psd .mp3 .wav .ogg .flac .m4a .mp4 .mov .webm .avi"
    " .mkv .woff .woff2 .ttf .otf .eot"
    # Styles, compiled code, model weights and tools' own files
    " .css .scss .sass .less .map .pyc .so .dll .dylib .exe .o .class .wasm .onnx .safetensors .pt .npy .npz .lock"
    " .gitignore .gitattributes .gitkeep .gitmodules .editorconfig .dockerignore .nojekyll .ds_store"
    " connote.toml pyproject.toml"
)
_WITHOUT_DESCRIPTIONS = frozenset(_MEDIA_AND_TOOLING.split())


def cannot_describe(name: str) -> bool:
    path = PurePath(name.lower())
    return not _WITHOUT_DESCRIPTIONS.isdisjoint((path.suffix, path.name)) or path.name.startswith("._")


def unreadable_kind(name: str) -> SkippedFile | None:
    """For a file that was only come across, and is not of a kind that is read."""
    path = PurePath(name)
    if path.name in _MANIFESTS:
        return skipped(name, "manifest", "is a package manifest")
    if format_by_name(name):
        return None
    kind = path.suffix.lower() or "without an extension"
    return skipped(name, kind, "is of a kind that has no reader; name it to have it read by its content")


def skipped(name: str, kind: str, reason: str) -> SkippedFile:
    return SkippedFile(path=printable(name), kind=printable(kind), reason=printable(reason))
