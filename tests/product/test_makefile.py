"""`make` mends a half-made environment, and `.ci` accepts only claims that hold."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def no_pip(venv):
    """As when Ctrl-C came during `python -m venv`."""


def broken_pip(venv):
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "pip").mkdir()
    (packages / "pip-99.dist-info").mkdir()
    (packages / "pip-99.dist-info/METADATA").write_text("Name: pip\nVersion: 99\n")


def python_is_gone(venv):
    for link in venv.glob("bin/python*"):
        link.unlink()
        link.symlink_to(venv / "gone")
    (venv / ".works").touch()
    (venv / ".has-base").touch()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize("damage", [no_pip, broken_pip, python_is_gone])
def test_a_half_made_environment_is_mended(damage, tmp_path):
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    (venv / "mine.txt").touch()
    damage(venv)

    def make():
        """With --help for an option, pip runs but installs nothing."""
        variables = [f"VENV={venv}", f"PYTHON={sys.executable}", "PIP_OPTIONS=--help"]
        command = ["make", f"{venv}/.has-base", *variables]
        return subprocess.check_output(command, cwd=ROOT, text=True)

    assert "Install Options" in make() and (venv / "mine.txt").exists()
    assert "pip install" not in make()


@pytest.mark.parametrize(
    "verdicts, rival_out, status",
    [
        (["holds", "holds"], True, 0),
        (["holds", "inconclusive"], True, 1),
        (["not applicable"], True, 1),
        (["holds"], False, 1),
        (["holds"], None, 1),
        ([], True, 1),
    ],
)
def test_ci_asks_that_every_claim_holds_against_a_rival(
    verdicts, rival_out, status, tmp_path
):
    claims = [
        {"id": "a", "verdict": verdict, "rival_ruled_out": rival_out}
        for verdict in verdicts
    ]
    (tmp_path / "claims.json").write_text(json.dumps(claims))
    command = [sys.executable, ROOT / ".ci/all_claims_hold.py", tmp_path]
    assert subprocess.run(command).returncode == status
