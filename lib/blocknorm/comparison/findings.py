"""What a study's numbers say: which penalty is best, and how far the tasks overlap."""

from collections.abc import Mapping
from typing import Any, Final, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

BASELINE: Final = "mean"  # the model with no features: each task's own mean
POOLED: Final = "pooled"  # one ridge regression for all tasks
MERE_DRIFT = "mere drift"  # the key in a frame's `attrs` for the models that follow one
HALVED = 0.5  # of the baseline's error; chance alone does not get a model below it
FALSE_WIN = 0.02  # for each model; their errors are so alike that all stay within 0.05
STABLE = 0.9  # the share of halves that must select a coefficient for it to count
NO_DIFFERENCE = 1e-6  # between errors; less is below the solver's accuracy


def stable_features(shares: pd.DataFrame) -> list[Any]:
    """The features that some penalty selects on at least 90% of the halves.

    Parameters
    ----------
    shares
        The `stability` of a study.

    Examples
    --------
    >>> shares = pd.DataFrame({"l1": [0.7, 0.2], "l2": [0.95, 0.3]}, ["dose", "age"])
    >>> comparison.stable_features(shares)
    ['dose']
    """
    return shares.index[shares.max(axis=1) >= STABLE].tolist()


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
    so the variance takes Nadeau and Bengio's correction. If there is a column "mean",
    then `beats_mean` says which models clearly beat it.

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
          error  excess  low  high  beats_mean
    l1      0.6     0.0  0.0   0.0        True
    mean    1.0     0.4  0.4   0.4       False
    """
    splits, models = errors.shape
    share = held_out_share or 1 / splits
    best = errors.mean().idxmin()
    excess = errors.sub(errors[best], axis=0)
    ordered_pairs = models * (models - 1)
    quantile = stats.t.isf(0.05 / ordered_pairs, splits - 1)
    inflation = np.sqrt(1 / splits + share / (1 - share))
    margin = quantile * excess.std() * inflation
    summary = pd.DataFrame(
        {
            "error": errors.mean(),
            "excess": excess.mean(),
            "low": excess.mean() - margin,
            "high": excess.mean() + margin,
        }
    )
    if BASELINE in errors:
        summary["beats_mean"] = _beats_mean(errors, inflation)
    summary.attrs = errors.attrs
    return summary


def _beats_mean(errors: pd.DataFrame, inflation: float) -> "pd.Series[bool]":
    """Which models gain on the baseline by more than chance or a drift explains.

    In a trending, sorted or skewed table the baseline's error swings from fold to fold,
    and so does the gain. That is no doubt about the model. So the gain is held against
    the lesser of its own spread and that of the model's error.
    """
    gains = errors.rsub(errors[BASELINE], axis=0)
    spread = gains.std().clip(upper=errors.std())
    quantile = stats.t.isf(FALSE_WIN, len(errors) - 1)
    is_clear = gains.mean() > quantile * inflation * spread + NO_DIFFERENCE
    is_halved = errors.mean() < HALVED * errors[BASELINE].mean()
    is_drift = errors.columns.isin(errors.attrs.get(MERE_DRIFT, []))
    return pd.Series((is_clear | is_halved) & ~is_drift, dtype=bool)


class Ranking(NamedTuple):
    """How a study's models stand, from `rank`.

    Attributes
    ----------
    best
        The model with the least error, leaving aside the baseline.
    tied, beaten
        The other models, from the least error up: those that `best` does not clearly
        beat, and those that it does.
    beats_mean
        Whether `best` clearly beats the baseline.
    mere_drift
        Whether `best` only follows a drift in the responses.

    Examples
    --------
    >>> errors = pd.DataFrame({"l1": [0.5, 0.6, 0.7], "mean": [0.9, 1.0, 1.1]})
    >>> comparison.rank(comparison.excess_errors(errors)).beats_mean
    True
    """

    best: Any
    tied: list[Any]
    beaten: list[Any]
    beats_mean: bool
    mere_drift: bool


def rank(summary: pd.DataFrame) -> Ranking:
    """The best model, those that are tied with it, and whether it beats the mean.

    Parameters
    ----------
    summary
        The `excess_errors` of a study.

    Examples
    --------
    >>> errors = pd.DataFrame({"l1": [0.5, 0.6], "l2": [0.6, 0.55], "mean": [1, 1]})
    >>> comparison.rank(comparison.excess_errors(errors)).tied
    ['l2']
    """
    models = summary.drop(BASELINE, errors="ignore").sort_values("error", kind="stable")
    best = models.index[0]
    others = models.iloc[1:]
    is_tied = others["low"] <= models["excess"].iloc[0] + NO_DIFFERENCE
    return Ranking(
        best=best,
        tied=others.index[is_tied].tolist(),
        beaten=others.index[~is_tied].tolist(),
        beats_mean=BASELINE in summary.index and bool(models["beats_mean"].iloc[0]),
        mere_drift=best in summary.attrs.get(MERE_DRIFT, []),
    )


def advice(summary: pd.DataFrame, names: Mapping[Any, str]) -> str:
    """Which model to use, or that the data cannot tell, in Markdown.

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
    '**Use Lasso.** It clearly beats predicting the mean, with 0.60 of its error.'
    """
    ranking = rank(summary)
    if BASELINE in summary.index and not ranking.beats_mean:
        return _no_win(ranking)

    def listed(models: list[Any]) -> str:
        called = {POOLED: "one pooled regression", **names}
        return ", ".join(called.get(model, str(model)) for model in models)

    best = listed([ranking.best])
    sentences = [f"**Use {best}.**"]
    if ranking.tied:
        sentences = [f"**The least error is that of {best}.**"]
    if ranking.beats_mean:
        share = summary["error"][ranking.best] / summary["error"][BASELINE]
        sentences.append(
            f"It clearly beats predicting the mean, with {share:#.2g} of its error."
        )
    if ranking.best == POOLED:
        sentences.append("So here no penalty improves on pooling the tasks.")
    if ranking.beaten:
        sentences.append(f"It clearly beats {listed(ranking.beaten)}.")
    if ranking.tied:
        sentences.append(
            f"It is tied with {listed(ranking.tied)}: the differences may be chance, "
            "so use any of them."
        )
    return " ".join(sentences)


def _no_win(ranking: Ranking) -> str:
    if ranking.mere_drift:
        return (
            "**The data cannot tell.** No penalty clearly beats predicting the mean, "
            "once drift is allowed for. The responses drift, and the fit does not "
            "predict their changes from row to row. Any drifting column might do as "
            "well, so a low error proves nothing. If the rows are only sorted, and not "
            "in order of time, set `shuffle`."
        )
    text = "**The data cannot tell.** No penalty clearly beats predicting the mean."
    if POOLED in (ranking.best, *ranking.tied, *ranking.beaten):
        text += " Nor does one pooled regression."
    return text
