"""How kernels are compiled, and when the compiled code on disk is out of date."""

import hashlib
from collections.abc import Callable
from importlib import resources
from typing import Any, cast

import numba
import numpy as np

# Pass a constant as np.int64: for a plain one, numba compiles the callee once more.
type Index = int | np.int64

# Sums may be reordered, so that they vectorise; NaN and inf keep their meaning.
OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}


def _fingerprint() -> str:
    """A digest of the source of every kernel."""
    digest = hashlib.sha256()
    for file in sorted(resources.files(__package__).iterdir(), key=str):
        if file.name.endswith(".py"):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


FINGERPRINT = _fingerprint()


def entry[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk with all that it uses.

    It must return plain numbers. To return anything else numba runs Python code, and
    there a waiting Ctrl-C would become a SystemError.
    """
    # numba watches only this function's own file, but files its cache under this name.
    function.__qualname__ += f"_{FINGERPRINT}"
    return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls, and that makes no array.

    It counts no references to its arguments, which would take a third of its time.
    """
    compile_it = numba.njit(no_cpython_wrapper=True, _nrt=False, **OPTIONS)
    return cast(Function, compile_it(function))


def allocating[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that may make arrays, and return them."""
    compile_it = numba.njit(no_cpython_wrapper=True, _nrt=True, **OPTIONS)
    return cast(Function, compile_it(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that is pasted into its caller. It suits one that mostly calls others,
    since numba optimises each function again with everything that it calls.
    """
    return cast(Function, numba.njit(inline="always", **OPTIONS)(function))
