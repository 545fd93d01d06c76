"""The package as it is installed, away from the checkout, and the files that describe
it.
"""

import ast
import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NOTEBOOKS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
# Without its capabilities, root is bound by a file's permissions like anyone else.
UNPRIVILEGED = (
    ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
)


def pip(*words):
    options = [
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--no-cache-dir",
    ]
    subprocess.run(
        [sys.executable, "-m", "pip", *map(str, words), *options], check=True
    )


def files(folder):
    return {
        path.relative_to(folder).as_posix()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the checkout, in which someone has used the notebooks."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("lib", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    (folder / "notebooks" / "private.csv").write_text("a,b")
    return folder


@pytest.fixture(scope="module")
def installed(source, tmp_path_factory):
    wheels, site = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("site")
    pip("wheel", source, "--wheel-dir", wheels)
    pip("install", *wheels.iterdir(), "--target", site, "--no-compile")
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    yield site
    subprocess.run(["chmod", "-R", "u+w", site], check=True)


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
def test_the_wheel_has_the_library_its_data_and_the_notebooks_and_nothing_else(
    installed,
):
    library = {
        name for name in files(ROOT / "lib" / "blocknorm") if "__pycache__" not in name
    }
    assert files(installed / "blocknorm") == library | {
        f"notebooks/{name}" for name in NOTEBOOKS
    }
    assert list(installed.glob("blocknorm-*.dist-info/licenses/LICENSE"))


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.slow
@pytest.mark.xdist_group("ports")
def test_a_git_url_installs_the_same_files(source, installed, tmp_path):
    git = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for words in (
        ["init", "--quiet"],
        ["add", "."],
        ["commit", "--quiet", "--message=all"],
    ):
        subprocess.run(git + words, cwd=source, check=True)
    pip("install", f"git+{source.as_uri()}", "--target", tmp_path, "--no-compile")
    assert files(tmp_path / "blocknorm") == files(installed / "blocknorm")


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
def test_report_and_lab_work_from_a_read_only_installation(installed, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    environment = {
        "PATH": os.environ["PATH"],
        "PYTHONPATH": str(installed),
        "HOME": str(home),
    }
    before = files(installed)
    for words in (["report", "witness", "--profile", "quick"], ["lab", "--version"]):
        command = [
            *UNPRIVILEGED,
            sys.executable,
            installed / "bin" / "blocknorm",
            *words,
        ]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert {
        claim["verdict"]
        for claim in json.loads((tmp_path / "reports/claims.json").read_text())
    } == {"holds"}
    assert sorted(os.listdir(tmp_path / "blocknorm-notebooks")) == NOTEBOOKS
    # numba keeps its cache with the user instead.
    assert files(installed) == before and list(home.rglob("*.nbi"))


def test_every_file_asks_for_the_same_python():
    python = (ROOT / ".python-version").read_text().strip()
    environment = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))
    assert PROJECT["requires-python"] == f">={python}"
    assert environment["dependencies"] == [
        f"python={python}",
        "pip",
        {"pip": ["--editable .[test]"]},
    ]


def test_the_dependencies_are_what_the_library_and_the_notebooks_use():
    code = [path.read_text("utf-8") for path in (ROOT / "lib").rglob("*.py")]
    for name in NOTEBOOKS:
        cells = json.loads((ROOT / "notebooks" / name).read_text("utf-8"))["cells"]
        code += [
            "".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"
        ]
    nodes = [node for text in code for node in ast.walk(ast.parse(text))]
    modules = {
        alias.name
        for node in nodes
        if isinstance(node, ast.Import)
        for alias in node.names
    }
    modules |= {
        node.module
        for node in nodes
        if isinstance(node, ast.ImportFrom) and not node.level
    }
    tops = (
        {module.split(".")[0] for module in modules}
        - sys.stdlib_module_names
        - {"blocknorm"}
    )
    distributions = packages_distributions()
    used = {distributions[top][0].lower().replace("_", "-") for top in tops}
    used |= {"jupyterlab", "nbclassic"}  # started by `lab`, and read for its MathJax
    used |= {"myst-nb", "sphinx-book-theme", "sphinx-copybutton"}  # named in conf.py
    assert {
        requirement.split(">=")[0] for requirement in PROJECT["dependencies"]
    } == used


def test_the_citation_file_is_in_step():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert (citation["version"], citation["license"]) == (
        PROJECT["version"],
        PROJECT["license"],
    )
