import errno
import os
import queue
from contextlib import closing

import pytest

from ascend_tui.runner import watch
from ascend_tui.runner.watch import Watcher


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "k.py"
    path.write_text("old")
    return path


@pytest.fixture
def seen(path):
    """The file's content at each report."""
    seen = queue.Queue()
    with closing(Watcher(lambda: seen.put(watch.content(path)))) as watcher:
        watcher.watch([path])
        yield seen


def until(seen, wanted):
    reports = [seen.get(timeout=30)]
    while reports[-1] != wanted:
        reports.append(seen.get(timeout=30))
    return reports


def rename_over(path, text):
    path.with_suffix(".tmp").write_text(text)
    os.replace(path.with_suffix(".tmp"), path)


def keep_a_backup(path, text):
    path.rename(path.with_suffix(".py~"))
    path.write_text(text)


@pytest.mark.parametrize("save", [rename_over, keep_a_backup, lambda path, text: path.write_text(text)])
def test_every_way_of_saving_is_seen_again_and_again(path, seen, save):
    for text in ("one", "two"):
        save(path, text)
        assert until(seen, text.encode())


def test_only_content_counts(path, seen):
    path.read_text()
    path.touch()
    rename_over(path, "old")
    path.with_name("other.py").write_text("other")
    with pytest.raises(queue.Empty):
        seen.get(timeout=0.2)


def test_a_burst_is_folded_and_ends_on_the_last_save(path, seen):
    for number in range(100):
        rename_over(path, str(number))
    assert len(until(seen, b"99")) < 50


def test_deleting_and_restoring_the_folder(path, seen):
    path.unlink()
    path.parent.rmdir()
    assert until(seen, None) == [None]
    path.parent.mkdir()
    path.write_text("back")
    assert until(seen, b"back")


def test_it_works_with_no_watch_handles_left(path, monkeypatch, request):
    def refuse(*_, **__):
        raise OSError(errno.EMFILE, "inotify instance limit reached")

    monkeypatch.setattr(watch.Observer, "schedule", refuse)
    seen = request.getfixturevalue("seen")
    rename_over(path, "new")
    assert until(seen, b"new") == [b"new"]
