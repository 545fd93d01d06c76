"""An executable companion to Negahban and Wainwright's paper on block ℓ1/ℓ∞-regularised regression."""

from importlib import import_module
from typing import Any

# Each public name loads its module on first use, so that a solve never waits for pandas or matplotlib.
_EXPORTS = {
    "penalties": ["Dirty", "PENALTIES"],
    "solver": ["ConvergenceWarning", "Fit", "Path", "lambda_max", "path", "solve"],
    "reference": ["solve_cvxpy"],
    "primal_dual": ["Witness", "witness"],
    "supports": ["lasso_signs", "shared_duals"],
    "constants": ["covariance_constants", "design_constants"],
    "bounds": ["b1", "b2", "b2_guaranteed", "lambda_rule", "phi1", "phi2", "theorem2_sample_size"],
    "ensembles": [
        "coherent_designs",
        "designs_with_gram",
        "equicorrelated",
        "orthogonal_designs",
        "toeplitz",
        "union_of_bases",
    ],
    "guarantees": ["Guarantee", "theorem1", "theorem2"],
    "model": ["Model"],
    "intervals": ["mean_interval"],
    "thresholds": ["noise_share", "threshold"],
    "simulation": ["Estimate", "repeat", "simulate", "sweep"],
    "search": ["SampleSize", "Unreachable", "sample_size"],
    "prediction": ["success_probability"],
    "planning": ["plan"],
    "estimators": ["BlockLasso", "BlockLassoCV"],
    "evidence": ["FALSE_ALARM", "exponent", "frequency", "median"],
    "claims": ["check", "verdicts"],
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
