import pytest

from proofs.errors import InputError
from rateproof.report import files


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    def lines():
        yield "new"
        raise OSError("the disk is full")

    files.write(tmp_path / "a.csv", "μ\n")
    with pytest.raises(OSError, match="full"):
        files.write(tmp_path / "a.csv", lines())
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"a.csv": b"\xce\xbc\n"}


def test_a_link_and_the_permissions_outlast_a_write(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    files.write(tmp_path / "link", b"new")
    assert (tmp_path / "real").read_bytes() == b"new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600


def test_only_our_own_file_may_be_replaced(tmp_path):
    (tmp_path / "a").write_text("mine")
    files.reserve(tmp_path / "a", lambda content: content == b"mine", "ours", "out")
    with pytest.raises(InputError, match="is not ours, so it was left as it is"):
        files.reserve(tmp_path / "a", lambda content: content == b"other", "ours", "out")
    with pytest.raises(InputError, match="not a file"):
        files.reserve(tmp_path, lambda content: True, "ours", "out")
