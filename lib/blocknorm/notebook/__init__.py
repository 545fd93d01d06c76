"""The plumbing of a notebook: its parameters, prose, tables, sliders and exercises."""

from blocknorm.notebook.exercises import Exercise
from blocknorm.notebook.output import output_folder, say, table
from blocknorm.notebook.parameters import read_parameters
from blocknorm.notebook.sliders import explore, starting_at
from blocknorm.notebook.starting import count_trials, earlier, setup

__all__ = [
    "Exercise",
    "count_trials",
    "earlier",
    "explore",
    "output_folder",
    "read_parameters",
    "say",
    "setup",
    "starting_at",
    "table",
]
