"""Comparing the penalties on a user's table, with no choice made on test rows."""

from blocknorm.comparison.findings import (
    BASELINE,
    POOLED,
    STABLE,
    Ranking,
    advice,
    excess_errors,
    overlap,
    rank,
    stable_features,
)
from blocknorm.comparison.study import MODELS, Fitted, Study

__all__ = [
    "BASELINE",
    "MODELS",
    "POOLED",
    "STABLE",
    "Fitted",
    "Ranking",
    "Study",
    "advice",
    "excess_errors",
    "overlap",
    "rank",
    "stable_features",
]
