"""Notebook 14's report on an untidy table, as a user would mail it."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ports")]

TELLTALE = 7.3125  # in the first row, and short enough to be shown whole


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    home = tmp_path_factory.mktemp("confidential-földer")
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(92, 4)), columns=["用量", "x", "u", "v"])
    frame["sex"] = np.resize(["F", "M"], 92)
    frame["site"] = ["東京"] * 45 + ["Oslo"] * 45 + ["tiny"] * 2
    frame[["u", "v"]] += 3 * frame[["用量"]].to_numpy()
    frame.loc[0, "x"] = TELLTALE
    frame.loc[[5, 50], "x"] = np.nan
    frame.loc[[7, 90, 91], "v"] = np.nan
    frame.to_csv(home / "trial.csv", na_rep="NA")

    out = tmp_path_factory.mktemp("mailed")
    command = [sys.executable, "-m", "blocknorm.reports", "report", "14"]
    command += ["-p", "file", str(home / "trial.csv"), "--out", str(out)]
    command += ["-p", "response", "u,v", "-p", "task", "site", "--profile", "quick"]
    subprocess.run(command, check=True)
    return out


def test_the_advice_is_written_for_programs(report):
    advice = json.loads((report / "14_your_data" / "advice.json").read_text())
    assert advice["beats_mean"] is True
    assert advice["stable_features"] == ["用量"]
    assert advice["best"] in advice["errors"] and advice["best"] not in advice["tied"]
    coefficients = pd.read_csv(report / "14_your_data" / "coefficients.csv")
    assert set(coefficients["(table)"]) == {advice["table"]} == {"trial.csv"}


def test_the_conclusion_comes_before_any_code(report):
    page = BeautifulSoup(
        (report / "14_your_data.html").read_text("utf-8"), "html.parser"
    )
    top = page.body.get_text().split("file = None")[0]
    assert "clearly beats predicting the mean" in top and "用量" in top


def test_no_file_has_a_row_or_the_folder(report):
    for file in report.glob("**/*.*"):
        if file.suffix in (".html", ".ipynb", ".json", ".csv"):
            text = file.read_text("utf-8")
            assert "confidential-f" not in text and str(TELLTALE)[:5] not in text, (
                file.name
            )


def test_no_letter_is_drawn_as_a_box(report):
    assert "missing from" not in (report / "14_your_data.ipynb").read_text("utf-8")
