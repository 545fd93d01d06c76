"""An executable companion to Negahban and Wainwright's paper on block ℓ1/ℓ∞-regularised regression."""

from importlib import import_module
from typing import Any

# Each public name loads its module on first use, so that a solve never waits for pandas or matplotlib.
_EXPORTS = {
    "penalties": ["Dirty", "PENALTIES"],
    "solver": ["ConvergenceWarning", "Fit", "Path", "lambda_max", "path", "solve"],
    "reference": ["solve_cvxpy"],
    "primal_dual": ["Witness", "witness"],
    "bounds": ["b1", "b2", "covariance_constants", "design_constants"],
    "guarantees": ["theorem1", "theorem2"],
    "model": ["Model"],
    "intervals": ["mean_interval"],
    "thresholds": ["noise_share", "threshold"],
    "simulation": ["Estimate", "simulate", "sweep"],
    "search": ["SampleSize", "sample_size"],
    "prediction": ["success_probability"],
    "planning": ["plan"],
    "estimators": ["BlockLasso", "BlockLassoCV"],
    "claims": ["FALSE_ALARM", "check", "verdicts"],
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f".{_MODULES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
