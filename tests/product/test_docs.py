"""The examples in the README and in docs/ run, and their links lead somewhere."""

import json
import re
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[2]
RELEASED = sorted(Path(__file__).with_name("released_examples").glob("*.txt"))
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def script(page):
    """The page's Python blocks, each on the lines where it stands, so that a traceback
    points into the page.
    """
    text, code = page.read_text("utf-8"), ""
    for block in FENCE.finditer(text):
        if block[1] == "python":
            code += (
                "\n" * (text.count("\n", 0, block.start(2)) - code.count("\n"))
                + block[2]
            )
    return code


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in map(
        urlsplit, re.findall(r"(?:\]\(|\bsrc=\"|\bhref=\")([^\s)\"]+)", text)
    ):
        target = page.parent / unquote(link.path) if link.path else page
        if link.scheme:
            continue
        if not target.exists():
            yield link.geturl()
        elif link.fragment and target.suffix == ".md":
            headings = re.findall(r"^#+ (.+)", prose(target), re.MULTILINE)
            if unquote(link.fragment) not in {
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            }:
                yield link.geturl()


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES + RELEASED if script(page)],
    ids=lambda page: page.name,
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path):
    code = f"exec(compile({script(page)!r}, {str(page)!r}, 'exec'))"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_resolve(page):
    assert list(broken_links(page)) == []


def test_these_checks_see_what_they_should(tmp_path):
    page = tmp_path / "page.md"
    links = (
        "[a](page.md#a-title) [b](#other) ![c](gone.png) "
        "[d](https://example.invalid) `x[0](y)`"
    )
    page.write_text(
        f"# A title\n```python\nx = 1\n```\n```sh\nls\n```\n{links}\n"
        "```python\ny = x\n```\n"
    )
    assert list(broken_links(page)) == ["#other", "gone.png"]
    assert script(page) == "\n\nx = 1\n" + "\n" * 6 + "y = x\n"


@pytest.fixture
def gallery():
    return runpy.run_path(str(ROOT / "docs" / "gallery.py"))


def test_the_gallery_names_a_figure_of_every_notebook(gallery):
    notebooks = sorted((ROOT / "notebooks").glob("*.ipynb"))
    assert list(gallery["MAIN_FIGURES"]) == [path.stem for path in notebooks]
    for path in notebooks:
        code = "".join(
            "".join(cell["source"])
            for cell in json.loads(path.read_text("utf-8"))["cells"]
        )
        assert re.search(
            rf'plots\.show\(\s*[^"]*"{gallery["MAIN_FIGURES"][path.stem]}"', code
        ), path.name


def test_the_gallery_is_built_from_a_whole_report_or_not_at_all(gallery, tmp_path):
    reports, docs = tmp_path / "reports", tmp_path / "docs"
    docs.mkdir()
    for name, figure in gallery["MAIN_FIGURES"].items():
        with pytest.raises(SystemExit, match=name):
            gallery["build"](reports, docs)
        assert list(docs.iterdir()) == []
        (reports / name).mkdir(parents=True)
        (reports / name / f"{figure}.png").write_text(name)
        (reports / name / "run.json").write_text(json.dumps({"title": f"On {name}"}))
        output = {
            "metadata": {
                "blocknorm_figure": figure,
                "image/png": {"alt": f"Caption of {name}."},
            }
        }
        (reports / f"{name}.ipynb").write_text(
            json.dumps({"cells": [{"outputs": [output]}]})
        )
    gallery["build"](reports, docs)
    page = (docs / "gallery.md").read_text("utf-8")
    assert [
        (docs / link).read_text() for link in re.findall(r"!\[.*\]\((.+)\)", page)
    ] == list(gallery["MAIN_FIGURES"])
    assert re.findall(r"Caption of (\w+)", page) == list(gallery["MAIN_FIGURES"])
