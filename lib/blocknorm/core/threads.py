"""Keeping BLAS to one thread. On small problems its threads get in each other's way."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (only a BLAS that is loaded can be limited)
from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def limit_blas_threads() -> AbstractContextManager[object]:
    """Limit BLAS to one thread: from now on, or for the length of a `with` block."""
    limiter: AbstractContextManager[object] = _controller().limit(limits=1)
    return limiter
