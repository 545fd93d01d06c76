"""An executable companion to Negahban and Wainwright's paper on block ℓ1/ℓ∞-regularised regression."""

from importlib import import_module
from typing import Any

# Each public name loads its module on first use, so that a solve never waits for pandas or matplotlib.
_EXPORTS = {
    "core.penalties": ["Dirty", "PENALTIES"],
    "solver.program": ["ConvergenceWarning", "Fit", "Path", "lambda_max", "path", "solve"],
    "solver.reference": ["solve_cvxpy"],
    "theory.paper.witness": ["Witness", "witness"],
    "theory.paper.shared_duals": ["lasso_signs", "shared_duals"],
    "theory.paper.constants": ["covariance_constants", "design_constants"],
    "theory.paper.bounds": ["b1", "b2", "b2_guaranteed", "lambda_rule", "phi1", "phi2", "theorem2_sample_size"],
    "models.fixed_designs": [
        "coherent_designs",
        "designs_with_gram",
        "equicorrelated",
        "orthogonal_designs",
        "toeplitz",
        "union_of_bases",
    ],
    "theory.guarantees": ["Guarantee", "theorem1", "theorem2"],
    "models.model": ["Model"],
    "simulation.intervals": ["mean_interval"],
    "theory.ours.thresholds": ["noise_share", "threshold"],
    "simulation.success": ["Estimate", "repeat", "simulate", "sweep"],
    "simulation.sample_sizes": ["SampleSize", "Unreachable", "sample_size"],
    "theory.ours.prediction": ["success_probability"],
    "simulation.planning": ["plan"],
    "estimators": ["BlockLasso", "BlockLassoCV"],
    "claims.evidence": ["FALSE_ALARM", "exponent", "frequency", "median"],
    "claims.checking": ["check", "verdicts"],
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
