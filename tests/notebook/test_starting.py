"""Cells run in a real kernel, in the orders in which a user might run them."""

import nbformat
import pytest
from nbclient import NotebookClient

import blocknorm as bn
from blocknorm import notebook as nb
from blocknorm import runs
from blocknorm.reports import catalogue
from blocknorm.runs import FROM_THE_TOP

PARAMETERS = 'size = "2"\ntrials = None\nprofile = "quick"\nseed = 0'
CHANGED = PARAMETERS.replace('"2"', "3")
SETUP = """import blocknorm as bn
from math import prod
from blocknorm import notebook as nb
with nb.setup(globals(), size=int, trials=int):
    repeats = nb.count_trials(trials, profile, quick=10, full=99)
    model = bn.Model(p=8, s=size)"""
EXPERIMENT = "def measure():\n    return prod([size, repeats])\nresult = measure()"
SHOW = 'nb.say(f"{size}: {result}")'
ONCE = [PARAMETERS, SETUP, EXPERIMENT, SHOW]


def run(*sources):
    """What each cell showed: its prose, or the lines of its error."""
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    notebook = nbformat.v4.new_notebook(cells=cells)
    NotebookClient(notebook, allow_errors=True, kernel_name="python3").execute()
    return [
        [
            line
            for output in cell.outputs
            for line in output.get("traceback")
            or [output.get("text") or output.data.get("text/markdown")]
        ]
        for cell in notebook.cells
    ]


def asks_for_a_run_from_the_top(lines):
    return len(lines) == 1 and lines[0].endswith(FROM_THE_TOP)


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
class TestInAKernel:
    def test_cells_run_again_as_they_were_still_work(self):
        shown = run(*ONCE, PARAMETERS, EXPERIMENT, SHOW, SETUP, SHOW)
        assert shown[3] == shown[6] == shown[8] == ["2: 20"]

    def test_after_a_change_nothing_shows_until_a_run_from_the_top(self):
        after = [SHOW, "bn.verdicts()", "1 / 0", PARAMETERS, SHOW]
        shown = run(*ONCE, CHANGED, *after, CHANGED, SETUP, EXPERIMENT, SHOW)
        for place in (5, 6, 7, 9):
            assert asks_for_a_run_from_the_top(shown[place])
            assert "`size`" in shown[place][0]
        assert shown[-1] == ["3: 30"]

    def test_a_skipped_cell_leaves_no_old_result_and_nothing_is_lost(self):
        shown = run(*ONCE, CHANGED, SETUP, SHOW, 'print(nb.earlier["result"])')
        assert asks_for_a_run_from_the_top(shown[-2])
        assert shown[-1] == ["20\n"]

    def test_a_function_that_holds_old_values_goes_too_but_an_import_stays(self):
        holder = "import functools\nheld = functools.partial(prod, [size])"
        shown = run(
            *ONCE, holder, CHANGED, SETUP, "held()", "print(functools.__name__)"
        )
        assert asks_for_a_run_from_the_top(shown[-2]) and shown[-1] == ["functools\n"]

    def test_a_new_profile_brings_its_own_trials(self):
        shown = run(*ONCE, 'profile = "full"', SETUP, EXPERIMENT, SHOW)
        assert shown[-1] == ["2: 198"]

    def test_a_bad_value_is_one_line_and_can_be_mended(self):
        bad = [PARAMETERS.replace('"2"', "9"), SETUP, EXPERIMENT, SHOW]
        shown = run(*ONCE, *bad, *ONCE)
        assert shown[5] == ["the supports need 9 rows, but p is only 8"]
        assert asks_for_a_run_from_the_top(shown[7])
        assert shown[-1] == ["2: 20"]

    def test_other_errors_keep_their_tracebacks(self):
        shown = run(*ONCE, "1 / 0", "unknown")
        assert len(shown[-2]) > 1 and "ZeroDivisionError" in shown[-2][-1]
        assert len(shown[-1]) > 1 and "NameError" in shown[-1][-1]

    def test_no_cell_of_a_real_notebook_shows_an_old_result(self):
        (path,) = catalogue.find(["1"])
        cells = catalogue.read(path).cells
        parameters, setup, *rest = [c.source for c in cells if c.cell_type == "code"]
        results = [one for one in rest if "plots.show(" in one or "bn.check(" in one]
        changed = parameters.replace("lam = 0.15", "lam = 0.3")
        shown = run(parameters, setup, *rest, changed, *results, setup, *results)
        at_setup = len(shown) - len(results) - 1
        for lines in shown[at_setup - len(results) : at_setup] + shown[at_setup + 1 :]:
            assert asks_for_a_run_from_the_top(lines)


@pytest.mark.parametrize(
    "profile, trials, advice",
    [("quick", None, '"full"'), ("quick", 9, "Raise"), ("full", None, "Raise")],
)
def test_an_inconclusive_claim_names_the_parameter(
    profile, trials, advice, monkeypatch
):
    monkeypatch.setattr(runs, "current", None)
    with nb.setup({"profile": profile, "trials": trials, "seed": 0}, trials=int):
        found = bn.frequency([1, 1, 0])
    options = {"source": "ours", "predicted": None, "allowance": (0.5, 1)}
    assert advice in bn.check("id", "text", measured=found, **options).reason


def test_no_trials_is_refused_and_not_replaced():
    with pytest.raises(ValueError, match="^trials must be at least 1"):
        nb.count_trials(0, "quick", quick=1, full=2)
