"""The plumbing of a notebook: its parameters, its prose, its tables and its sliders."""

from blocknorm.notebook.output import output_folder, say, table
from blocknorm.notebook.parameters import read_parameters
from blocknorm.notebook.sliders import explore

__all__ = ["explore", "output_folder", "read_parameters", "say", "table"]
