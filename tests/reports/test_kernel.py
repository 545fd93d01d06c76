"""A notebook's kernel: what it is spared, and how its end is told from a stop."""

import os
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from tiny_notebooks import (
    CHECK,
    blocknorm,
    claims,
    page,
    write,
)

from blocknorm.reports import kernel

pytestmark = pytest.mark.slow


def test_a_kernel_takes_no_ports(here):
    code = "import ipykernel\ninfo = ipykernel.get_connection_info(unpack=True)"
    write(here / "a.ipynb", code, "assert info['transport'] == 'ipc'")
    assert blocknorm(here, "report", "a.ipynb").returncode == 0


def test_ports_stand_in_where_the_path_of_a_socket_would_be_too_long():
    assert not kernel.private_sockets(Path("/", "long" * 30))


@pytest.mark.parametrize("rc_folder", [".", "config/matplotlib"])
def test_the_users_settings_do_not_reach_a_notebook(here, rc_folder):
    startup = here / "ipython/profile_default/startup"
    startup.mkdir(parents=True)
    (startup / "mine.py").write_text("spoilt = True")
    (startup.parent / "ipython_config.py").write_text(
        "c.InteractiveShellApp.exec_lines = ['spoilt = True']"
    )
    (here / rc_folder).mkdir(parents=True, exist_ok=True)
    (here / rc_folder / "matplotlibrc").write_text(
        "font.size: 30\ntimezone: Asia/Tokyo"
    )
    settings = {
        "IPYTHONDIR": str(here / "ipython"),
        "PYTHONSTARTUP": str(startup / "mine.py"),
        "XDG_CONFIG_HOME": str(here / "config"),
    }
    code = """import os, matplotlib.pyplot as plt
assert "spoilt" not in globals() and os.path.exists("a.ipynb")
assert (plt.rcParams["font.size"], plt.rcParams["timezone"]) == (10, "UTC")
plt.plot([1, 2]);"""
    write(here / "a.ipynb", code)
    done = blocknorm(here, "report", "a.ipynb", env=os.environ | settings)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(page(here / "reports/a.html").select("article img")) == 1


def test_an_exit_or_an_error_that_was_not_expected_is_a_crash(here):
    write(here / "a.ipynb", CHECK, "import sys\nsys.exit()", CHECK)
    write(here / "b.ipynb", "exit()", "print('never')")
    expected = new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]})
    write(here / "c.ipynb", expected, CHECK)
    (here / "script.py").write_text("1 / 0")
    write(here / "d.ipynb", "%run script.py")
    done = blocknorm(here, "report", "a.ipynb", "b.ipynb", "c.ipynb", "d.ipynb")
    assert done.returncode == 1 and done.stderr.count("sys.exit(") == 2
    failed = [
        one["id"] for one in claims(here / "reports") if one["verdict"] == "fails"
    ]
    assert failed == ["a.runs", "b.runs", "d.runs"]
