"""Every notebook follows the pattern, and runs: as written, and with odd parameters."""

import ast
import json
import re
import symtable
from pathlib import Path

import nbformat
import papermill
import pytest

from blocknorm.channels import FOLDER_VARIABLE
from blocknorm.claims.claim import MIME
from blocknorm.notebook.exercises import RIGHT, UNANSWERED
from blocknorm.reports import catalogue, copies
from blocknorm.reports.book import highlights

HERE = Path(__file__).parent
NOTEBOOKS = catalogue.find([])
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
RELEASED = json.loads((HERE / "released_notebooks.json").read_text())

CHECK_FIGURES = f"""import sys
sys.path.append({str(HERE)!r})
import figures_against_tables
figures_against_tables.check_every_figure()"""
# Every check gets an answer that is wrong, whatever kind it expects.
ANSWER_WRONGLY = """for one in list(globals().values()):
    if isinstance(one, nb.Exercise):
        one.check((lambda *arguments: 12345) if one.cases else 12345)"""


def runs_a_kernel(test):
    return pytest.mark.slow(pytest.mark.xdist_group("ports")(test))


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def outputs_of(cells):
    return [output for cell in cells for output in cell.get("outputs", [])]


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


def claims_of(notebook):
    data = [output.get("data", {}) for output in outputs_of(notebook.cells)]
    return {one[MIME]["id"]: one[MIME] for one in data if MIME in one}


def prose_of(notebook):
    data = [output.get("data", {}) for output in outputs_of(notebook.cells)]
    return "\n".join(one.get("text/markdown", "") for one in data)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a notebook quickly, and checks what must be true under any parameters."""
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))

    def run(notebook, **parameters):
        notebook.cells.insert(0, nbformat.v4.new_code_cell(CHECK_FIGURES))
        nbformat.write(notebook, tmp_path / "in.ipynb")
        executed = papermill.execute_notebook(
            tmp_path / "in.ipynb",
            None,
            {"profile": "quick"} | parameters,
            cwd=tmp_path,
            progress_bar=False,
            execution_timeout=600,
        )
        outputs = outputs_of(executed.cells)
        assert [one.text for one in outputs if one.get("name") == "stderr"] == []
        assert not re.search(r"\b(nan|inf)\b", prose_of(executed))
        for claim in claims_of(executed).values():
            assert claim["verdict"] != "fails", claim
            if claim["verdict"] != "not applicable":
                assert (tmp_path / f"{claim['figure']}.png").exists(), claim
        return executed

    return run


@each_notebook
def test_follows_the_pattern(path):
    notebook = nbformat.read(path, 4)
    code = code_cells(notebook)
    opening = notebook.cells[0].source
    assert opening.startswith("# ") and "**Question.**" in opening
    assert tagged(notebook, "parameters") == code[:1]
    assert not any(cell.outputs or cell.execution_count for cell in code)

    parameters = papermill.inspect_notebook(path)
    assert {"profile", "seed"} <= set(parameters)
    assert len(parameters) == len(code[0].source.splitlines())
    assert all(parameter["help"] for parameter in parameters.values())

    source = "\n".join(cell.source for cell in code)
    parts = ["nb.setup(", "bn.verdicts()", "nb.explore(", "nb.Exercise("]
    assert sorted(parts, key=source.index) == parts


@each_notebook
def test_drawing_is_folded_and_what_shows_is_short(path):
    notebook = nbformat.read(path, 4)
    folded = tagged(notebook, "hide-input")
    for cell in code_cells(notebook)[1:]:
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert is_folded == (cell in folded)
        if is_folded:  # JupyterLab shows the first line of a folded cell
            assert cell.source.startswith("# "), cell.source
        else:
            assert not re.search(r"plots\.(show|figure)|bn\.check", cell.source)
            assert len(cell.source.splitlines()) <= 20, cell.source


@each_notebook
def test_each_exercise_has_a_hint_a_starter_and_a_folded_solution(path):
    notebook = nbformat.read(path, 4)
    starters = tagged(notebook, "exercise")
    assert 2 <= len(starters) == len(tagged(notebook, "solution")) <= 3
    for number, starter in enumerate(starters, 1):
        place = notebook.cells.index(starter)
        question, _, solution = notebook.cells[place - 1 : place + 2]
        assert "<summary>Hint" in question.source
        assert f"exercise_{number}.check(" in starter.source
        assert solution.metadata.tags == ["solution", "hide-input"]
    assert any("Pencil and paper" in cell.source for cell in notebook.cells)


@each_notebook
def test_every_cell_has_its_place_in_a_lecture(path):
    notebook = nbformat.read(path, 4)
    kinds = [cell.metadata.slideshow.slide_type for cell in notebook.cells]
    assert set(kinds) <= {"slide", "subslide", "fragment", "skip"}
    for cell, kind in zip(notebook.cells, kinds, strict=True):
        if cell.cell_type == "markdown" and re.search("^#", cell.source, re.MULTILINE):
            assert kind == ("skip" if "## Verdicts" in cell.source else "slide")
    assert all(
        cell.metadata.slideshow.slide_type == "skip"
        for cell in tagged(notebook, "solution")
    )


def global_names(source):
    """The names that a cell binds, and those that it or its functions read."""
    top = symtable.symtable(source, "cell", "exec")
    in_comprehensions = {
        name.id
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.comprehension)
        for name in ast.walk(node.target)
        if isinstance(name, ast.Name)
    }
    bound = {one.get_name() for one in top.get_symbols() if one.is_local()}
    read = {one.get_name() for one in top.get_symbols() if one.is_referenced()}
    scopes = top.get_children()
    while scopes:
        scope = scopes.pop()
        read |= {one.get_name() for one in scope.get_symbols() if one.is_global()}
        scopes += scope.get_children()
    return bound - in_comprehensions, read - bound


@each_notebook
def test_a_name_that_cells_share_has_one_meaning(path):
    """So cells can be run again in any order."""
    cells = [global_names(cell.source) for cell in code_cells(nbformat.read(path, 4))]
    shared = set().union(*(read for _, read in cells))
    rebound = {name for name in shared if sum(name in bound for bound, _ in cells) > 1}
    assert rebound == set()


def test_every_released_parameter_is_still_there():
    for stem, names in RELEASED.items():
        (path,) = catalogue.find([stem])
        assert set(names["parameters"]) <= set(catalogue.parameters(path))


@runs_a_kernel
@each_notebook
def test_runs_with_its_rivals_and_solutions(path, run, tmp_path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(ANSWER_WRONGLY))
    executed = run(notebook)

    claims = claims_of(executed)
    assert set(RELEASED.get(path.stem, {}).get("claims", [])) <= set(claims)
    for highlight in highlights.RESULTS + highlights.FINDINGS:
        assert highlight.notebook != path.stem or set(highlight.claims) <= set(claims)
    for claim in claims.values():
        assert claim["verdict"] != "not applicable" and claim["rival"], claim

    for starter in tagged(executed, "exercise"):
        assert printed(starter) == f"{UNANSWERED}\n"
    solutions = tagged(executed, "solution")
    for solution in solutions:
        assert printed(solution).endswith(f"{RIGHT}\n")
        assert len(solution.outputs) > 1 or printed(solution) != f"{RIGHT}\n"
    assert printed(executed.cells[-1]).count("Not yet") == len(solutions)

    for pdf in tmp_path.glob("*.pdf"):
        assert b"/FontFile2" in pdf.read_bytes() and b"/Type3" not in pdf.read_bytes()


@runs_a_kernel
def test_a_students_copy_runs_and_checks_answers(run):
    (path,) = catalogue.find(["1"])
    notebook = copies.for_students(path)
    starter = tagged(notebook, "exercise")[0]
    starter.source = starter.source.replace("return None", "return abs(z).max()")
    answers = [printed(cell).strip() for cell in tagged(run(notebook), "exercise")]
    assert answers == [RIGHT, UNANSWERED, UNANSWERED]


ODD_RUNS = [
    ("3", {"sigma": 0.5, "sizes": [128]}, "At p = 128, there is no crossing"),
    ("4", {"overlap": 0}, "The tasks share no row"),
    ("5", {"s": 10}, "Theorem 1 promises nothing"),
    ("6", {"xi": 1.05}, "The theorem makes no promise here"),
    ("7", {"s": 13, "overlap": 0.7, "trials": 30}, "overlap `alpha` is 0.692"),
    ("11", {"overlaps": [0, 0.5, 1], "gaps": [0], "s": 6}, "are 0, 0.5, 1."),
]


@runs_a_kernel
@pytest.mark.parametrize("name, parameters, words", ODD_RUNS)
def test_the_prose_follows_the_run(name, parameters, words, run):
    (path,) = catalogue.find([name])
    assert words in prose_of(run(nbformat.read(path, 4), **parameters))
