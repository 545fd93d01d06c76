"""Every notebook runs through papermill: as written, with its solutions, and with wrong
constants put in.
"""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import papermill
import pytest

from blocknorm.claims.claim import MIME

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def controls(path):
    """Each control replaces a piece of the notebook's code, and lists the claims that
    must then fail.
    """
    return tomllib.loads(
        (Path(__file__).parent / "controls" / f"{path.stem}.toml").read_text("utf-8")
    )["control"]


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def with_solutions(path):
    notebook = nbformat.read(path, 4)
    for cell in tagged(notebook, "solution"):
        (code,) = re.findall(r"```python\n(.*?)\n```", cell.source, re.DOTALL)
        notebook.cells.append(nbformat.v4.new_code_cell(code))
    return notebook


def run(notebook, folder):
    nbformat.write(notebook, folder / "in.ipynb")
    executed = papermill.execute_notebook(
        folder / "in.ipynb",
        None,
        {"profile": "quick"},
        cwd=folder,
        progress_bar=False,
        execution_timeout=600,
    )
    outputs = [output for cell in executed.cells for output in cell.get("outputs", [])]
    claims = [output.data[MIME] for output in outputs if MIME in output.get("data", {})]
    return {claim["id"]: claim for claim in claims}, outputs


@each_notebook
def test_follows_the_pattern(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert (
        notebook.cells[0].source.startswith("# ")
        and "**Question.**" in notebook.cells[0].source
    )
    assert tagged(notebook, "parameters") == code[:1]
    assert not any(cell.outputs or cell.execution_count for cell in code)
    parameters = papermill.inspect_notebook(path)
    assert {"profile", "seed"} <= set(parameters) and len(parameters) == len(
        code[0].source.splitlines()
    )
    assert all(parameter["help"] for parameter in parameters.values())
    source = "\n".join(cell.source for cell in code)
    assert (
        source.index("nb.read_parameters(")
        < source.index("bn.verdicts()")
        < source.index("nb.explore(")
    )
    assert 2 <= len(tagged(notebook, "solution")) <= 3


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
@each_notebook
def test_runs_with_its_solutions(path, tmp_path):
    claims, outputs = run(with_solutions(path), tmp_path)
    subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F", "in.ipynb"],
        cwd=tmp_path,
        check=True,
    )
    assert {
        id
        for id, claim in claims.items()
        if claim["verdict"] in ("fails", "not applicable")
    } == set()
    assert set(claims) == {id for control in controls(path) for id in control["fails"]}
    figures = {
        output.get("metadata", {}).get("blocknorm_figure") for output in outputs
    } - {None}
    assert {claim["figure"] for claim in claims.values()} <= figures
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
@each_notebook
def test_every_claim_fails_under_its_control(path, tmp_path):
    # Controls that interfere run apart.
    for group in {control.get("group", 0) for control in controls(path)}:
        notebook = nbformat.read(path, 4)
        chosen = [
            control for control in controls(path) if control.get("group", 0) == group
        ]
        for control in chosen:
            (cell,) = [
                cell
                for cell in notebook.cells
                if cell.cell_type == "code" and control["right"] in cell.source
            ]
            cell.source = cell.source.replace(control["right"], control["wrong"])
        claims, _ = run(notebook, tmp_path)
        verdicts = {
            id: claims[id]["verdict"] for control in chosen for id in control["fails"]
        }
        assert verdicts == dict.fromkeys(verdicts, "fails")
