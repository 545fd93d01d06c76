"""Crashes, kills, other commands and damaged files: the stored runs outlive them."""

import os
import re
import shutil
import signal

import psutil
import pytest
from tiny_notebooks import (
    CHECK,
    blocknorm,
    claims,
    contents,
    dead_links,
    page,
    start,
    touch,
    wait_for,
    wait_until,
    write,
)

import blocknorm as bn
from blocknorm.reports.cli import main

pytestmark = pytest.mark.slow


def files_of_tiny(here):
    return contents(here / "reports/tiny"), (here / "reports/tiny.ipynb").read_bytes()


@pytest.mark.parametrize(
    "code, reason",
    [
        ("raise ValueError('overlap is 1.5')", "overlap is 1.5"),
        ("import time\ntime.sleep(600)", "timed out"),
        ("import os\nos._exit(1)", "DeadKernelError"),
    ],
)
def test_a_crash_is_shown_and_the_last_good_run_is_kept(here, code, reason):
    reports = here / "reports"
    good = files_of_tiny(here)
    write(here / "tiny.ipynb", "print('so', 'far')", code)
    done = blocknorm(here, "report", "tiny.ipynb", "--timeout", "3")
    assert done.returncode == 1 and "last good run is kept" in done.stderr
    assert files_of_tiny(here) == good
    assert [(one["run"], one["id"], one["verdict"]) for one in claims(reports)] == [
        ("tiny", "tiny.n", "holds"),
        ("tiny--crashed", "tiny.runs", "fails"),
    ]
    for name in ("index", "_verdicts", "tiny", "tiny--crashed"):
        assert reason in page(reports / f"{name}.html").article.text
    assert "so far" in page(reports / "tiny--crashed.html").article.text
    assert dead_links(reports) == []


def test_the_next_good_run_takes_the_crash_away(here):
    write(here / "tiny.ipynb", "assert n", CHECK)
    for _ in range(2):
        assert blocknorm(here, "report", "tiny.ipynb", "-p", "n", "0").returncode == 1
        assert [one["measured"] for one in claims(here / "reports")] == [1e6, None]
    assert blocknorm(here, "report", "tiny.ipynb").returncode == 0
    assert [one["measured"] for one in claims(here / "reports")] == [3]
    assert list(here.glob("reports/*crashed*")) == []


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
    ["tiny.ipynb", "tiny/007.csv", "index.html", ".blocknorm.json"],
)
def test_a_file_that_the_user_wrote_or_edited_is_never_replaced(here, name):
    (here / "reports" / name).write_text("mine")
    before = contents(here)
    done = blocknorm(here, "report", "tiny.ipynb")
    assert done.returncode == 2 and name in done.stderr and contents(here) == before


def test_a_run_that_finds_a_file_in_its_way_waits_until_that_is_moved(here):
    (here / "reports/tiny/line.png").write_text("mine")
    done = blocknorm(here, "report", "tiny.ipynb")
    assert done.returncode == 2 and re.search("line.png.*blocknorm book", done.stderr)
    assert (here / "reports/tiny/line.png").read_text() == "mine"
    (here / "reports/tiny/line.png").unlink()
    assert blocknorm(here, "book").returncode == 0
    assert [one["measured"] for one in claims(here / "reports")] == [3]


@pytest.mark.parametrize("name", ["tiny.ipynb", "tiny.html"])
def test_an_edit_to_one_run_holds_up_no_other_and_spoils_no_page(here, name):
    with open(here / "reports" / name, "a") as file:
        file.write("mine")
    before = (here / "reports/tiny.html").read_bytes()
    write(here / "a.ipynb", CHECK)
    assert blocknorm(here, "report", "a.ipynb").returncode == 0
    assert (here / "reports/tiny.html").read_bytes() == before
    assert [one["notebook"] for one in claims(here / "reports")] == ["a", "tiny"]


def test_a_run_without_its_notebook_and_page_still_shows_its_record(here):
    (here / "reports/tiny.ipynb").unlink()
    (here / "reports/tiny.html").unlink()
    assert blocknorm(here, "book").returncode == 0
    found = page(here / "reports/tiny.html").article
    assert "n is <b>large</b>" in found.text and found.img["src"] == "tiny/007.png"
    assert dead_links(here / "reports") == []


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ("{", "// checked\n{", "is damaged.*line 1.*delete it"),
        ('"title"', '"name"', "is damaged.*lacks 'title'"),
        ('"holds"', '"fine"', "is damaged.*verdict"),
        ('"measured": 1000000.0', '"measured": "lots"', "is damaged"),
        ('"seed": "0"', '"seed": 0', "is damaged.*should be text"),
        ('"format": 2', '"format": 3', "later blocknorm.*upgrade"),
    ],
)
def test_a_damaged_record_is_named_before_anything_runs(here, capsys, old, new, cause):
    record = here / "reports/tiny/run.json"
    record.write_text(record.read_text().replace(old, new, 1))
    write(here / "a.ipynb", touch("ran"))
    assert main(["report", "a.ipynb"]) == 2 and not (here / "ran").exists()
    assert re.search(f"reports/tiny/run.json .*{cause}", capsys.readouterr().err)


def test_deleting_a_damaged_record_is_a_way_out(here):
    (here / "reports/tiny/run.json").unlink()
    assert blocknorm(here, "report", "tiny.ipynb").returncode == 0
    assert [one["measured"] for one in claims(here / "reports")] == [3]


def test_a_copy_without_the_manifest_is_explained_and_still_read(here, capsys):
    shutil.copytree(
        here / "reports", here / "copy", ignore=shutil.ignore_patterns(".*")
    )
    before = contents(here)
    assert main(["report", "tiny.ipynb", "--out", "copy"]) == 2
    assert re.search(
        r"\.blocknorm.json is missing.*copy that file", capsys.readouterr().err
    )
    assert contents(here) == before and len(bn.load_claims("copy")) == 1
    shutil.copy(here / "reports/.blocknorm.json", here / "copy")
    assert blocknorm(here, "book", "--out", "copy").returncode == 0


def test_commands_that_share_a_folder_lose_nothing(here):
    names = ["a", "b", "c"]
    for name in names:  # they all end together
        write(here / f"{name}.ipynb", CHECK, touch(name), *map(wait_for, names))
    commands = [start("report", f"{name}.ipynb", "--out", "new") for name in names]
    assert [command.communicate()[1] for command in commands] == ["", "", ""]
    assert [one["notebook"] for one in claims(here / "new")] == names
    assert all(
        page(here / "new/index.html").select(f'[href="{name}.html"]') for name in names
    )


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    "send, number",
    [
        (os.killpg, signal.SIGINT),
        (os.kill, signal.SIGTERM),
        (os.killpg, signal.SIGHUP),
        (os.killpg, signal.SIGKILL),
    ],
)
def test_a_stop_keeps_what_is_finished_and_leaves_nothing_behind(
    here, send, number, tmp_path_factory
):
    temporary = tmp_path_factory.mktemp("t")
    good = files_of_tiny(here)
    write(here / "a.ipynb", CHECK)
    # It holds the GIL in compiled code, so it cannot end itself.
    write(
        here / "tiny.ipynb",
        wait_for("reports/a.ipynb"),
        touch("started") + "\nsum(range(10**12))",
    )
    with start(
        "report", "a.ipynb", "tiny.ipynb", env=os.environ | {"TMPDIR": str(temporary)}
    ) as command:
        wait_until((here / "started").exists)
        children = psutil.Process(command.pid).children(recursive=True)
        send(command.pid, number)
        stderr = command.communicate()[1]
    wait_until(lambda: all(map(is_gone, children)))
    assert len(children) >= 2 and files_of_tiny(here) == good
    assert os.listdir(temporary) == []
    if number == signal.SIGKILL:
        assert blocknorm(here, "book").returncode == 0
    else:
        assert (
            command.returncode == 130
            and "interrupted" in stderr
            and "Traceback" not in stderr
        )
    assert [one["notebook"] for one in claims(here / "reports")] == ["a", "tiny"]
    assert list(here.glob("reports/.unfinished-*")) == []


def test_an_interrupt_before_any_end_changes_nothing_and_starts_nothing(here):
    for name in "ab":
        write(here / f"{name}.ipynb", touch("started"), wait_for("never"))
    write(here / "c.ipynb", touch("c"))
    before = contents(here / "reports")
    with start("report", "a.ipynb", "b.ipynb", "c.ipynb") as command:
        wait_until((here / "started").exists)
        command.terminate()
    assert contents(here / "reports") == before and not (here / "c").exists()


def test_a_notebook_that_cannot_be_stored_holds_up_no_other(here):
    folder = "from blocknorm import notebook as nb\nfolder = nb.output_folder()"
    write(here / "a.ipynb", folder, "(folder / 'run.json').mkdir()")
    write(here / "b.ipynb", folder, "folder.rmdir()")
    write(here / "c.ipynb", CHECK)
    done = blocknorm(here, "report", "a.ipynb", "b.ipynb", "c.ipynb")
    assert done.returncode == 2 and "run.json" in done.stderr
    assert (here / "reports/b.html").exists()
    assert [one["notebook"] for one in claims(here / "reports")] == ["c", "tiny"]


def test_a_folder_that_is_being_filled_cannot_become_a_students_book(here, capsys):
    write(here / "a.ipynb", touch("started"), wait_for("never"))
    with start("report", "a.ipynb", "--out", "new") as command:
        wait_until((here / "started").exists)
        status = main(["report", "tiny.ipynb", "--students", "--out", "new"])
        command.terminate()
    assert status == 2 and "solutions" in capsys.readouterr().err
