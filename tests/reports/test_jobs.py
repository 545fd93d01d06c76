"""What `-p` and `--grid` ask for."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from tiny_notebooks import (
    write,
)

from blocknorm.reports import catalogue, jobs
from blocknorm.reports.parameters import declared


@pytest.mark.parametrize(
    "text, default, expected",
    [
        ("1e6", "3", 10**6),
        ("1e100", "3", 10**100),
        ("1e-3", "0.5", 0.001),
        ("2.5", "3", 2.5),
        ("-2", "3", -2),
        ("true", "False", True),
        ("FALSE", "True", False),
        ("none", "3", None),
        ("1e3", "None", 1000.0),
        ("[1,2]", "[3]", [1, 2]),
        ("1, 2", "[3]", [1, 2]),
        ("(1e2,)", "[3]", [100]),
        ("256", "[3]", [256]),
        ("[a, b]", "['c']", ["a", "b"]),
        ("[true,false]", "[]", [True, False]),
        ("1e6", '"text"', "1e6"),
        ("true", '"text"', "true"),
        ("data.csv", "None", "data.csv"),
        ("'1.50'", "None", "1.50"),
        (",", "None", ","),
        ("", "None", ""),
        ("{'a': 1}", "{}", {"a": 1}),
        ("7", "2 * 3", 7),
    ],
)
def test_a_value_means_what_was_typed(text, default, expected):
    assert repr(jobs.parse("x", text, default)) == repr(expected)


def test_a_key_that_papermill_would_change_is_refused():
    with pytest.raises(catalogue.Refusal, match="quoted keys"):
        jobs.parse("overlap", "{2: 3}", "None")


def parameters_cell(code):
    return new_notebook(cells=[new_code_cell(code, metadata={"tags": ["parameters"]})])


@pytest.mark.parametrize(
    "code, expected",
    [
        ("n = 10  # so that n = 2s", {"n": ("10", "so that n = 2s")}),
        ("rule = 'a == b # c'  # text", {"rule": ("'a == b # c'", "text")}),
        ("λ: float = 1e-3", {"λ": ("1e-3", "")}),
        ("sizes = [\n  1,  # small\n  2,\n]  # both", {"sizes": ("[1, 2]", "both")}),
        ("options = dict(a=1)", {"options": ("dict(a=1)", "")}),
        ("a = b = 0; c = 1", {"a": ("0", ""), "b": ("0", ""), "c": ("1", "")}),
        ("\n%matplotlib inline\n# n = 1\nm = 2  # two", {"m": ("2", "two")}),
        ("def f(x=1):\n    y = 2\nf.z = 3\nw: int", {}),
    ],
)
def test_a_parameter_is_any_assignment_to_a_name(code, expected):
    assert declared(parameters_cell(code)) == expected


def test_parameters_that_are_not_python_are_refused(tmp_path):
    nbformat.write(parameters_cell("a = 1\nb = ("), tmp_path / "a.ipynb")
    with pytest.raises(catalogue.Refusal, match="a.ipynb is not Python.*line 2"):
        catalogue.parameters(tmp_path / "a.ipynb")


@pytest.mark.parametrize(
    "text, items",
    [
        ("1, 2.5,1e-3", ["1", "2.5", "1e-3"]),
        ("0,0.5,1", ["0", "0.5", "1"]),
        ("7", ["7"]),
        ("[1,2],[3]", ["[1,2]", "[3]"]),
        ("1 2,3 4", ["1 2", "3 4"]),
        ("'a, b',c", ["'a, b'", "c"]),
        ("it's,Ann's", ["it's", "Ann's"]),
        ("'1.50',2", ["'1.50'", "2"]),
    ],
)
def test_a_grid_is_split_at_its_own_commas(text, items):
    assert jobs.split_grid("x", text) == items


@pytest.fixture
def plan(tmp_path):
    write(tmp_path / "tiny.ipynb")

    def plan(*grids, profile="full", **given):
        return jobs.plan([tmp_path / "tiny.ipynb"], given, list(grids), profile)

    return plan


def test_grids_combine_and_a_value_runs_once(plan):
    found = plan(("seed", "0,1"), ("n", "10,1e1,20"))
    assert [job.name for job in found] == [
        "tiny--n=10--seed=0",
        "tiny--n=10--seed=1",
        "tiny--n=20--seed=0",
        "tiny--n=20--seed=1",
    ]
    assert found[-1].values == {"n": 20, "seed": 1, "profile": "full"}


def test_a_notebook_without_the_parameter_runs_once():
    found = jobs.plan(catalogue.find(["1", "2"]), {}, [("sparsity", "0.1,0.2")], "full")
    assert [job.name for job in found] == [
        "01_estimator",
        "02_phase_transition--sparsity=0.1",
        "02_phase_transition--sparsity=0.2",
    ]


def test_different_runs_never_share_a_name_on_any_file_system(plan, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.csv").touch()
    texts = [
        "A",
        "a",
        "a/b",
        "a_b",
        "a b",
        "../..",
        "é",
        "è",
        "x.",
        "x--crashed",
        "x" * 300,
        "x" * 301,
        "x--seed=1",
    ]
    texts += [str(tmp_path / folder / "data.csv") for folder in "ab"]
    found = plan(("name", ",".join(texts))) + plan(("name", "x"), seed="1")
    found += plan(("name", "a"), profile="quick") + plan(("profile", "quick,full"))
    names = [job.name for job in found]
    assert len({name.lower() for name in names}) == len(texts) + 4
    for name in names:
        assert re.fullmatch(r"tiny--[\w=.+-]{1,99}\w", name, re.ASCII)
        assert tmp_path.name not in name and not name.endswith("--crashed")


def test_a_grid_of_texts_takes_them_as_typed(plan):
    found = plan(("name", "1,01,007")) + plan(("name", "'a, b','c'"))
    assert [job.values["name"] for job in found] == ["1", "01", "007", "a, b", "c"]


def test_files_keep_just_the_folders_that_tell_them_apart(plan):
    paths = "/home/me/2023/data.csv,/home/me/2024/data.csv,/home/me/other.csv,a/b"
    shown = [job.public["name"] for job in plan(("name", paths))]
    assert shown == ["2023/data.csv", "2024/data.csv", "other.csv", "a/b"]
