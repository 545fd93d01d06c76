"""Trials with no shortcut: whole solves, or a function of the user's own."""

import numpy as np

from blocknorm.core.arguments import Array, number
from blocknorm.simulation.setting import OwnSetting, Setting
from blocknorm.solver.program import solve


def full_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """1 for each trial that succeeds, and 0 for each that fails."""
    outcomes = np.zeros(trials)
    for trial in range(trials):
        X, y, truth = setting.model.draw(setting.n, rng)
        fit = solve(X, y, setting.lam, setting.penalty)
        outcomes[trial] = fit.recovers(truth, setting.event)
    return outcomes


def own_trials(setting: OwnSetting, trials: int, rng: np.random.Generator) -> Array:
    """What the user's function says of each trial."""
    what = "what trial(n, rng) returns, if it is not True or False,"
    outcomes = np.zeros(trials)
    for trial in range(trials):
        outcome = setting.trial(setting.n, rng)
        is_verdict = isinstance(outcome, bool | np.bool_)
        outcomes[trial] = (
            outcome if is_verdict else number(what, outcome, 0, 1, closed=True)
        )
    return outcomes
