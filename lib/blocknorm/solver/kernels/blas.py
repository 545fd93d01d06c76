"""SciPy's BLAS and LAPACK, for kernels.

numba's own `np.dot` cannot add to its output or read part of a matrix in place, and it
has no triangular solve. Every matrix here is stored by rows, so Fortran
sees its transpose. None is larger than a working set, so its sides fit a C int.
"""

import re
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic
from scipy.linalg import cython_blas, cython_lapack

from blocknorm.core.arguments import Array
from blocknorm.solver.kernels.compiling import allocating, kernel

PLAIN, TRANSPOSED, UPPER, LEFT = map(ord, "NTUL")


def require_signature(name: str, declared: str, expected: str) -> None:
    """Refuse a routine unless it takes these pointers: char, int or double each."""
    letters = {"char": "c", "int": "i"}
    pointers = re.findall(r"(\w+) \*", declared)
    found = [
        "d" if kind.endswith("_d") else letters.get(kind, "?") for kind in pointers
    ]
    if "".join(found) != expected:
        raise ImportError(
            f"blocknorm needs a SciPy whose BLAS takes 32-bit integers, but its {name} "
            f"is {declared}. Install a standard build of SciPy."
        )


def _routine(library: Any, name: str, expected: str) -> Any:
    """A routine that kernels call with a tuple of arguments."""
    require_signature(name, repr(library.__pyx_capi__[name]), expected)
    # Linked by name, because code that holds an address cannot be cached.
    symbol = f"blocknorm_{name}"
    binding.add_symbol(symbol, get_cython_function_address(library.__name__, name))

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = cgutils.unpack_tuple(builder, values[0])
        pointers = [
            _by_reference(context, builder, kind, value)
            for kind, value in zip(signature.args[0], arguments, strict=True)
        ]
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        function = cgutils.get_or_insert_function(builder.module, prototype, symbol)
        builder.call(function, pointers)

    return intrinsic(lambda context, arguments: (types.void(arguments), generate))


def _by_reference(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Fortran takes a pointer to every argument, even to a number."""
    if isinstance(kind, types.Array):
        pointer = context.make_array(kind)(context, builder, value).data
    elif isinstance(kind, types.Integer):
        narrow = context.cast(builder, value, kind, types.int32)
        pointer = cgutils.alloca_once_value(builder, narrow)
    else:
        pointer = cgutils.alloca_once_value(builder, value)
    return builder.bitcast(pointer, cgutils.voidptr_t)


dgemm = _routine(cython_blas, "dgemm", "cciiiddididdi")
dgemv = _routine(cython_blas, "dgemv", "ciiddididdi")
dtrsm = _routine(cython_blas, "dtrsm", "cccciiddidi")
dtrsv = _routine(cython_blas, "dtrsv", "cccididi")
dpotrf = _routine(cython_lapack, "dpotrf", "cidii")


@kernel
def subtract_product(a: Array, b: Array, out: Array) -> None:
    """out −= a·b, over as many columns of `a` as `b` has rows. All are contiguous."""
    m, (k, n) = len(a), b.shape
    if m == 1:
        dgemv((PLAIN, n, k, -1.0, b, n, a, 1, 1.0, out, 1))
    else:
        dgemm((PLAIN, PLAIN, n, m, k, -1.0, b, n, a, a.shape[1], 1.0, out, n))


@kernel
def inner_products(a: Array, b: Array, out: Array) -> None:
    """Put a·bᵀ in the first columns of `out`. All are contiguous."""
    m, (n, k) = len(a), b.shape
    if m == 1:
        dgemv((TRANSPOSED, k, n, 1.0, b, k, a, 1, 0.0, out, 1))
    else:
        dgemm((TRANSPOSED, PLAIN, n, m, k, 1.0, b, k, a, k, 0.0, out, out.shape[1]))


@allocating
def cholesky(matrix: Array, size: int) -> bool:
    """Overwrite the lower triangle of the leading block with its factor L, if any."""
    failure = np.empty(1, np.int32)
    dpotrf((UPPER, size, matrix, max(len(matrix), 1), failure))
    return bool(failure[0] == 0)


@kernel
def cholesky_solve(factor: Array, size: int, vector: Array) -> None:
    """Overwrite the first entries of a vector with (LLᵀ)⁻¹ times them."""
    lead = max(len(factor), 1)
    dtrsv((UPPER, TRANSPOSED, PLAIN, size, factor, lead, vector, 1))
    dtrsv((UPPER, PLAIN, PLAIN, size, factor, lead, vector, 1))


@kernel
def whiten(factor: Array, rows: Array) -> None:
    """Overwrite each row with L⁻¹ times it."""
    count, size = rows.shape
    lead = len(factor)
    dtrsm((LEFT, UPPER, TRANSPOSED, PLAIN, size, count, 1.0, factor, lead, rows, size))
