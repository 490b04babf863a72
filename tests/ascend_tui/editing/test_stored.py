import hashlib
import json

import pytest

from ascend_tui.editing.drafts import Draft
from ascend_tui.editing.stored import Stored


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state" / "ascend-tui"


def reopened():
    reports, loaded = [], []
    stored = Stored("settings", reports.append)
    stored.load(loaded.append)
    return stored, loaded, reports


def test_state_comes_back_and_carries_its_format(state):
    reopened()[0].save({"dark": False})
    assert json.loads((state / "settings.json").read_text())["format"] == 1
    assert reopened()[1:] == ([{"dark": False}], [])


@pytest.mark.parametrize("damage", [b"", b'{"format": 1, "da', b"\xff\x00", b"[]", b'{"format": "1"}', b"[" * 9999])
def test_damaged_state_is_reported_and_kept(state, damage):
    state.mkdir(parents=True)
    for _ in range(2):
        (state / "settings.json").write_bytes(damage)
        stored, loaded, reports = reopened()
        assert not loaded and "damaged" in reports[0]
        stored.save("new")
    assert [path.read_bytes() for path in state.glob("*.damaged-*")] == [damage, damage]
    assert reopened()[1] == ["new"]


def test_newer_state_is_reported_and_left_alone(state):
    state.mkdir(parents=True)
    (state / "settings.json").write_text(newer := '{"format": 2, "data": 1}')
    stored, loaded, reports = reopened()
    stored.save("new")
    assert not loaded and "newer" in reports[0]
    assert (state / "settings.json").read_text() == newer


def test_a_state_folder_that_cannot_be_made_is_reported(state):
    state.parent.write_text("a file")
    stored, _, reports = reopened()
    stored.save("new")
    stored.save("new")
    assert len(reports) == 1 and "cannot be saved" in reports[0]
    state.parent.unlink()
    stored.save("new")
    assert reopened()[1] == ["new"]


def draft_of(file):
    draft, loaded = Draft(file, pytest.fail), []
    draft.load(loaded.append)
    return draft, loaded


def test_two_ides_on_one_file_keep_their_own_drafts_and_both_come_back(state, tmp_path):
    first, _ = draft_of(tmp_path / "k.py")
    first.save("first")
    second, loaded = draft_of(tmp_path / "k.py")
    assert loaded == []
    for text in ("second", None, "second again"):
        second.save(text)
    first.close()
    second.close()
    back = []
    for more in (True, False):
        draft, loaded = draft_of(tmp_path / "k.py")
        assert draft.more == more
        back += loaded
        draft.save(None)
        draft.close()
    assert sorted(back) == ["first", "second again"]


def test_a_draft_of_the_first_release_comes_back(state, tmp_path):
    (state / "drafts").mkdir(parents=True)
    name = hashlib.sha256(bytes(tmp_path / "k.py")).hexdigest()[:24]
    (state / "drafts" / f"{name}.json").write_text('{"format": 1, "data": {"base": "a", "text": "b"}}')
    draft, loaded = draft_of(tmp_path / "k.py")
    draft.close()
    assert loaded == [{"base": "a", "text": "b"}]
