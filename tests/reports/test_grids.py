"""`report --grid`, and `bn.load_claims` on its runs and on papermill's."""

import shutil
from functools import partial

import nbformat
import pandas as pd
import papermill
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from tiny_notebooks import (
    CHECK,
    DRAW,
    blocknorm,
    claims,
    contents,
    dead_links,
    page,
    write,
)

import blocknorm as bn

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    write(folder / "tiny.ipynb", "assert (n, sizes) != (1, [5])", DRAW, CHECK)
    words = "report tiny.ipynb --grid n 3,1 --grid sizes [1,2],5 -p name 007"
    assert blocknorm(folder, *words.split()).returncode == 1
    return folder / "reports"


@pytest.mark.xdist_group("grid")
def test_each_combination_is_kept_with_its_parameters(reports):
    table = bn.load_claims(reports)
    found = table.set_index(["n", "sizes"])
    assert (found.id + " " + found.verdict).to_dict() == {
        (1, (1, 2)): "tiny.n fails",
        (1, (5,)): "tiny.runs fails",
        (3, (1, 2)): "tiny.n holds",
        (3, (5,)): "tiny.n holds",
    }
    assert set(table.name) == {"007"} and set(table.notebook) == {"tiny"}
    assert sorted(table.run) == sorted(one["run"] for one in claims(reports))
    for row in table[table.id == "tiny.n"].itertuples():
        assert row.measured == row.interval_low == row.n and row.allowance_low == 2
        drawn = pd.read_csv((reports / row.figure).with_suffix(".csv"))
        assert tuple(drawn["size"]) == row.sizes


@pytest.mark.xdist_group("grid")
def test_the_notebooks_page_leads_to_every_run(reports):
    cards = page(reports / "tiny.html").select(".card-of-run")
    assert {card.a.text: card.select(".verdict")[-1].text for card in cards} == {
        "n = 1, sizes = [1, 2], name = 007": "fails: 1",
        "n = 1, sizes = [5], name = 007": "crashed",
        "n = 3, sizes = [1, 2], name = 007": "holds: 1",
        "n = 3, sizes = [5], name = 007": "holds: 1",
    }
    assert dead_links(reports) == []


def test_a_grid_leaves_the_plain_run_and_earlier_grids(here):
    for values in ("1", "2"):
        done = blocknorm(here, "report", "tiny.ipynb", "--grid", "seed", values)
        assert done.returncode == 0
    table = bn.load_claims("reports")
    assert table.run.tolist() == ["tiny", "tiny--seed=1", "tiny--seed=2"]
    assert table.n.tolist() == [10**6, 3, 3]
    assert len(bn.load_claims("reports/tiny--seed=1.ipynb")) == 1


@pytest.mark.xdist_group("ports")
def test_notebooks_that_plain_papermill_ran_are_gathered(tmp_path):
    source = tmp_path / "tiny.ipynb"
    write(
        source,
        CHECK,
        "import sys\nif flag: sys.exit()",
        "import time\ntime.sleep(seed)",
    )
    run = partial(
        papermill.execute_notebook,
        source,
        kernel_name="python3",
        language="python",
        progress_bar=False,
    )
    run(tmp_path / "a.ipynb", {"n": 1, "sizes": "4,8", "source": "mine"})
    run(tmp_path / "b.ipynb", {"flag": True})
    with pytest.raises(TimeoutError):
        run(tmp_path / "c.ipynb", {"seed": 600}, execution_timeout=20)

    table = bn.load_claims(tmp_path)
    assert table[["run", "id", "verdict", "n"]].values.tolist() == [
        ["a", "tiny.n", "fails", 1],
        ["b", "tiny.n", "holds", 3],
        ["b", "tiny.runs", "fails", 3],
        ["c", "tiny.n", "holds", 3],
        ["c", "tiny.runs", "fails", 3],
    ]
    first = table.iloc[0]
    assert (first.sizes, first.source, first.parameter_source) == (
        (4, 8),
        "ours",
        "mine",
    )
    pd.testing.assert_frame_equal(
        bn.load_claims(sorted(tmp_path.glob("?.ipynb"))), table
    )


def test_what_holds_no_run_is_refused_by_name(tmp_path):
    write(tmp_path / "tiny.ipynb", CHECK)
    with pytest.raises(ValueError, match="holds no report"):
        bn.load_claims(tmp_path)
    with pytest.raises(ValueError, match="tiny.ipynb was not run"):
        bn.load_claims(tmp_path / "tiny.ipynb")
    with pytest.raises(FileNotFoundError, match="nowhere"):
        bn.load_claims(tmp_path / "nowhere")


def test_values_come_back_as_they_were_and_no_folder_shows(tmp_path):
    cells = [
        new_code_cell("x = None\nkeys = {'a': [1]}", metadata={"tags": ["parameters"]}),
        new_code_cell("if x not in (1.5, '1.5'): open(x)"),
        new_code_cell(CHECK.replace("=n,", "=3,").replace("=name", "=None")),
    ]
    nbformat.write(new_notebook(cells=cells), tmp_path / "a.ipynb")
    blocknorm(
        tmp_path, "report", "a.ipynb", "--grid", "x", "1.5,'1.5',/secret/place/typo.csv"
    )
    table = bn.load_claims(tmp_path / "reports")
    found = table.groupby(["keys", "x"], sort=False).verdict.first().droplevel("keys")
    assert found.to_dict() == {1.5: "holds", "1.5": "holds", "typo.csv": "fails"}
    for path, data in contents(tmp_path / "reports").items():
        assert "secret" not in path.name and b"/secret" not in data


def test_a_run_that_the_user_removed_leaves_the_book(here):
    write(here / "a.ipynb", DRAW, CHECK)
    assert blocknorm(here, "report", "a.ipynb", "--grid", "seed", "1").returncode == 0
    shutil.rmtree(here / "reports/a--seed=1")
    assert blocknorm(here, "book").returncode == 0
    assert (
        list(here.glob("reports/a*.html")) == [] and dead_links(here / "reports") == []
    )
    assert bn.load_claims("reports").run.tolist() == ["tiny"]
