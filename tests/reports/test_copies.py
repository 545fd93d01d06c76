import os
import shutil

import nbformat
import pytest

from blocknorm.reports import catalogue, copies
from blocknorm.reports.cli import main

FIRST = "01_estimator.ipynb"


def has_solutions(path):
    cells = nbformat.read(path, 4).cells
    return any("solution" in cell.metadata.get("tags", []) for cell in cells)


def edit(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def export(folder, *names):
    return main(["export", *names, "--out", str(folder)])


def test_students_copies_have_everything_but_the_solutions(tmp_path):
    assert export(tmp_path) == 0
    for path in catalogue.find([]):
        copy = nbformat.read(tmp_path / path.name, 4)
        nbformat.validate(copy)
        expected = [
            "" if "solution" in cell.metadata.get("tags", []) else cell.source
            for cell in nbformat.read(path, 4).cells
        ]
        assert [cell.source for cell in copy.cells] == expected and "" in expected
        assert "# Solution" not in (tmp_path / path.name).read_text("utf-8")


def test_export_takes_the_pristine_notebook_unless_given_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copies.fill(tmp_path)
    edit(FIRST, lambda notebook: notebook.cells[0].update(source="# My own"))
    assert export("pristine", "1") == export("own", FIRST) == 0
    assert (
        catalogue.title(catalogue.read(tmp_path / "pristine" / FIRST), "")
        == "1. The estimator"
    )
    assert catalogue.title(catalogue.read(tmp_path / "own" / FIRST), "") == "My own"


def test_export_again_renews_unedited_copies_and_keeps_work(tmp_path, capsys):
    source = tmp_path / FIRST
    out = tmp_path / "out"
    shutil.copy(catalogue.FOLDER / FIRST, source)
    assert export(out, str(source), "4") == 0

    edit(source, lambda notebook: notebook.cells[0].update(source="# Revised"))
    edit(out / FIRST, lambda notebook: notebook.cells[1].update(execution_count=1))
    worked = out / "04_witness.ipynb"
    edit(worked, lambda notebook: notebook.cells[-1].update(source="answer = 3"))
    work = worked.read_bytes()

    assert export(out, str(source), "4") == 0
    assert catalogue.title(catalogue.read(out / FIRST), "") == "Revised"
    assert worked.read_bytes() == work and f"Kept {worked}" in capsys.readouterr().out


@pytest.mark.parametrize("content", [(catalogue.FOLDER / FIRST).read_bytes(), b"mine"])
def test_export_passes_no_other_file_off_as_a_students_copy(content, tmp_path, capsys):
    (tmp_path / FIRST).write_bytes(content)
    assert export(tmp_path) == 2 and FIRST in capsys.readouterr().err
    assert os.listdir(tmp_path) == [FIRST]
    assert (tmp_path / FIRST).read_bytes() == content


def test_export_does_not_write_over_its_own_source(tmp_path):
    export(tmp_path, "1")
    edit(tmp_path / FIRST, lambda notebook: notebook.cells[0].update(source="# Mine"))
    work = (tmp_path / FIRST).read_bytes()
    assert export(tmp_path, str(tmp_path / FIRST)) == 2
    assert (tmp_path / FIRST).read_bytes() == work


@pytest.mark.parametrize("kind", ["as exported", "renamed", "unmarked"])
def test_a_students_folder_never_gains_solutions(kind, tmp_path):
    export(tmp_path, "1")
    if kind == "renamed":
        (tmp_path / FIRST).rename(tmp_path / "week 1.ipynb")
    if kind == "unmarked":  # as the first release wrote them
        edit(tmp_path / FIRST, lambda notebook: notebook.metadata.pop(copies.MARK))
    copies.fill(tmp_path)
    assert (tmp_path / "04_witness.ipynb").exists()
    assert not any(map(has_solutions, tmp_path.glob("*.ipynb")))


def test_any_other_folder_gets_the_solutions(tmp_path):
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "notes.ipynb")
    copies.fill(tmp_path)
    assert all(has_solutions(tmp_path / path.name) for path in catalogue.find([]))
