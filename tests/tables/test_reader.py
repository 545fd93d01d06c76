"""Files as people save them give the clean file's numbers, or a message that names the
cause.
"""

import pytest

from blocknorm import tables
from blocknorm.tables import TableError, read_table, sheet

CLEAN = (
    "site,dose,mass,score\nBern,0.5,1200.5,1.25\nBern,-2,980,3\nZürich,1e-3,15,-0.75\n"
)
X = [[0.5, 1200.5], [-2, 980], [0.001, 15]]
Y = [[1.25], [3], [-0.75]]
SITES = ["Bern", "Bern", "Zürich"]
ROWS = [
    ["site", "dose", "mass", "score"],
    *([site, *x, *y] for site, x, y in zip(SITES, X, Y, strict=True)),
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


WITH_NOTES = CLEAN.replace("\n", ",{}\n").format("notes", "{}", "{}", "{}")
FROM_R = """"site" "dose" "mass" "score"
"1" "Bern" 0.5 1200.5 1.25
"2" "Bern" -2 980 3
"3" "Zürich" 1e-3 15 -0.75
"""
NO_NOTES = {"ignore": "notes"}

SAME = {
    "clean": (CLEAN, {}),
    "decimal commas": (EUROPEAN, {}),
    "tabs": (CLEAN.replace(",", "\t"), {}),
    "own separator": (CLEAN.replace(",", ":"), {"separator": ":"}),
    "byte-order mark": (CLEAN.replace("\n", "\r\n").encode("utf-8-sig"), {}),
    "own encoding": (CLEAN.encode("cp1252"), {"encoding": "cp1252"}),
    "blank rows": (CLEAN.replace("\n", "\n\n,,,\n"), {}),
    "title": ("Trial 7, score by site\n\n" + CLEAN, {}),
    "spaces and case": (CLEAN.replace("score", "SCORE ").replace(",", " , "), {}),
    "trailing separators": (CLEAN.replace("\n", ",\n"), {}),
    "thousands": (CLEAN.replace("1200.5", '"1,200.5"'), {}),
    "european thousands": (EUROPEAN.replace("1200,5", "1.200,5"), {}),
    "spaces in thousands": (EUROPEAN.replace("1200,5", "1\u202f200,5"), {}),
    "old Mac line ends": (CLEAN.replace("\n", "\r"), {}),
    "no last line end": (CLEAN.strip(), {}),
    "trailing separators, but not in the header": (
        CLEAN.replace("\n", ",\n").replace("score,", "score"),
        {},
    ),
    "a footnote": (CLEAN + "\nSource: the trial's own records\n", {}),
    "R's write.table": (FROM_R, {}),
    "R's write.table, with tabs": (FROM_R.replace(" ", "\t"), {}),
    "R's write.csv": ('"",' + FROM_R.replace(" ", ","), {}),
    "row names under a heading": (
        "rownames," + FROM_R.replace(" ", ",").replace('"2"', "Fiat 128"),
        {},
    ),
    "a note of two lines": (WITH_NOTES.format('"one,\ntwo"', "", "x"), NO_NOTES),
    "inches in a note": (WITH_NOTES.format('5" tall', "", '7" wide'), NO_NOTES),
    "a note left off": (WITH_NOTES.format("a", "b", "").removesuffix(",\n"), NO_NOTES),
    "workbook": ({"notes": [["by", "us"]], "data": [["Trial 7"], [], *ROWS]}, {}),
    "chosen sheet": ({"old": ROWS[:2], "new": ROWS}, {"sheet": "New"}),
}


@pytest.mark.parametrize(("content", "options"), SAME.values(), ids=SAME)
def test_gives_the_clean_result(read, content, options):
    table = read(content, **options)
    assert (
        table.X.to_numpy().tolist(),
        table.Y.to_numpy().tolist(),
        table.task.tolist(),
    ) == (X, Y, SITES)
    assert table.X.columns.tolist() == ["dose", "mass"]


REFUSED = [
    (CLEAN.replace("Bern,-2", ",-2"), {}, "row 3, column 'site': the cell is empty"),
    (
        "Title\n\n" + CLEAN.replace("980", "98O"),
        {},
        "row 5, column 'mass': '98O' is not a number",
    ),
    (
        {"data": [[], [], *ROWS, ["Bern", 1, "many", 2]]},
        {},
        "row 7, column 'mass': 'many'",
    ),
    (CLEAN.replace("980", "1e999"), {}, "'1e999' is not a number"),
    (CLEAN.replace("980", '"1,980"'), {}, "'1,980' has two readings: set `decimal`"),
    (CLEAN.replace("980", '"1.980,5"'), {}, "'1.980,5' is not a number"),
    (CLEAN.replace("980", "9,80"), {}, "row 3 has a cell in column 5.* no heading"),
    (CLEAN.replace("980", '"9,80"'), {}, "'9,80' is not a number, as the decimal mark"),
    (CLEAN.replace("980", "#DIV/0!"), {}, "row 3, column 'mass'.* a formula's error"),
    (CLEAN.replace(",3\n", ",high\n"), {}, "'high'.* a response must be numbers"),
    (CLEAN.replace(",980", ""), {"response": "dose"}, "row 3 has fewer cells"),
    (WITH_NOTES.format('"', "ok", '"'), NO_NOTES, "row 2 .* ditto mark"),
    (WITH_NOTES.format("ok", '"', '"'), NO_NOTES, "row 3 .* ditto mark"),
    (WITH_NOTES.format("ok", "ok", '"'), NO_NOTES, "row 4 .* ditto mark"),
    (CLEAN.replace("Bern,-2", "〃,-2"), {}, "row 3, column 'site'.* ditto mark"),
    (CLEAN + "all,-0.4997,731.83,1.167\n", {}, "row 5 is the total or the mean"),
    (CLEAN + "Total,,,3.5\n", {}, "row 5 is the total"),
    ("site,dose,score\n", {}, "no rows under its header"),
    ("site,dose,score\nBern,1,NA\n", {}, "'score' has no values"),
    (CLEAN.replace("Bern,-2", "bern,-2"), {}, "row 3, column 'site'.* letter case"),
    (CLEAN.replace("mass", "Dose"), {}, "more than one column is called 'dose'"),
    (CLEAN + "all,-1.499,2195.5,3.5\n", {}, "row 5 is the total"),
    (CLEAN.encode("cp1252"), {}, "set `encoding`"),
    (CLEAN.replace(",", ":"), {}, "set `separator`"),
    (CLEAN.replace("Zürich", '"Zürich'), {}, "Check its quotes"),
    (CLEAN, {"response": "scor"}, "'scor'.* has 'site', 'dose', 'mass', 'score'"),
    (CLEAN, {"response": []}, "set `response`"),
    (CLEAN, {"ignore": ["weight"]}, "`ignore` has 'weight'"),
    (CLEAN, {"ignore": ["Score"]}, "named twice"),
    (CLEAN, {"ignore": ["dose", "mass"]}, "at least one column that is a feature"),
    ("", {}, "None has names"),
    (
        {"old": ROWS, "new": ROWS},
        {},
        "'old', 'new' all have these columns: set `sheet`",
    ),
]


@pytest.mark.parametrize(
    ("content", "options", "message"), REFUSED, ids=[case[2] for case in REFUSED]
)
def test_names_the_cause(read, content, options, message):
    with pytest.raises(TableError, match=message):
        read(content, **options)


@pytest.mark.parametrize("separator", ";\t")
def test_an_ambiguous_mark_is_the_users_to_settle(read, separator):
    text = "site;mass;score\nBern;1.234;2\n".replace(";", separator)
    with pytest.raises(TableError, match="set `decimal`"):
        read(text)
    assert [read(text, decimal=mark).X.iat[0, 0] for mark in ".,"] == [1.234, 1234]


def test_decimal_applies_only_to_a_workbooks_text(read):
    table = read({"data": [ROWS[0], ["Bern", 1.234, "2,5", "1.234"]]}, decimal=",")
    assert table.X.to_numpy().tolist() == [[1.234, 2.5]] and table.Y.iat[0, 0] == 1234


def test_everything_left_out_is_listed(read):
    table = read(
        "Title\n" + CLEAN.replace("\nZ", "\n\nZ").replace("980", "n/a"), ignore=["MASS"]
    )
    assert table.X.index.tolist() == [3, 4, 6]
    assert table.notes == (
        "The header is row 2; the rows above it are not used.",
        "Blank rows are skipped: 5.",
        "Ignored columns: 'mass'.",
    )


def test_the_size_limits(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 16)
    assert len(read(CLEAN.replace("\n", ",,,,\n")).X) == 3
    assert len(read({"data": ROWS}).X) == 3
    for name, limit in (("MAX_ROWS", 2), ("MAX_CELLS", 15), ("MAX_BYTES", 50)):
        monkeypatch.setattr(sheet, name, limit)
        for content in (CLEAN, {"data": ROWS}):
            with pytest.raises(TableError, match=f"more than the limit of {limit} "):
                read(content)
        monkeypatch.undo()


def test_commas_in_a_note_are_not_cells(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 20)
    note = '"' + "word, " * 100 + '"'
    assert len(read(WITH_NOTES.format(note, "a", "b"), **NO_NOTES).X) == 3


def test_no_message_gives_the_folder_or_a_row(tmp_path):
    (tmp_path / "headless.csv").write_text("Ada,36,1.5\nBo,41,2.5\n")
    for name in ("absent.csv", "headless.csv"):
        with pytest.raises(TableError) as error:
            read_table(tmp_path / name, "score")
        assert str(tmp_path) not in str(error.value) and "Ada" not in str(error.value)


def test_files_that_are_missing_or_not_workbooks(tmp_path):
    with pytest.raises(TableError, match="names no file"):
        read_table(tmp_path / "old.xls", "score")
    (tmp_path / "old.xls").write_text(CLEAN)
    with pytest.raises(TableError, match="not an .xlsx workbook"):
        read_table(tmp_path / "old.xls", "score")


def test_an_unused_path_spares_earlier_files(tmp_path):
    for expected in ("a.csv", "a-2.csv", "a-3.csv"):
        path = tables.unused_path(tmp_path / "a.csv")
        assert path == tmp_path / expected
        path.touch()
