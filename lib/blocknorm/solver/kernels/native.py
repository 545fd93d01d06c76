"""What the kernels stand on: the compiler's settings, SciPy's BLAS and LAPACK, and
views of the caller's arrays.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic
from numba.np.arrayobj import populate_array
from numpy.typing import NDArray

from blocknorm.core.arguments import Array

Function = TypeVar("Function", bound=Callable[..., Any])
Indices = NDArray[np.int64]
MATRIX = types.Array(types.float64, 2, "A")
PLAIN, TRANSPOSED, UPPER, LEFT = map(ord, "NTUL")

# Sums may be reordered, so that they vectorise; NaN and inf keep their meaning.
OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}


def entry(function: Function) -> Function:
    """Compile a function that Python calls, and keep it on disk together with the
    kernels that it uses.
    """
    return cast(Function, numba.njit(cache=True, **OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function that only compiled code may call."""
    return cast(Function, numba.extending.register_jitable(**OPTIONS)(function))


def fortran(library: str, name: str) -> Any:
    """A routine for kernels to call with a tuple of arguments, all of which go by
    reference.
    """
    # Linked by name, because code that holds an address cannot be cached.
    symbol = f"blocknorm_{name}"
    binding.add_symbol(
        symbol, get_cython_function_address(f"scipy.linalg.cython_{library}", name)
    )

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointers = []
        for kind, value in zip(
            signature.args[0], cgutils.unpack_tuple(builder, values[0]), strict=True
        ):
            if isinstance(kind, types.Array):
                pointer = context.make_array(kind)(context, builder, value).data
            else:
                narrow = (
                    context.cast(builder, value, kind, types.int32)
                    if isinstance(kind, types.Integer)
                    else value
                )
                pointer = cgutils.alloca_once_value(builder, narrow)
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        prototype = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t] * len(pointers))
        builder.call(
            cgutils.get_or_insert_function(builder.module, prototype, symbol), pointers
        )

    return intrinsic(lambda context, arguments: (types.void(arguments), generate))


dgemm, dgemv, dtrsm = (fortran("blas", name) for name in ("dgemm", "dgemv", "dtrsm"))
dposv, dpotrf = (fortran("lapack", name) for name in ("dposv", "dpotrf"))


def _view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address, *layout = values
    array = context.make_array(MATRIX)(context, builder)
    data = builder.inttoptr(address, array.data.type)
    populate_array(
        array, data=data, shape=layout[:2], strides=layout[2:], itemsize=8, meminfo=None
    )
    return array._getvalue()


# view(address, rows, columns, row stride, column stride): one compiled solver reads any
# number of designs, in either order, without copying them. The caller keeps the memory
# alive.
view = intrinsic(
    lambda context, address, n, p, down, across: (MATRIX(*[types.intp] * 5), _view)
)

# strided(matrix): the same matrix with its layout forgotten, so that the function that
# takes it is compiled once.
strided = intrinsic(
    lambda context, matrix: (
        MATRIX(MATRIX),
        lambda c, b, _, values: (c.nrt.incref(b, MATRIX, values[0]), values[0])[1],
    )
)


@kernel
def _layout(matrix: Array) -> tuple[int, int]:
    """BLAS's flag and leading dimension for the transpose of a matrix."""
    down, across = matrix.strides[0] // 8, matrix.strides[1] // 8
    if across == 1 and down >= matrix.shape[1]:
        return PLAIN, down
    return TRANSPOSED, max(across, matrix.shape[0])


@kernel
def product(alpha: float, a: Array, b: Array, beta: float, out: Array) -> None:
    """out = alpha·a·b + beta·out.

    Each matrix is `strided`, with a unit stride; that of `out` is along its rows.
    """
    (m, k), n = a.shape, b.shape[1]
    (flag_a, lead_a), (flag_b, lead_b) = _layout(a), _layout(b)
    if m == 1:
        rows, columns = (n, k) if flag_b == PLAIN else (k, n)
        dgemv(
            (
                flag_b,
                rows,
                columns,
                alpha,
                b,
                lead_b,
                a,
                a.strides[1] // 8,
                beta,
                out,
                1,
            )
        )
    else:
        dgemm(
            (
                flag_b,
                flag_a,
                n,
                m,
                k,
                alpha,
                b,
                lead_b,
                a,
                lead_a,
                beta,
                out,
                out.strides[0] // 8,
            )
        )
