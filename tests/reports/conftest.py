"""One finished report, and a fresh copy of it for each test."""

import os
import shutil

import pytest
from tiny_notebooks import (
    CHECK,
    DRAW,
    blocknorm,
    write,
)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a {curly} folder")
    show = "print(repr((n, sizes, flag, name, profile, seed)))"
    write(
        folder / "tiny.ipynb",
        DRAW,
        CHECK,
        show,
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    words = (
        "report -p n 1e6 -p sizes [4,1e3] tiny.ipynb "
        "-p flag true -p name 007 --profile quick"
    )
    done = blocknorm(folder, *words.split(), env=os.environ | {"MPLBACKEND": "Agg"})
    assert (done.returncode, done.stderr) == (0, "")
    return folder


@pytest.fixture
def here(finished, tmp_path, monkeypatch):
    """A working directory that holds tiny.ipynb and an earlier report on it."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
