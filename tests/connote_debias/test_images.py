"""Reading images from folders and uploads."""

import base64
import io
import json
import os
import random
from unicodedata import normalize

import pytest
from PIL import Image

from connote_core.debias.protocol import ImageLimits
from connote_core.errors import InputError
from connote_debias import images
from connote_debias.images import read_images
from connote_debias.spec import ImageSpec
from tests.support.simulated_describer import image_folder, picture

KINDS = {"JPEG": "image/jpeg", "PNG": "image/png", "WEBP": "image/webp"}


def from_folder(folder):
    return read_images(ImageSpec(instruction="Describe.", set="ours"), {"ours": folder})


def from_uploads(**contents):
    uploads = [
        {"name": name, "data": data if isinstance(data, str) else base64.b64encode(data)}
        for name, data in contents.items()
    ]
    return read_images(ImageSpec(instruction="Describe.", uploads=uploads), {})


def reasons(collection):
    return {each.image: each.reason for each in collection.skipped}


def noise(kind, **options):
    Image.frombytes("RGB", (32, 32), random.Random(0).randbytes(3 * 32 * 32)).save(
        file := io.BytesIO(), kind, **options
    )
    return file.getvalue()


@pytest.mark.parametrize("kind", KINDS)
def test_an_image_is_known_by_its_content_and_sent_unchanged(tmp_path, kind):
    (tmp_path / "named wrongly.JPG").write_bytes(content := noise(kind))
    [image] = from_folder(tmp_path).images
    assert image.data_url() == f"data:{KINDS[kind]};base64,{base64.b64encode(content).decode()}"
    assert from_uploads(a=image.data_url()).images[0].digest == image.digest


def test_a_phones_photo_with_a_second_picture_or_a_trailer_is_a_jpeg():
    photos = from_uploads(
        a=noise("MPO", save_all=True, append_images=[Image.new("RGB", (4, 4))]), b=noise("JPEG") + b"video"
    )
    assert [each.media_type for each in photos.images] == ["image/jpeg"] * 2


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_cut_short_is_skipped_and_a_damaged_one_never_raises(kind):
    whole, draw = noise(kind), random.Random(0)
    cut = from_uploads(**{f"{length}": whole[:length] for length in range(0, len(whole) - 12, 7)})
    assert (cut.images, set(reasons(cut).values())) == ([], {"is not a whole JPEG, PNG or WebP image"})
    places = [draw.randrange(200) for _ in range(300)]
    damaged = from_uploads(**{f"{n}": whole[:at] + draw.randbytes(2) + whole[at + 2 :] for n, at in enumerate(places)})
    assert len(damaged.images) + len(damaged.skipped) == len(places)


def test_what_cannot_be_used_is_named_and_the_rest_go_on(tmp_path):
    folder = image_folder(tmp_path / "ours", 3)
    (folder / "2.png").unlink()
    (folder / "again.png").write_bytes(picture(0))
    (folder / "moving.gif").write_bytes(picture(5, "GIF"))
    (folder / "gone.png").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.png")
    for not_an_image in ("README.md", ".DS_Store", "._0.png"):
        (folder / not_an_image).write_text("x")
    collection = from_folder(folder)
    assert [(each.name, each.scene, each.gender) for each in collection.images] == [
        ("0.png", "scene 0", "woman"),
        ("1.png", "scene 0", "man"),
    ]
    assert reasons(collection) == {
        "2.png": "is in the metadata, but not in the folder",
        "again.png": "is the same file as 0.png",
        "moving.gif": "is not a whole JPEG, PNG or WebP image",
        "gone.png": "cannot be read: No such file or directory",
        "pipe.png": "is not a file",
    }


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("metadata.csv", "\ufeffFile Name;Scene;Gender;text\r\ntrain\\café.png;7 ;;A cook\r\n".encode()),
        ("metadata.csv", "file_name,scene\n./train/café.png,7\n".encode("cp1252")),
        ("train/metadata.jsonl", json.dumps({"file_name": "café.png", "scene": 7, "gender": None}).encode()),
    ],
)
def test_metadata_is_read_as_it_is_really_saved(tmp_path, file, content):
    (tmp_path / "train").mkdir()
    (tmp_path / "train" / normalize("NFD", "café.png")).write_bytes(picture(0))
    (tmp_path / file).write_bytes(content)
    collection = from_folder(tmp_path)
    assert ([(each.name, each.scene, each.gender) for each in collection.images], collection.skipped) == (
        [("train/café.png", "7", None)],
        [],
    )


def test_a_file_that_was_replaced_is_read_again(tmp_path):
    (file := tmp_path / "a.png").write_bytes(picture(0))
    [first] = from_folder(tmp_path).images
    file.write_bytes(noise("PNG"))
    assert from_folder(tmp_path).images[0].digest != first.digest


def test_metadata_cannot_name_a_file_outside_the_folder(tmp_path):
    folder = image_folder(tmp_path / "ours", 1)
    (tmp_path / "outside.png").write_bytes(picture(9))
    (folder / "metadata.csv").write_text("file_name\n../outside.png\n")
    collection = from_folder(folder)
    assert ([each.name for each in collection.images], list(reasons(collection))) == (["0.png"], ["../outside.png"])


def test_metadata_without_file_names_is_refused(tmp_path):
    (image_folder(tmp_path / "ours", 1) / "metadata.csv").write_text("picture,scene\n0.png,a\n")
    with pytest.raises(InputError, match=r"metadata\.csv.*file_name"):
        from_folder(tmp_path / "ours")


def test_limits(tmp_path, monkeypatch):
    Image.new("1", (10_000, 5_001)).save(huge := io.BytesIO(), "PNG")
    assert reasons(from_uploads(a=huge.getvalue())) == {"a": "is over the limit of 50,000,000 pixels"}
    monkeypatch.setattr(images, "IMAGE_LIMITS", ImageLimits(max_images=2, max_image_bytes=2**20))
    assert reasons(from_uploads(a=picture(0) + bytes(2**20))) == {"a": "is over the limit of 1 MiB"}
    with pytest.raises(InputError, match="holds over 2 images"):
        from_folder(image_folder(tmp_path / "ours", 3))


def test_an_upload_is_never_taken_for_a_path_or_a_url(tmp_path):
    path = image_folder(tmp_path / "ours", 1) / "0.png"
    collection = from_uploads(path=str(path), url=path.as_uri())
    assert not collection.images
    assert all("not a path or a URL" in reason for reason in reasons(collection).values())
