"""Figures: one look for all, estimates with their intervals, and showing them."""

from blocknorm.plots.error_bars import estimates, frequencies, medians
from blocknorm.plots.names import name_ticks
from blocknorm.plots.showing import png, show
from blocknorm.plots.style import (
    COLOURS,
    MARKERS,
    NAMES,
    SERIES,
    THEORY,
    figure,
    log_ticks,
    power,
    shades,
)

__all__ = [
    "COLOURS",
    "MARKERS",
    "NAMES",
    "SERIES",
    "THEORY",
    "estimates",
    "figure",
    "frequencies",
    "log_ticks",
    "medians",
    "name_ticks",
    "png",
    "power",
    "shades",
    "show",
]
