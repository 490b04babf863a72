"""Reads a source file, and saves it back as it was written: same encoding, line ends, permissions and links."""

import contextlib
import errno
import io
import os
import re
import shutil
import tempfile
import tokenize
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ascend_tui.debugger.line_mapping import unchanged_lines
from emulator.frontends.cpp.text import encoding_of
from emulator.frontends.languages import is_cpp

LINE_END = re.compile(r"\r\n|\r|\n")
FILE_ERRORS = (OSError, UnicodeError, SyntaxError)  # The last is how `tokenize` refuses an encoding.


@dataclass(frozen=True)
class Source:
    text: str  # Its lines end in "\n".
    ends: tuple[str, ...] = ()  # How they end in the file.
    bom: bool = False
    encoding: str | None = None  # Of a C++ file. A Python file names its own.

    def is_as_run(self, text: str) -> bool:
        """A run's copy of a file may have a line end added at its end."""
        return self.text.rstrip("\n") == text.rstrip("\n")


def read(path: Path) -> Source:
    if is_cpp(path):
        data = path.read_bytes()
        encoding = encoding_of(data)
        raw = data.decode(encoding)
        return Source(LINE_END.sub("\n", raw), tuple(LINE_END.findall(raw)), encoding == "utf-8-sig", encoding)
    with tokenize.open(path) as file:
        assert isinstance(file, io.TextIOWrapper)
        file.reconfigure(newline="")
        raw = file.read()
        return Source(LINE_END.sub("\n", raw), tuple(LINE_END.findall(raw)), file.encoding == "utf-8-sig")


def write(path: Path, text: str, like: Source) -> Source:
    """Save `text` in the manner of `like`. If this fails, the file is as it was."""
    *lines, last = text.split("\n")
    usual = Counter(like.ends).most_common(1)[0][0] if like.ends else "\n"
    ends = [usual] * len(lines)
    for old, new in unchanged_lines(like.text, text).items():
        if old <= len(like.ends) and new <= len(ends):
            ends[new - 1] = like.ends[old - 1]
    encoding = like.encoding or ("utf-8-sig" if like.bom else "utf-8" if is_cpp(path) else _declared_encoding(text))
    replace(path, ("".join(line + end for line, end in zip(lines, ends, strict=True)) + last).encode(encoding))
    return Source(text, tuple(ends), like.bom, encoding if is_cpp(path) else None)


def _declared_encoding(text: str) -> str:
    """The coding comment decides, so that the file stays readable when the user edits that comment."""
    return tokenize.detect_encoding(io.BytesIO(text.encode()).readline)[0]


def replace(path: Path, data: bytes) -> None:
    """Give a file new content in one step."""
    target = Path(os.path.realpath(path))
    # Renaming would get past a file's write protection.
    if target.exists() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
        raise PermissionError(errno.EACCES, "the file is read-only")
    if target.exists() and (target.stat().st_nlink > 1 or not os.access(target.parent, os.W_OK)):
        return _overwrite(target, data)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".ascend-tui-", dir=target.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            status = target.stat()
            with contextlib.suppress(OSError, AttributeError):  # Not every user, or every system, can set an owner.
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(target, draft)
        os.replace(draft, target)


def _overwrite(path: Path, data: bytes) -> None:
    """In place, since a rename would part the file from its hard links. A failure puts the old content back."""

    def put(content: bytes) -> None:
        with path.open("r+b") as file:  # Not truncated first: the old content keeps its room on a full disk.
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
            file.truncate()

    old = path.read_bytes()
    try:
        put(data)
    except OSError:
        with contextlib.suppress(OSError):
            os.truncate(path, len(old))
            put(old)
        raise


def reason(error: Exception) -> str:
    """Why a file could not be read or written, in a few words."""
    if isinstance(error, UnicodeEncodeError):
        line = error.object.count("\n", 0, error.start) + 1
        return f"{error.object[error.start]!r} in line {line} does not exist in the file's encoding"
    if isinstance(error, UnicodeDecodeError):
        return f"it is not {error.encoding} text, and no coding comment names its encoding"
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)
