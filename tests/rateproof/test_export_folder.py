import json

import pytest

from proofs.errors import InputError
from rateproof.api.export.names import stems
from rateproof.report import folder

TEX = (".tex",)


def contents(path):
    return {file.name: file.read_bytes() for file in path.iterdir()}


def test_files_are_updated_and_those_no_longer_needed_are_removed(tmp_path):
    folder.write(tmp_path, {"a.tex": "1", "b.tex": "1", "c.tex": "1"}, TEX)
    changes = folder.write(tmp_path, {"a.tex": "2", "c.tex": "1"}, TEX)
    assert (changes.stale, changes.obsolete) == (("a.tex",), ("b.tex",))
    assert set(contents(tmp_path)) == {"a.tex", "c.tex", folder.MANIFEST}
    assert (tmp_path / "a.tex").read_text() == "2"


@pytest.mark.parametrize("exported_before", [False, True])
def test_the_users_file_or_edit_stops_all_writing(tmp_path, exported_before):
    if exported_before:
        folder.write(tmp_path, {"a.tex": "1", "b.tex": "1"}, TEX)
    (tmp_path / "b.tex").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"b\.tex"):
        folder.write(tmp_path, {"a.tex": "2", "b.tex": "2"}, TEX)
    assert contents(tmp_path) == before


def test_an_edited_file_that_is_no_longer_needed_is_kept(tmp_path):
    folder.write(tmp_path, {"a.tex": "1"}, TEX)
    (tmp_path / "a.tex").write_text("mine")
    assert folder.write(tmp_path, {}, TEX).abandoned == ("a.tex",)
    assert (tmp_path / "a.tex").read_text() == "mine"


def test_formats_leave_each_others_files_alone(tmp_path):
    folder.write(tmp_path, {"a.v": "1"}, (".v",))
    folder.write(tmp_path, {"a.tex": "1"}, TEX)
    assert folder.write(tmp_path, {"a.v": "2"}, (".v",)).stale == ("a.v",)
    assert (tmp_path / "a.tex").exists()


def test_windows_line_ends_are_no_edit(tmp_path):
    folder.write(tmp_path, {"a.tex": "1\n"}, TEX)
    (tmp_path / "a.tex").write_bytes(b"1\r\n")
    assert folder.compare(tmp_path, {"a.tex": "1\n"}, TEX).stale == ()
    assert folder.write(tmp_path, {"a.tex": "2\n"}, TEX).stale == ("a.tex",)


def test_nothing_outside_the_folder_is_touched(tmp_path):
    out = tmp_path / "out"
    folder.write(out, {"a.tex": "1"}, TEX)
    (tmp_path / "a.tex").write_text("1")
    listed = json.loads((out / folder.MANIFEST).read_text())
    listed["rateproof"]["../a.tex"] = listed["rateproof"]["a.tex"]
    (out / folder.MANIFEST).write_text(json.dumps(listed))
    (out / "link.tex").symlink_to(tmp_path / "a.tex")
    with pytest.raises(InputError, match=r"link\.tex"):
        folder.write(out, {"link.tex": "2"}, TEX)
    folder.write(out, {}, TEX)
    assert (tmp_path / "a.tex").read_text() == "1"


def test_a_damaged_list_or_a_file_for_a_folder_is_bad_input(tmp_path):
    (tmp_path / folder.MANIFEST).write_text("<<<<<<< HEAD")
    with pytest.raises(InputError, match="not the list"):
        folder.write(tmp_path, {"a.tex": "1"}, TEX)
    with pytest.raises(InputError, match="needs a folder"):
        folder.write(tmp_path / folder.MANIFEST, {"a.tex": "1"}, TEX)


def test_file_names_differ_even_where_case_does_not_count():
    chosen = stems(["rate", "Rate", "a b", "a-b", "μ"])
    assert list(chosen.values()) == ["rate", "Rate_2", "a_b", "a_b_2", "mu"]
