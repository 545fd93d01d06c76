"""The full engine: draw every column, solve, and compare with the truth."""

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.simulation.setting import Setting
from blocknorm.solver.program import solve


def full_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """1 for each trial that succeeds, and 0 for each that fails."""
    # A subclass's own `draw` is always drawn in full, and need not know the option.
    options = {"compact": True} if setting.engine == "compact" else {}
    outcomes = np.zeros(trials)
    for trial in range(trials):
        X, y, truth = setting.model.draw(setting.n, rng, **options)
        fit = solve(X, y, setting.lam, setting.penalty)
        outcomes[trial] = fit.recovers(truth, setting.event)
    return outcomes
