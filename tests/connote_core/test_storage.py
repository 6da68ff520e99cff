import pytest

from connote_core.errors import InputError, ModelError
from connote_core.storage import StoredRecord, replacing, require_unused


class Note(StoredRecord):
    text: str


def test_a_record_reads_back_with_its_version(tmp_path):
    Note(text="a").write(tmp_path / "note.json")
    assert Note.read(tmp_path / "note.json").model_dump() == {"format_version": 1, "text": "a"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format_version": 2}', "format version 2.*upgrade"), ("{", "cannot read"), ("{}", "text: Field required")],
)
def test_a_record_that_cannot_be_used_says_why(tmp_path, content, cause):
    (tmp_path / "note.json").write_text(content)
    with pytest.raises(ModelError, match=cause):
        Note.read(tmp_path / "note.json")


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "note"
    path.write_text("old")

    def write():
        with replacing(path) as draft:
            draft.write_text("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write()
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("note", "old")]


def test_a_folder_that_filled_up_meanwhile_is_not_overwritten(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    require_unused(folder)
    (folder / "theirs").touch()
    with pytest.raises(InputError, match="cannot write"), replacing(folder) as draft:
        draft.mkdir()
    assert (folder / "theirs").exists()
    with pytest.raises(InputError, match="already exists"):
        require_unused(folder)
