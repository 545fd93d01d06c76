"""Moving files into the reports folder, with a kill at every step."""

import itertools
import os

import pytest

from blocknorm.reports import catalogue
from blocknorm.reports.folder import ReportFolder, list_files


class Killed(BaseException):
    pass


def send(folder, texts, replaces):
    with folder.scratch() as scratch:
        for name, text in texts.items():
            (scratch / "new" / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "new" / name).write_text(text)
        folder.send(scratch / "new", replaces)


def kill_at_step(monkeypatch, last):
    """Stop just before the given change to the file system."""
    steps = itertools.count()

    def counted(change):
        def step(*arguments, **options):
            if next(steps) == last:
                raise Killed
            return change(*arguments, **options)

        return step

    for name in ("replace", "unlink", "rmdir", "mkdir"):
        monkeypatch.setattr(os, name, counted(getattr(os, name)))


def test_a_delivery_that_is_killed_at_any_step_is_finished_by_the_next(tmp_path):
    old = {"a/1": "old", "a/deep/2": "old", "a.ipynb": "old", "b/1": "other"}
    new = {"a/1": "new", "a/3": "new", "a.ipynb": "new"}
    for last in itertools.count():
        folder = ReportFolder(tmp_path / str(last))
        send(folder, old, [])
        folder.deliver()
        send(folder, new, ["a/", "a.ipynb"])
        was_killed = False
        with pytest.MonkeyPatch.context() as monkeypatch:
            kill_at_step(monkeypatch, last)
            try:
                folder.deliver()
            except Killed:
                was_killed = True
        folder.deliver()

        found = list_files(folder.root)
        del found[".blocknorm.json"], found[".blocknorm.lock"]
        assert folder.manifest().files == found
        texts = {name: (folder.root / name).read_text() for name in found}
        assert texts == new | {"b/1": "other"}
        if not was_killed:
            break
    assert last > 10


def test_a_file_that_the_user_changed_after_a_kill_is_not_replaced(tmp_path):
    folder = ReportFolder(tmp_path)
    send(folder, {"a/1": "old", "a/2": "old"}, [])
    folder.deliver()
    send(folder, {"a/1": "new"}, ["a/"])
    for name in ("a/1", "a/2"):
        (tmp_path / name).write_text("mine")
    with pytest.raises(catalogue.Refusal, match="a/1 is in the way"):
        folder.deliver()
    (tmp_path / "a/1").rename(tmp_path / "kept")
    folder.deliver()
    assert [(tmp_path / name).read_text() for name in ("a/1", "a/2")] == ["new", "mine"]


def test_only_scratch_that_nobody_holds_is_swept(tmp_path):
    folder = ReportFolder(tmp_path)
    (tmp_path / ".unfinished-dead/files").mkdir(parents=True)
    with folder.scratch() as scratch:
        folder.sweep()
        assert list(tmp_path.glob(".unfinished-*")) == [scratch]
