import errno
import os

import pytest

from ascend_tui.editing import source_file

TEXT = "a = 1  # 加法\nb = 2\n"
GBK = "# coding: gbk\n"


def edit(path, old, new):
    source = source_file.read(path)
    assert "\r" not in source.text and "\ufeff" not in source.text
    source_file.write(path, source.text.replace(old, new), source)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_save_keeps_the_encoding_and_line_ends(tmp_path, encoding, end):
    path = tmp_path / "k.py"
    path.write_bytes(TEXT.replace("\n", end).encode(encoding))
    edit(path, "b = 2", "b = 3\nc = 4")
    assert path.read_bytes() == f"a = 1  # 加法{end}b = 3{end}c = 4{end}".encode(encoding)


def test_mixed_line_ends_stay_with_their_lines(tmp_path):
    path = tmp_path / "k.py"
    path.write_bytes(b"a\r\nb\nc\r\nd")
    edit(path, "a\n", "new\na\n")
    assert path.read_bytes() == b"new\r\na\r\nb\nc\r\nd"


def test_the_coding_comment_decides(tmp_path):
    path = tmp_path / "k.py"
    path.write_bytes((GBK + TEXT).encode("gbk"))
    edit(path, "加", "减")
    assert path.read_bytes() == (GBK + TEXT).replace("加", "减").encode("gbk")
    edit(path, GBK, "")
    assert path.read_bytes() == TEXT.replace("加", "减").encode()


def test_a_character_outside_the_encoding_is_named(tmp_path):
    path = tmp_path / "k.py"
    path.write_bytes((GBK + TEXT).encode("gbk"))
    with pytest.raises(UnicodeError) as error:
        edit(path, "b = 2", "# ñ")
    assert "'ñ' in line 3" in source_file.reason(error.value)
    assert path.read_bytes() == (GBK + TEXT).encode("gbk")


def test_a_save_keeps_the_symlink_and_permissions(tmp_path):
    real, link = tmp_path / "real.py", tmp_path / "link.py"
    real.write_text("a = 1\n")
    real.chmod(0o750)
    link.symlink_to(real)
    edit(link, "1", "2")
    assert link.is_symlink() and real.read_text() == "a = 2\n"
    assert real.stat().st_mode & 0o777 == 0o750


def test_a_full_disk_leaves_the_file_whole_and_no_litter(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path = tmp_path / "k.py"
    path.write_text("a = 1\n")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        edit(path, "1", "2")
    assert path.read_text() == "a = 1\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "latin-1"])
def test_a_cpp_file_keeps_every_byte_that_was_not_edited(tmp_path, encoding):
    path, comment = tmp_path / "k.asc", "café " if encoding == "latin-1" else "加法 coding: ascii"
    path.write_bytes(f"// {comment}\r\nint a = 1;\nint b;\r\n".encode(encoding))
    assert comment in source_file.read(path).text
    edit(path, "int b", "int c")
    assert path.read_bytes() == f"// {comment}\r\nint a = 1;\nint c;\r\n".encode(encoding)


def test_a_save_keeps_hard_links_and_a_failed_one_leaves_both_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    path, link = tmp_path / "k.py", tmp_path / "link.py"
    path.write_text("a = 1000\n")
    os.link(path, link)
    edit(path, "1000", "2")
    assert link.read_text() == "a = 2\n" and path.samefile(link)
    monkeypatch.setattr(os, "fsync", full)
    for longer_or_shorter in ("b = 3000", ""):
        with pytest.raises(OSError, match="No space"):
            edit(path, "a = 2", longer_or_shorter)
        assert link.read_text() == "a = 2\n"
