import pytest

from hide_core.errors import HideError
from hide_core.files import MAX_TEXT_BYTES, read_text, write_atomically


def test_a_reader_keeps_the_whole_old_file_while_it_is_replaced(tmp_path):
    path = tmp_path / "new" / "file"
    write_atomically(path, b"old")
    with path.open("rb") as reader:
        write_atomically(path, b"newer")
        assert reader.read() == b"old"
    assert path.read_bytes() == b"newer"
    assert list(path.parent.iterdir()) == [path]


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_TEXT_BYTES + 1)
    with pytest.raises(HideError, match="larger than the limit"):
        read_text(tmp_path / "huge")


def test_a_directory_is_not_text(tmp_path):
    with pytest.raises(HideError, match="cannot read"):
        read_text(tmp_path)
