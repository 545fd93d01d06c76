"""The exact engine: trials at a cost that is free of n and p.

It draws the true columns alone, and takes step (A) of the witness. Given the
residuals, the duals of the other N rows are independent Gaussians. So the chance that
they all stay inside the dual ball can be computed, and those rows are never drawn.
"""

import math

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.core.penalties import is_built_in, read_penalty
from blocknorm.simulation.setting import Setting
from blocknorm.simulation.true_rows import step_a
from blocknorm.theory.ours.polar import log_tail_in_the_plane
from blocknorm.theory.ours.tails import log_tail, none_of


def exact_trials(setting: Setting, trials: int, rng: np.random.Generator) -> Array:
    """Each trial's chance of success, given its true columns and its noise."""
    model = setting.model
    penalty = read_penalty(setting.penalty, model.r)
    found = step_a(setting, penalty, trials, rng)

    chances = found.right.astype(float)
    unused_rows = model.p - model.u
    if not (found.right.any() and unused_rows):
        return chances
    spreads = found.spreads[found.right]
    if model.shared:
        log_entry = log_tail_in_the_plane(spreads, penalty)
    elif is_built_in(penalty):
        log_entry = log_tail(spreads**2, penalty)
    else:
        log_entry = log_tail_in_the_plane(spreads[:, None] * np.eye(model.r), penalty)
    chances[found.right] = none_of(math.log(unused_rows), log_entry)
    return chances
