"""The `blocknorm` command, run as a user runs it, on tiny notebooks."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path
from subprocess import PIPE
from urllib.parse import unquote

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from joblib import cpu_count

from blocknorm.reports import catalogue, client, running
from blocknorm.reports.cli import main
from blocknorm.reports.record import read_run

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ports")]

COMMAND = [sys.executable, "-m", "blocknorm.reports"]
PARAMETERS = """n = 3  # a count
sizes = [1, 2]  # some sizes
flag = False  # a switch
name = "line"  # the figure's name
profile = "full"  # quick or full
seed = 0  # of every draw"""
CHECK = """import blocknorm as bn
bn.check("tiny.n", "n is <b>large</b>", source="ours", predicted=float("nan"),
         measured=n, allowance=(2, float("inf")), figure=name);"""
DRAW = """from blocknorm import plots
fig, ax = plots.figure()
ax.plot(sizes)
plots.show(fig, name, {"size": sizes}, "A line.")"""


def write(path, *code):
    cells = [nbformat.v4.new_markdown_cell("# Tiny <i> & co")]
    cells.append(
        nbformat.v4.new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})
    )
    nbformat.write(
        nbformat.v4.new_notebook(
            cells=cells + [nbformat.v4.new_code_cell(cell) for cell in code]
        ),
        path,
    )


def blocknorm(folder, *words, **options):
    return subprocess.run(
        [*COMMAND, *words], cwd=folder, capture_output=True, text=True, **options
    )


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def claims(folder):
    return json.loads((folder / "claims.json").read_text(), parse_constant=pytest.fail)


def page(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a {curly} folder")
    show = "print(repr((n, sizes, flag, name, profile, seed)))"
    write(
        folder / "tiny.ipynb",
        DRAW,
        CHECK,
        show,
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    words = (
        "report -p n 1e6 -p sizes [4,1e3] tiny.ipynb "
        "-p flag true -p name 007 --profile quick"
    )
    done = blocknorm(folder, *words.split(), env=os.environ | {"MPLBACKEND": "Agg"})
    assert (done.returncode, done.stderr) == (0, "")
    return folder


@pytest.fixture
def here(finished, tmp_path, monkeypatch):
    """A working directory that holds tiny.ipynb and an earlier report on it."""
    shutil.copytree(finished, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "text, default, expected",
    [
        ("1e6", "3", 10**6),
        ("1e100", "3", 10**100),
        ("1e-3", "0.5", 0.001),
        ("2.5", "3", 2.5),
        ("-2", "3", -2),
        ("true", "False", True),
        ("FALSE", "True", False),
        ("none", "3", None),
        ("1e3", "None", 1000.0),
        ("[1,2]", "[3]", [1, 2]),
        ("1, 2", "[3]", [1, 2]),
        ("(1e2,)", "[3]", [100]),
        ("256", "[3]", [256]),
        ("[a, b]", "['c']", ["a", "b"]),
        ("[true,false]", "[]", [True, False]),
        ("1e6", '"text"', "1e6"),
        ("true", '"text"', "true"),
        ("data.csv", "None", "data.csv"),
        ("'1.50'", "None", "1.50"),
        (",", "None", ","),
        ("", "None", ""),
        ("{'a': 1}", "{}", {"a": 1}),
        ("7", "2 * 3", 7),
    ],
)
def test_a_value_means_what_was_typed(text, default, expected):
    assert repr(running.parse("x", text, default)) == repr(expected)


def test_a_key_that_papermill_would_change_is_refused():
    with pytest.raises(catalogue.Refusal, match="quoted keys"):
        running.parse("overlap", "{2: 3}", "None")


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


def test_the_notebook_gets_the_values_and_the_page_records_them(finished):
    found = page(finished / "reports/tiny.html")
    assert "(1000000, [4, 1000], True, '007', 'quick', 0)" in found.text
    assert (
        "n = 1000000; sizes = [4, 1000]; flag = True; name = 007; "
        "profile = quick; seed = 0" in found.footer.text
    )
    assert (
        f"numpy {version('numpy')}" in found.footer.text
        and found.title.text == "Tiny <i> & co"
    )
    assert len(found.select("img")) == 2  # pyplot's figure too, despite MPLBACKEND


NO_RIVAL = {"rival": None, "rival_ruled_out": None, "counter_example": False}


def test_claims_are_strict_json(finished):
    assert claims(finished / "reports") == [
        {
            "id": "tiny.n",
            "notebook": "tiny",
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


def test_a_row_of_the_index_leads_to_the_figure_and_its_files(finished):
    reports = finished / "reports"
    target, anchor = (
        page(reports / "index.html")
        .find("a", string="n is <b>large</b>")["href"]
        .split("#")
    )
    figure = page(reports / target).find(id=anchor)
    pdf, csv = (reports / unquote(link["href"]) for link in figure.select("a"))
    assert figure.img["alt"] == "A line." and pdf.read_bytes().startswith(b"%PDF")
    assert pd.read_csv(csv).to_dict("list") == {"size": [4, 1000]}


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


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_the_earlier_report(here, number):
    write(
        here / "tiny.ipynb",
        DRAW,
        "import time\nopen('started', 'w').close()\ntime.sleep(600)",
    )
    before = contents(here / "reports")
    # A background job is born ignoring it.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "report", "tiny.ipynb"], stderr=PIPE, text=True, preexec_fn=heed
    ) as process:
        while not (here / "started").exists() and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(number)
        assert "interrupted" in process.communicate()[1] and process.returncode == 130
    assert contents(here / "reports") == before


needs_two_cores = pytest.mark.skipif(cpu_count() < 2, reason="one runs at a time")


def wait_for(name):
    return f"import os, time\nwhile not os.path.exists({name!r}): time.sleep(0.05)"


def touch(name):
    return f"open({name!r}, 'w').close()"


@needs_two_cores
def test_two_notebooks_run_at_once_and_the_index_keeps_its_order(here):
    write(here / "a.ipynb", CHECK, touch("a"), wait_for("reports/b.html"))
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
    assert recorded == set(contents(here / "new")) - {manifest}


def test_one_core_runs_one_notebook_at_a_time(here):
    write(here / "a.ipynb", CHECK)
    write(here / "b.ipynb", "import os\nassert os.path.exists('reports/a.html')")
    one_core = os.environ | {"LOKY_MAX_CPU_COUNT": "1"}
    assert blocknorm(here, "report", "a.ipynb", "b.ipynb", env=one_core).returncode == 0


@needs_two_cores
@pytest.mark.parametrize(
    "send, number", [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_an_interrupt_stops_both_kernels_and_keeps_what_is_finished(here, send, number):
    note_pid = "import os\nos.mkdir(f'kernel-{os.getpid()}')\n"
    write(here / "a.ipynb", CHECK)
    write(here / "b.ipynb", note_pid + wait_for("never"))
    # This one holds the GIL in compiled code, so it cannot end itself.
    write(here / "c.ipynb", note_pid + "sum(range(10**12))")
    write(here / "d.ipynb", touch("d"))
    with subprocess.Popen(
        [*COMMAND, "report", "a.ipynb", "b.ipynb", "c.ipynb", "d.ipynb"],
        stderr=PIPE,
        text=True,
        process_group=0,  # Ctrl-C goes to a whole group
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(here.glob("kernel-*"))) < 2 and process.poll() is None:
            time.sleep(0.1)
        send(process.pid, number)
        stderr = process.communicate()[1]
    assert process.returncode == 130 and "Traceback" not in stderr
    for note in here.glob("kernel-*"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(note.name.removeprefix("kernel-")), 0)
    assert [claim["notebook"] for claim in claims(here / "reports")] == ["a", "tiny"]
    assert not (here / "d").exists() and not list(here.glob("reports/.unfinished-*"))


def test_a_kernel_takes_no_ports(here):
    code = "import ipykernel\ninfo = ipykernel.get_connection_info(unpack=True)"
    write(here / "a.ipynb", code, "assert info['transport'] == 'ipc'")
    assert blocknorm(here, "report", "a.ipynb").returncode == 0


def test_ports_stand_in_where_the_path_of_a_socket_would_be_too_long():
    assert not client.private_sockets(Path("/", "long" * 30))


def test_a_second_run_replaces_its_own_files_and_keeps_the_users(here):
    mine = [here / "reports/notes.txt", here / "reports/tiny/mine.png"]
    for path in mine:
        path.write_text("mine")
    assert blocknorm(here, "report", "tiny.ipynb").returncode == 0
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert sorted(os.listdir(here / "reports/tiny")) == [
        "line.csv",
        "line.pdf",
        "line.png",
        "mine.png",
        "run.json",
    ]
    assert [claim["measured"] for claim in claims(here / "reports")] == [3]


@pytest.mark.parametrize(
    "name",
    ["tiny.ipynb", "tiny/007.csv", "tiny/line.png", "index.html", ".blocknorm.json"],
)
def test_a_file_that_the_user_wrote_or_edited_is_never_replaced(here, name):
    (here / "reports" / name).write_text("mine")
    before = contents(here)
    done = blocknorm(here, "report", "tiny.ipynb")
    assert done.returncode == 2 and name in done.stderr and contents(here) == before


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
    closing_table = page(here / "reports/again.html").select("table")[-1]
    assert [cell.text for cell in closing_table.select("b")] == ["fails"]


def test_the_commands_survive_a_cp1252_console(here):
    write(here / "λ.ipynb", "n = 1", CHECK.replace("n is", "θ is"))
    console = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "cp1252"}
    listed = blocknorm(here, "list", **console)
    assert listed.returncode == 0 and "14_your_data" in listed.stdout
    done = blocknorm(here, "report", "λ.ipynb", "--out", "α", **console)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert claims(here / "α")[0]["claim"].startswith("θ is")


def test_a_record_in_format_1_is_read_whole_and_written_back_alike(tmp_path):
    stored = Path(__file__).with_name("format_1_run.json")
    read_run(stored).write(tmp_path)
    written = (tmp_path / "run.json").read_text()
    expected = json.loads(stored.read_text())
    expected["claims"] = [claim | NO_RIVAL for claim in expected["claims"]]
    assert json.loads(written) == expected
