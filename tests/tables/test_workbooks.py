"""Workbooks with formulas, merged cells, hidden rows and strays."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from openpyxl.styles import Font

from blocknorm.tables import TableError, read_table

ROWS = [["site", "dose", "score"], ["a", 1, 2.5], ["a", 5, 1], ["b", 3, 7], ["b", 8, 4]]


def test_a_workbook_saved_by_libreoffice():
    """Under a merged title, "Before" and "After" each span a mass and a pulse.

    The sites are merged downwards. The change is a formula, which gives "" in row 7 and
    #N/A in row 8. Row 5 is hidden.
    """
    file = Path(__file__).with_name("libreoffice.xlsx")
    table = read_table(file, ["change", "after pulse"], "site")
    assert table.X.to_dict("list") == {
        "Before mass": [70.5, 82, 64.25, 91, 58, 77],
        "Before pulse": [61, 72, 80, 66, 75, 69],
        "After mass": [69, 82.5, 60, 88, 59, 71],
        "smoker": [1, 0, 0, 1, 0, 1],
    }
    np.testing.assert_equal(
        table.Y.change.tolist(), [-1.5, 0.5, -4.25, np.nan, np.nan, -6]
    )
    assert table.task.tolist() == ["Bern"] * 3 + ["Oslo"] * 3
    assert "Hidden rows are read like the others: 5." in table.notes


def test_trailing_formulas_with_no_saved_value_are_refused(read):
    with pytest.raises(TableError, match="row 6, column 'site'.* no saved value"):
        read({"data": [*ROWS, ["=A5", "=B5+1", "=C5*2"]]})


def test_hidden_rows_and_columns_are_used_and_listed(read):
    def hide(sheet):
        sheet.row_dimensions[3].hidden = True
        sheet.row_dimensions[40].hidden = True  # it is empty
        sheet.column_dimensions["B"].hidden = True

    table = read({"data": ROWS}, edit=hide)
    assert table.X.dose.tolist() == [1, 5, 3, 8]
    assert table.notes[1:] == (
        "Hidden rows are read like the others: 3.",
        "Hidden columns are read like the others: 'B'.",
    )


def test_a_formatted_empty_cell_is_no_cell(read):
    def embolden(sheet):
        sheet["XFD1048576"].font = Font(bold=True)

    assert len(read({"data": ROWS}, edit=embolden).X) == 4


def test_a_stray_far_cell_is_named_and_takes_no_memory(read):
    tracemalloc.start()
    try:
        with pytest.raises(TableError, match="row 20000 has a cell in column 16384"):
            read({"data": ROWS}, edit=lambda sheet: sheet.cell(20000, 16384, "x"))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 50e6
