"""Figures: one look for all, drawing tidy tables and results, and showing them."""

from blocknorm.plots.error_bars import estimates, frequencies, medians
from blocknorm.plots.layers import (
    bars,
    dots,
    heatmap,
    histogram,
    legend,
    lines,
    mark,
    points,
)
from blocknorm.plots.names import name_ticks
from blocknorm.plots.records import numbers
from blocknorm.plots.results import (
    coefficient_paths,
    planned_samples,
    success_curves,
    witness_steps,
)
from blocknorm.plots.showing import show
from blocknorm.plots.style import (
    COLOURS,
    MARKERS,
    NAMES,
    SERIES,
    THEORY,
    figure,
    log_ticks,
    png,
    power,
    shades,
)

__all__ = [
    "COLOURS",
    "MARKERS",
    "NAMES",
    "SERIES",
    "THEORY",
    "bars",
    "coefficient_paths",
    "dots",
    "estimates",
    "figure",
    "frequencies",
    "heatmap",
    "histogram",
    "legend",
    "lines",
    "log_ticks",
    "mark",
    "medians",
    "name_ticks",
    "numbers",
    "planned_samples",
    "png",
    "points",
    "power",
    "shades",
    "show",
    "success_curves",
    "witness_steps",
]
