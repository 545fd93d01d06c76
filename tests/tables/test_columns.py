"""Categories, gaps, counters and times, against pandas and known values."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from blocknorm.tables import TableError

N = 60
BASE = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 2)), columns=["x", "y"])


def repeat(*cells):
    return np.resize(np.array(cells, dtype=object), N)


@pytest.fixture(params=["csv", "xlsx"])
def read_with(read, request):
    """Read BASE with more columns, from each kind of file."""

    def save_and_read(columns, response="y", **options):
        frame = BASE.round(6).assign(**columns)
        content = frame.to_csv(index=False)
        if request.param == "xlsx":
            content = {"data": [list(frame), *frame.astype(object).to_numpy().tolist()]}
        return read(content, response, None, **options)

    return save_and_read


def test_categories_become_indicators(read_with):
    region = repeat("south", "north", "None", "north")
    table = read_with({"region": region, "sex": repeat("M", "F", "F")})
    expected = pd.get_dummies(region, prefix="region", prefix_sep=" = ", dtype=float)
    expected["sex = M"] = repeat(1, 0, 0).astype(float)
    assert_frame_equal(table.X.iloc[:, 1:].reset_index(drop=True), expected)
    assert "Categories become columns of 0 and 1: 'region', 'sex'." in table.notes


@pytest.mark.parametrize(
    ("cells", "name", "expected"),
    [
        ((True, False, "NA"), "c", [1, 0, np.nan]),
        (("TRUE", "false", "True"), "c", [1, 0, 1]),
        (("yes", "no", ""), "c = yes", [1, 0, np.nan]),
        (("x", "", "x"), "c = x", [1, 0, 1]),
    ],
)
def test_two_levels_make_one_column(read_with, cells, name, expected):
    X = read_with({"c": repeat(*cells)}).X
    assert X.columns.tolist() == ["x", name]
    np.testing.assert_array_equal(X[name].iloc[:3], expected)


def test_a_response_may_be_true_or_false(read_with):
    Y = read_with({"cured": repeat(True, False, "")}, ["y", "cured"]).Y
    np.testing.assert_array_equal(Y.cured.iloc[:3], [1, 0, np.nan])


@pytest.mark.parametrize(
    "sign", ["", "NA", "n/a", "#N/A", "NaN", "NULL", "?", ".", "-"]
)
def test_missing_cells(read_with, sign):
    gap = repeat(1.5, 2.5, 4.0)
    gap[[3, 7]] = sign
    y = BASE.y.to_numpy(object)
    y[[7, 9]] = sign
    table = read_with({"y": y, "z": gap, "w": gap, "void": sign}, ["y", "z"])
    assert table.X.columns.tolist() == ["x", "w"]
    assert table.X.index[table.X.w.isna()].tolist() == [5]
    assert table.Y.isna().sum().tolist() == [1, 1]
    notes = " ".join(table.notes)
    for said in ("no response are left out: 9", "'void'", "1 in 'w'", "2 in 'y', 'z'"):
        assert said in notes


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("c", [*range(0, 118, 2), "l2"], "row 61, column 'c': 'l2' is not a number"),
        ("c", [*range(15), *["<LOD"] * 45], "'<LOD' is not a number"),
        ("c", repeat(0, 1, 1, "O"), "'O' is not a number"),
        (
            "c",
            [f"Ada{k}" for k in range(N)],
            "names, ids, notes or dates: 'c'",
        ),
        ("c", [f"Ada{k // 2}" for k in range(N)], "names, ids, notes or dates"),
        ("Last name", repeat("Ada", "Bo", "Cy"), "names, ids, notes or dates"),
        ("patient_id", repeat(8412, 977, 5003), "names, ids, notes or dates"),
        ("c", ["Ada was late", *[""] * 59], "names, ids, notes or dates"),
        ("c", ["Ada came in late", *["ok"] * 59], "names, ids, notes or dates"),
        ("c", repeat("(1.5)", "(2.5)", 3), "brackets"),
        ("c", repeat("5%", "12.5%"), "a % or a currency sign"),
        ("c", repeat("male", "Male", "female"), "more than one letter case"),
    ],
)
def test_a_doubtful_column_is_refused_with_advice_that_works(
    read_with, name, cells, message
):
    with pytest.raises(TableError, match=message) as error:
        read_with({name: cells})
    assert "Ada" not in str(error.value)
    assert read_with({name: cells}, ignore=name).X.columns.tolist() == ["x"]


def test_every_doubtful_column_is_named_at_once(read_with):
    names = [f"Ada{k}" for k in range(N)]
    with pytest.raises(TableError, match="dates: 'first', 'last'"):
        read_with({"first": names, "sex": repeat("F", "M"), "last": names})


@pytest.mark.parametrize(
    ("name", "values", "is_counter"),
    [
        ("rownames", np.arange(1, N + 1), True),
        ("k", np.random.default_rng(0).permutation(N), True),
        ("k", np.delete(np.arange(1, N + 3), [5, 20]), True),
        ("Unnamed: 0", np.arange(N) * 7 + 300, True),
        ("Id", np.arange(N) + 1461, True),
        ("year", np.arange(N) + 1961, False),
        ("visit", np.arange(N) % 6, False),
        ("rowing", np.arange(N) * 3 + 1, False),
    ],
)
def test_a_row_counter_is_no_feature(read_with, name, values, is_counter):
    table = read_with({name: values})
    assert (name not in table.X) == is_counter
    assert any(repr(name) in note for note in table.notes) == is_counter
    assert name in read_with({name: values}, time=name).X


@pytest.mark.parametrize(
    "layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", None]
)
def test_dates_count_in_days(read_with, layout):
    dates = pd.date_range("2023-12-01", periods=N, freq="2D")[::-1]
    cells = dates.strftime(layout) if layout else dates.to_pydatetime()
    table = read_with({"day": cells}, time="day", ignore="day")
    assert table.time.tolist() == list(range(2 * N - 2, -1, -2))
    assert table.X.columns.tolist() == ["x"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (("01/02/2024", "03/04/2024"), "the day or the month first"),
        (("2024-01-02", "soon"), "row 3, column 'day'.*'soon' is not a time"),
        ((1, 2, ""), "row 4, column 'day'.* is empty"),
    ],
)
def test_doubtful_times_are_refused(read_with, cells, message):
    with pytest.raises(TableError, match=message):
        read_with({"day": repeat(*cells)}, time="day")
