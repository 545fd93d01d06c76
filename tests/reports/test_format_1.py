"""Reports that release 0.1.0 wrote, at commit 1d718eb.

format_1.tar.xz is its folder for `report old.ipynb search.ipynb -p n 5`, less the copy
of MathJax. The second of those notebooks crashes.
"""

import json
import tarfile
from pathlib import Path

import pytest
from tiny_notebooks import (
    CHECK,
    NO_RIVAL,
    blocknorm,
    claims,
    contents,
    dead_links,
    page,
    write,
)

import blocknorm as bn
from blocknorm.reports.record import read_run


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path)
    return (tmp_path / "format_1").rename(tmp_path / "reports")


def test_a_record_is_read_whole(tmp_path):
    stored = Path(__file__).with_name("format_1_run.json")
    read_run(stored).write(tmp_path)
    written = json.loads((tmp_path / "run.json").read_text())
    expected = json.loads(stored.read_text()) | {
        "format": 2,
        "grid": [],
        "defaults": {},
    }
    added = NO_RIVAL | {"run": "reports"}
    expected["claims"] = [claim | added for claim in expected["claims"]]
    assert written == expected


def test_its_claims_load_with_their_parameters(old):
    table = bn.load_claims(old)
    assert table[["id", "verdict"]].values.tolist() == [
        ["old.n", "holds"],
        ["search.runs", "fails"],
    ]
    assert (table.n[0], table.name[0]) == (5, "line")


@pytest.mark.slow
def test_the_folder_takes_a_new_run_and_keeps_all_that_it_had(old, tmp_path):
    earlier = claims(old)
    stored = {
        path: data
        for path, data in contents(old).items()
        if path.suffix == ".ipynb" or path.parent != old
    }
    write(tmp_path / "tiny.ipynb", CHECK)
    assert blocknorm(tmp_path, "report", "tiny.ipynb").returncode == 0

    assert len(stored) == 8 and stored.items() <= contents(old).items()
    *kept, new = claims(old)
    assert kept == [one | NO_RIVAL | {"run": one["notebook"]} for one in earlier]
    assert new["id"] == "tiny.n" and dead_links(old) == []
    found = page(old / "old.html").article
    assert found.select_one(".settings").text == "n = 5"
    assert (
        len(found.select("img")) == 2
        and found.select_one(".tag_solution").text.count("42") == 1
    )
    assert found.find("a", href="old/coefficients.csv")
    assert "ZeroDivisionError" in page(old / "search.html").article.text
    assert page(old / "index.html").form["action"] == "_search.html"


@pytest.mark.slow
def test_a_crash_does_not_replace_one_of_its_runs(old, tmp_path):
    before = contents(old / "old")
    write(tmp_path / "old.ipynb", "1 / 0")
    assert blocknorm(tmp_path, "report", "old.ipynb").returncode == 1
    assert contents(old / "old") == before
