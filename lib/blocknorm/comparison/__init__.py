"""Comparing the penalties on a user's table, with no choice made on test rows."""

from blocknorm.comparison.findings import (
    BASELINE,
    STABLE,
    advice,
    excess_errors,
    overlap,
)
from blocknorm.comparison.study import Fitted, Study

__all__ = [
    "BASELINE",
    "STABLE",
    "Fitted",
    "Study",
    "advice",
    "excess_errors",
    "overlap",
]
