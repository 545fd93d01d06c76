"""Tiny notebooks, and ways to run a report on them and to read it."""

import json
import signal
import subprocess
import sys
import time
from subprocess import PIPE
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

COMMAND = [sys.executable, "-m", "blocknorm.reports"]
PARAMETERS = """n = 3  # a count
sizes = [1, 2]  # some sizes
flag = False  # a switch
name = "line"  # the figure's name
profile = "full"  # quick or full
seed = 0  # of every draw"""
CHECK = """import blocknorm as bn
bn.check("tiny.n", "n is <b>large</b>", source="ours", predicted=float("nan"),
         measured=n, allowance=(2, float("inf")), figure=name);"""
DRAW = """from blocknorm import plots
fig, ax = plots.figure()
ax.plot(sizes)
plots.show(fig, name, {"size": sizes}, "A line.")"""

NO_RIVAL = {"rival": None, "rival_ruled_out": None, "counter_example": False}


def write(path, *code):
    cells = [nbformat.v4.new_markdown_cell("# Tiny <i> & co")]
    cells.append(
        nbformat.v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
    )
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=cells
            + [
                nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell
                for cell in code
            ]
        ),
        path,
    )


def blocknorm(folder, *words, **options):
    return subprocess.run(
        [*COMMAND, *words], cwd=folder, capture_output=True, text=True, **options
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def claims(folder):
    return json.loads((folder / "claims.json").read_text(), parse_constant=pytest.fail)


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


def wait_for(name):
    return f"import os, time\nwhile not os.path.exists({name!r}): time.sleep(0.05)"


def touch(name):
    return f"open({name!r}, 'w').close()"


def _heed_signals():
    """A background job is born ignoring these."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def start(*words, **options):
    """A command in a process group of its own, as in a terminal."""
    return subprocess.Popen(
        [*COMMAND, *words],
        stdout=PIPE,
        stderr=PIPE,
        text=True,
        process_group=0,
        preexec_fn=_heed_signals,
        **options,
    )


def wait_until(is_so):
    deadline = time.monotonic() + 300  # only a test that fails waits this long
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def dead_links(folder):
    """Every link, picture or script of the book that leads to no file or anchor."""
    pages = {path.name: page(path) for path in folder.glob("*.html")}
    anchors = {
        name: {tag["id"] for tag in found.select("[id]")}
        for name, found in pages.items()
    }
    dead = []
    for name, found in pages.items():
        for tag in found.select("[href], [src], [action]"):
            address = urlsplit(tag.get("href") or tag.get("src") or tag.get("action"))
            if address.scheme in ("data", "javascript"):
                continue
            target = unquote(address.path) or name
            anchor = unquote(address.fragment)
            if (
                address.netloc
                or not (folder / target).is_file()
                or (anchor and anchor not in anchors[target])
            ):
                dead.append((name, address.geturl()))
    return dead
