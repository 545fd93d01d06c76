"""Imports run one way, the mathematics neither draws nor touches files, and a solve
loads nothing heavy.
"""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import blocknorm as bn

PACKAGE = Path(__file__).parents[2] / "lib" / "blocknorm"
# Each may import only those before it.
LAYERS = [
    "core",
    "solver",
    "models",
    "theory",
    "simulation",
    "estimators",
    "runs",
    "channels",
    "claims",
    "markup",
    "plots",
    "notebook",
    "tables",
    "datasets",
    "comparison",
    "reports",
]
MATHEMATICS = LAYERS[: LAYERS.index("runs")]
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(
        path.read_text("utf-8")
    )
    for path in sorted(PACKAGE.rglob("*.py"))
    if path != PACKAGE / "__init__.py"
}
DRAWING_OR_FILES = {
    "matplotlib",
    "IPython",
    "ipywidgets",
    "pathlib",
    "io",
    "shutil",
    "tempfile",
    "pickle",
    "subprocess",
}
FILE_CALLS = {
    "open",
    "load",
    "save",
    "savez",
    "loadtxt",
    "savetxt",
    "dump",
    "memmap",
    "read_csv",
    "to_csv",
    "plot",
}


def top(name):
    return name.split(".")[0]


def imports(module):
    """The full name of everything that a module imports, also inside its functions."""
    package = f"blocknorm.{module}".rpartition(".")[0]
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def parts_used(module):
    return {
        name.split(".")[1] for name in imports(module) if top(name) == "blocknorm"
    } - {top(module)}


def test_every_module_has_a_layer():
    assert {top(module) for module in MODULES} == set(LAYERS)


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_from_later_layers_to_earlier_ones(module):
    assert parts_used(module) <= set(LAYERS[: LAYERS.index(top(module))])


@pytest.mark.parametrize(
    "module", [module for module in MODULES if top(module) in MATHEMATICS]
)
def test_the_mathematics_neither_draws_nor_touches_files(module):
    called = [
        node.func for node in ast.walk(MODULES[module]) if isinstance(node, ast.Call)
    ]
    assert {
        ast.unparse(function).split(".")[-1] for function in called
    } & FILE_CALLS == set()
    allowed = {"IPython"} if module == "core.progress" else set()  # for its bar
    assert {top(name) for name in imports(module)} & DRAWING_OR_FILES <= allowed


def test_a_solve_loads_no_heavy_package():
    code = """import sys, blocknorm as bn
bn.solve(*bn.Model(p=16, s=2).draw(20)[:2], 0.1)
print(*sys.modules)"""
    loaded = set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
    assert "blocknorm.solver" in loaded
    assert (
        loaded & {"cvxpy", "matplotlib", "pandas", "sklearn", "papermill", "IPython"}
        == set()
    )


def test_every_public_name_loads_and_hides_no_module():
    assert all(hasattr(bn, name) for name in bn.__all__) and not hasattr(bn, "nothing")
    for name in set(bn.__all__) & set(LAYERS):
        assert getattr(bn, name).__name__ == f"blocknorm.{name}"


def test_importing_the_package_loads_nothing_else():
    code = "import sys, blocknorm; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if top(name) in ("blocknorm", "numpy")] == [
        "blocknorm"
    ]
