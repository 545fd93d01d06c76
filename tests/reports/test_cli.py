"""The `blocknorm` command, run as a user runs it, on tiny notebooks."""

import json
import os
import re
from importlib.metadata import version
from pathlib import Path

import pytest
from joblib import cpu_count
from tiny_notebooks import (
    CHECK,
    NO_RIVAL,
    blocknorm,
    claims,
    contents,
    page,
    touch,
    wait_for,
    write,
)

from blocknorm.reports import catalogue
from blocknorm.reports.cli import main

pytestmark = pytest.mark.slow

TWENTY = ",".join(map(str, range(20)))


@pytest.mark.parametrize(
    "words, cause",
    [
        ("tiny.ipynb -p sead 1", "'sead'.*seed"),
        ("tiny.ipynb -p n many", "n must be a number"),
        ("tiny.ipynb -p flag no", "flag must be true or false"),
        ("tiny.ipynb -p sizes 10,000", "thousands"),
        ("nothing", "'nothing'"),
        ("broken.ipynb", "not a notebook"),
        ("tiny.ipynb reports/tiny.ipynb", "collide"),
        ("index.ipynb", "rename"),
        ("tiny.ipynb --out .", "in the way"),
        ("tiny.ipynb --out broken.ipynb", "in the way"),
        ("1 -p sizes 3", "'sizes'"),
        ("tiny.ipynb --grid sead 1,2", "'sead'.*seed"),
        ("tiny.ipynb --grid n 1,many", "n must be a number"),
        ("tiny.ipynb --grid n 1,,2", "between commas"),
        ("tiny.ipynb --grid sizes [1,2", "between commas"),
        ("tiny.ipynb --grid n 10,000", "thousands"),
        ("tiny.ipynb --grid n 1,2 -p n 3", "set twice"),
        ("tiny.ipynb --grid n 1,2 --grid n 3", "set twice"),
        (f"tiny.ipynb --grid n {TWENTY} --grid seed {TWENTY}", "400 runs"),
        ("tiny.ipynb --students --out reports", "with their solutions"),
        ("tiny.ipynb --timeout 0", "at least 1"),
    ],
)
def test_a_bad_request_is_refused_before_anything_changes(here, capsys, words, cause):
    (here / "broken.ipynb").write_text("a,b")
    write(here / "index.ipynb")
    before = contents(here)
    assert main(["report", *words.split()]) == 2
    assert re.search(cause, capsys.readouterr().err) and contents(here) == before


def test_list_shows_every_notebook_with_its_defaults(capsys):
    assert main(["list"]) == 0
    listed = capsys.readouterr().out
    assert re.findall(r"^(\w+):", listed, re.MULTILINE) == sorted(
        p.stem for p in catalogue.FOLDER.glob("*.ipynb")
    )
    assert re.search(
        r"^01_estimator: The estimator\n +n = 60 +samples for each task$",
        listed,
        re.MULTILINE,
    )


@pytest.mark.parametrize(
    "name",
    ["2", "02", "phase_transition", "phase-transition", "02_phase_transition.ipynb"],
)
def test_a_notebook_answers_to_its_number_and_its_name(name):
    assert [path.name for path in catalogue.find([name])] == [
        "02_phase_transition.ipynb"
    ]


def test_claims_are_strict_json(finished):
    assert claims(finished / "reports") == [
        {
            "id": "tiny.n",
            "notebook": "tiny",
            "run": "tiny",
            "claim": "n is <b>large</b>",
            "source": "ours",
            "predicted": None,
            "measured": 1e6,
            "interval": [1e6, 1e6],
            "allowance": [2, None],
            "figure": "tiny/007.png",
            "verdict": "holds",
            "reason": None,
        }
        | NO_RIVAL
    ]


def test_failures_and_crashes_are_recorded_and_stop_nothing(here):
    write(here / "a_fails.ipynb", "n = 1", CHECK)
    write(here / "b_raises.ipynb", CHECK, "raise ValueError('no <luck>')")
    write(here / "c_dies.ipynb", "import os\nos._exit(1)")
    write(here / "d_hangs.ipynb", "import time\ntime.sleep(600)")
    write(here / "e_works.ipynb", CHECK)
    assert blocknorm(here, "report", "a_fails.ipynb").returncode == 1
    assert blocknorm(here, "report", "d_hangs.ipynb", "--timeout", "1").returncode == 1
    done = blocknorm(here, "report", "b_raises.ipynb", "c_dies.ipynb", "e_works.ipynb")
    assert (
        done.returncode == 1
        and "ValueError: no <luck>" in done.stderr
        and "Traceback" not in done.stderr
    )
    found = claims(here / "reports")
    assert [(claim["notebook"], claim["verdict"]) for claim in found] == [
        ("a_fails", "fails"),
        ("b_raises", "holds"),
        ("b_raises", "fails"),
        ("c_dies", "fails"),
        ("d_hangs", "fails"),
        ("e_works", "holds"),
        ("tiny", "holds"),
    ]
    assert "DeadKernelError" in found[3]["reason"] and "timed out" in found[4]["reason"]
    assert all(
        "no <luck>" in page(here / "reports" / name).text
        for name in ("index.html", "b_raises.html")
    )


needs_two_cores = pytest.mark.skipif(cpu_count() < 2, reason="one runs at a time")


@needs_two_cores
def test_two_notebooks_run_at_once_and_the_index_keeps_its_order(here):
    write(here / "a.ipynb", CHECK, touch("a"), wait_for("reports/b.ipynb"))
    write(here / "b.ipynb", CHECK, wait_for("a"))
    done = blocknorm(here, "report", "a.ipynb", "b.ipynb", "--timeout", "120")
    assert done.returncode == 0
    assert re.findall(r"^(\w) +\d+ s  holds: 1$", done.stdout, re.M) == ["b", "a"]
    listed = [claim["notebook"] for claim in claims(here / "reports")]
    assert listed == ["a", "b", "tiny"]


@needs_two_cores
def test_notebooks_that_end_together_are_both_recorded(here):
    write(here / "a.ipynb", CHECK, touch("a"), wait_for("b"))
    write(here / "b.ipynb", CHECK, touch("b"), wait_for("a"))
    words = "report a.ipynb b.ipynb --out new --timeout 120"
    assert blocknorm(here, *words.split()).returncode == 0
    assert [claim["notebook"] for claim in claims(here / "new")] == ["a", "b"]
    manifest = here / "new/.blocknorm.json"
    recorded = {
        here / "new" / name for name in json.loads(manifest.read_text())["files"]
    }
    assert recorded == set(contents(here / "new")) - {
        manifest,
        here / "new/.blocknorm.lock",
    }


def test_one_core_runs_one_notebook_at_a_time(here):
    write(here / "a.ipynb", CHECK)
    write(here / "b.ipynb", "import os\nassert os.path.exists('reports/a.ipynb')")
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    assert blocknorm(here, "report", "a.ipynb", "b.ipynb", env=one_core).returncode == 0


def test_lab_fills_a_folder_and_keeps_the_work_in_it(tmp_path):
    Path(tmp_path, "01_estimator.ipynb").write_text("mine")
    done = blocknorm(tmp_path, "lab", "--dir", ".", "--version")
    assert done.returncode == 0 and version("jupyterlab") in done.stdout
    assert sorted(os.listdir(tmp_path)) == [path.name for path in catalogue.find([])]
    assert Path(tmp_path, "01_estimator.ipynb").read_text() == "mine"


def test_a_failed_claim_cannot_vanish(here):
    failing = "n = 1\n" + CHECK
    write(here / "again.ipynb", failing, "n = 3\n" + CHECK, "bn.verdicts()")
    write(here / "captured.ipynb", "%%capture\n" + failing)
    clear = "\nfrom IPython.display import clear_output\nclear_output()"
    write(here / "cleared.ipynb", failing + clear)
    done = blocknorm(here, "report", "again.ipynb", "captured.ipynb", "cleared.ipynb")
    assert done.returncode == 1 and done.stderr.count("fails: n is") == 3
    verdicts = [claim["verdict"] for claim in claims(here / "reports")]
    assert verdicts == ["fails", "fails", "fails", "holds"]  # the last is tiny's
    closing_table = page(here / "reports/again.html").select("table.claims")[-1]
    assert [cell.text for cell in closing_table.select("b")] == ["fails"]


def test_the_commands_survive_a_cp1252_console(here):
    write(here / "λ.ipynb", "n = 1", CHECK.replace("n is", "θ is"))
    console = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    listed = blocknorm(here, "list", **console)
    assert listed.returncode == 0 and "14_your_data" in listed.stdout
    done = blocknorm(here, "report", "λ.ipynb", "--out", "α", **console)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert claims(here / "α")[0]["claim"].startswith("θ is")
