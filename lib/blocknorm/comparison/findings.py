"""What a study's numbers say: which penalty is best, and how far the tasks overlap."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from blocknorm.core.penalties import PENALTIES

BASELINE = "mean"  # the model with no features: each task's own mean
STABLE = 0.9  # the share of halves that must select a coefficient for it to count
NO_DIFFERENCE = 1e-6  # between errors; less is below the solver's accuracy


def overlap(support: ArrayLike) -> float:
    """The share of a task's features that another has too; NaN with none or one task.

    Parameters
    ----------
    support
        Which of the (p, r) coefficients are in use.

    Examples
    --------
    >>> comparison.overlap([[1, 1], [1, 0], [0, 1]])
    0.5
    """
    used = np.asarray(support)
    sharers = used.sum(axis=1)
    other_tasks = used.shape[1] - 1
    if not (other_tasks and sharers.any()):
        return np.nan
    return float(sharers @ (sharers - 1) / (other_tasks * sharers.sum()))


def excess_errors(
    errors: pd.DataFrame, held_out_share: float | None = None
) -> pd.DataFrame:
    """Each model's mean `error`, and its `excess` over the best, from `low` to `high`.

    The intervals are 95% for all pairs at once. The splits share their training rows,
    so the variance takes Nadeau and Bengio's correction.

    Parameters
    ----------
    errors
        A row for each split and a column for each model, as from `held_out_errors`.
    held_out_share
        The share of the rows that a split holds out. The default takes them as folds.

    Examples
    --------
    >>> errors = pd.DataFrame({"l1": [0.5, 0.6, 0.7], "mean": [0.9, 1.0, 1.1]})
    >>> comparison.excess_errors(errors).round(2)
          error  excess  low  high
    l1      0.6     0.0  0.0   0.0
    mean    1.0     0.4  0.4   0.4
    """
    splits, models = errors.shape
    share = held_out_share or 1 / splits
    best = errors.mean().idxmin()
    excess = errors.sub(errors[best], axis=0)
    ordered_pairs = models * (models - 1)
    quantile = stats.t.isf(0.05 / ordered_pairs, splits - 1)
    margin = quantile * excess.std() * np.sqrt(1 / splits + share / (1 - share))
    return pd.DataFrame(
        {
            "error": errors.mean(),
            "excess": excess.mean(),
            "low": excess.mean() - margin,
            "high": excess.mean() + margin,
        }
    )


def advice(summary: pd.DataFrame, names: Mapping[Any, str]) -> str:
    """Which penalty to use, or that the data cannot tell, in Markdown.

    Parameters
    ----------
    summary
        The `excess_errors` of a study.
    names
        What to call each penalty, such as `plots.NAMES`.

    Examples
    --------
    >>> errors = pd.DataFrame({"l1": [0.5, 0.6, 0.7], "mean": [0.9, 1.0, 1.1]})
    >>> comparison.advice(comparison.excess_errors(errors), plots.NAMES)
    '**Use Lasso.** It clearly beats the other penalties, and predicting the mean.'
    """
    close = summary[summary["low"] <= NO_DIFFERENCE].sort_values("error").index
    if BASELINE in close:
        return "**The data cannot tell.** No penalty clearly beats predicting the mean."
    rivals = [names[penalty] for penalty in close]
    if len(rivals) == 1:
        return (
            f"**Use {rivals[0]}.** It clearly beats the other penalties, "
            "and predicting the mean."
        )

    text = (
        f"**The data cannot tell** between {', '.join(rivals)}. "
        f"{rivals[0]} has the least error."
    )
    compared = [penalty for penalty in PENALTIES if penalty in summary.index]
    if beaten := [names[penalty] for penalty in compared if penalty not in close]:
        text += f" It clearly beats {', '.join(beaten)}."
    return text
