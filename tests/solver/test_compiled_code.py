"""The kernels' cache on disk, their BLAS, and their fallback in a simulation."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from optimality import assert_optimal

from blocknorm.core.penalties import read_penalty
from blocknorm.solver import stacks
from blocknorm.solver.kernels import blas, compiling

KERNELS = Path(compiling.__file__).parent
INNER = """
from toy.compiling import kernel

@kernel
def inner():
    return {}
"""
OUTER = """
from toy.compiling import entry
from toy.inner import inner

@entry
def outer():
    return inner()

print(outer(), "cached" if outer.stats.cache_hits else "compiled")
"""


@pytest.mark.slow
def test_a_change_to_any_kernel_compiles_again(tmp_path):
    toy = tmp_path / "toy"
    toy.mkdir()
    shutil.copy(compiling.__file__, toy)
    (toy / "__init__.py").touch()
    (toy / "outer.py").write_text(OUTER)

    def run(value):
        (toy / "inner.py").write_text(INNER.format(value))
        return subprocess.check_output(
            [sys.executable, "-B", "-c", "import toy.outer"],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            text=True,
        ).strip()

    assert [run(1), run(1), run(2)] == ["1 compiled", "1 cached", "2 compiled"]


def test_kernels_take_only_types_from_code_that_the_cache_does_not_watch():
    outside = {
        node.module
        for file in KERNELS.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom)
        and node.module.startswith("blocknorm")
        and not node.module.startswith("blocknorm.solver.kernels")
    }
    assert outside == {"blocknorm.core.arguments"}


def test_a_blas_with_wider_integers_is_refused():
    declared = "void (char *, int *, __pyx_t_5scipy_cython_lapack_d *, int *, int *)"
    blas.require_signature("dpotrf", declared, "cidii")
    with pytest.raises(ImportError, match="32-bit integers"):
        blas.require_signature("dpotrf", declared.replace("int", "int64_t"), "cidii")


@pytest.mark.parametrize("sweeps", [1, stacks.SWEEPS], ids=["handed over", "usual"])
@pytest.mark.parametrize("name", ["l1", "linf", "l2", "dirty"])
def test_a_stack_of_small_problems(monkeypatch, name, sweeps):
    monkeypatch.setattr(stacks, "SWEEPS", sweeps)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4, 3, 12, 8))
    start = rng.normal(size=(4, 3, 8))
    residuals = rng.normal(size=(4, 3, 12, 1))
    coefs = stacks.solve_stack(X, start, residuals, read_penalty(name, 3), 6.0, 1e-9)
    responses = (X @ start[..., None] + residuals)[..., 0]
    for designs, y, coef in zip(X, responses, coefs, strict=True):
        assert_optimal(list(designs), list(y), 6.0 / 12, name, coef.T)
