"""Every public call documents its parameters, and has an example that runs."""

import doctest
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import blocknorm as bn
from blocknorm import comparison, datasets, notebook, plots, runs, tables
from blocknorm.claims import ledger

NAMESPACE = {
    "np": np,
    "pd": pd,
    "bn": bn,
    "comparison": comparison,
    "datasets": datasets,
    "nb": notebook,
    "plots": plots,
    "tables": tables,
}


def is_ours(function):
    code = getattr(inspect.unwrap(function), "__code__", None)
    return inspect.isfunction(function) and code.co_filename.startswith(bn.__path__[0])


def public_calls():
    for module in (bn, comparison, datasets, notebook, plots, tables):
        for name in module.__all__:
            member = getattr(module, name)
            if inspect.isfunction(member):
                yield name, member
            elif inspect.isclass(member) and not issubclass(member, Exception):
                yield name, member
                for method_name, method in inspect.getmembers(member, is_ours):
                    if not method_name.startswith("_") and method_name != "keys":
                        yield f"{name}.{method_name}", method


CALLS = dict(public_calls())
each_call = pytest.mark.parametrize("name", CALLS)


def documented_names(call):
    """The names that head an entry, in the docstrings of a call and of its bases."""
    owners = call.__mro__ if inspect.isclass(call) else [call]
    text = "\n".join(inspect.getdoc(owner) or "" for owner in owners)
    headings = re.findall(r"^([\w*, ]+)\n    \S", text, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(headings)))


def test_functions_classes_and_methods_are_all_found():
    assert {"solve", "Model", "Model.draw", "BlockLasso.predict", "show"} <= set(CALLS)


@each_call
def test_every_parameter_is_documented(name):
    parameters = inspect.signature(CALLS[name]).parameters
    public = {one for one in parameters if one != "self" and not one.startswith("_")}
    assert public - documented_names(CALLS[name]) == set()


@each_call
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runs, "current", None)
    ledger.clear()
    text = inspect.getdoc(
        CALLS[name]
    )  # as `help` shows it: a method may inherit its own
    example = doctest.DocTestParser().get_doctest(text, dict(NAMESPACE), name, None, 0)
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    failed, attempted = runner.run(example)
    assert attempted and not failed
