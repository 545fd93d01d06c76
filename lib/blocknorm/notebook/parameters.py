"""The start of a notebook's run: checking its parameters."""

from typing import Any

from blocknorm.claims import ledger
from blocknorm.core.arguments import number, whole
from blocknorm.core.threads import limit_blas_threads
from blocknorm.notebook.output import share_progress
from blocknorm.notebook.values import Kind, read_value

ALWAYS: dict[str, Kind] = {"profile": ("quick", "full"), "seed": int}


def read_parameters(namespace: dict[str, Any], /, **kinds: Kind) -> None:
    """Check and convert a notebook's parameters in place, and start its run.

    A run has a new list of claims, and one BLAS thread, because more would only get
    in each other's way on its many small problems.

    Parameters
    ----------
    namespace
        The notebook's `globals()`. It must hold `profile` and `seed`.
    **kinds
        The kind of each other parameter: int or float (neither negative), bool, str,
        a tuple of choices, or a list of one of these, as `[int]`. None stays None.

    Examples
    --------
    >>> profile, seed, sizes = "quick", "3", "128, 1e3"
    >>> nb.read_parameters(globals(), sizes=[int])
    >>> seed, sizes
    (3, [128, 1000])
    """
    for name, kind in (ALWAYS | kinds).items():
        value = read_value(name, namespace[name], kind)
        if value is None and name not in kinds:
            raise ValueError(f"{name} needs a value, got {namespace[name]!r}")
        namespace[name] = None if value is None else _checked(name, value, kind)
    ledger.clear()
    limit_blas_threads()
    share_progress()


def _checked(name: str, value: Any, kind: Kind) -> object:
    if isinstance(kind, list):
        if not value and kind != [str]:
            raise ValueError(f"{name} needs at least one value")
        return [_checked(name, item, kind[0]) for item in value]
    if kind is int:
        return whole(name, value, low=0)
    if kind is float:
        return number(name, value, closed=True)
    return value
