"""A user's CSV or Excel file as checked numbers, with an account of what was left."""

from blocknorm.tables.reader import read_table
from blocknorm.tables.saving import unused_path
from blocknorm.tables.table import Table, TableError

__all__ = ["Table", "TableError", "read_table", "unused_path"]
