"""Starting a run, so that no result of an earlier one can pass for its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from types import BuiltinFunctionType, FunctionType, ModuleType, TracebackType
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from blocknorm import runs
from blocknorm.core.arguments import whole
from blocknorm.notebook.parameters import ALWAYS, read_parameters
from blocknorm.notebook.values import Kind
from blocknorm.simulation.trials import MAX_TRIALS

earlier: dict[str, object] = {}  # the variables that a change of parameters put away
_from_before: set[str] = set()  # the names that were there before the first run


@contextmanager
def setup(namespace: dict[str, Any], /, **kinds: Kind) -> Iterator[None]:
    """Read a notebook's parameters, and keep its results true to them.

    A `ValueError` in the block is shown as one line. If a parameter changes later,
    figures and verdicts ask for a run from the top. When that run starts, the old
    run's variables move to the dict `nb.earlier`, so that no cell can use them.

    Parameters
    ----------
    namespace, **kinds
        As in `read_parameters`.

    Examples
    --------
    >>> profile, seed, p = "quick", 0, "1e3"
    >>> with nb.setup(globals(), p=int):
    ...     model = bn.Model(p=p, s=5)
    >>> model.p
    1000
    """
    typed = {name: repr(namespace[name]) for name in ALWAYS | kinds}
    if runs.current is None:
        _from_before.update(namespace)
        _watch(get_ipython())
    elif runs.why_stale():
        _put_away_results(namespace)

    run = runs.Run(namespace, typed, values={})
    runs.current = run
    try:
        read_parameters(namespace, **kinds)
        run.values = {name: deepcopy(namespace[name]) for name in typed}
        yield
    except ValueError as error:
        run.spoilt = "A parameter was refused."
        raise runs.Stop(str(error)) from None


def count_trials(trials: int | None, profile: str, *, quick: int, full: int) -> int:
    """The number of trials that the user asked for, or else the profile's.

    Parameters
    ----------
    trials, profile
        The notebook's parameters.
    quick, full
        The number for each profile.

    Examples
    --------
    >>> nb.count_trials(None, "quick", quick=100, full=2000)
    100
    """
    if trials is None:
        return quick if profile == "quick" else full
    return whole("trials", trials, high=MAX_TRIALS)


def _put_away_results(namespace: dict[str, Any]) -> None:
    for name, value in list(namespace.items()):
        if not (name in _from_before or name.startswith("_") or _is_imported(value)):
            earlier[name] = namespace.pop(name)


def _is_imported(value: object) -> bool:
    if isinstance(value, FunctionType | BuiltinFunctionType | type):
        return getattr(value, "__module__", None) != "__main__"
    return isinstance(value, ModuleType)


def _watch(shell: InteractiveShell | None) -> None:
    """Look at the parameters after every cell, and explain the errors they cause."""
    if shell is not None:
        shell.events.register("post_run_cell", lambda _result: runs.why_stale())
        shell.set_custom_exc((Exception,), _show_error)


def _show_error(
    shell: InteractiveShell,
    kind: type[Exception],
    error: Exception,
    traceback: TracebackType,
    tb_offset: int | None = None,
) -> None:
    """One line if old parameters are to blame, and otherwise the usual traceback."""
    line = None if isinstance(error, runs.Stop) else runs.why_stale()
    if isinstance(error, NameError) and error.name in earlier:
        line = (
            f"`{error.name}` was made with other parameters, and is now in "
            f"`nb.earlier`. {runs.FROM_THE_TOP}"
        )
    if line:
        shell.showtraceback((runs.Stop, runs.Stop(line), traceback))
    else:
        shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)
