"""Drawing a slider's frames changes nothing else in a run."""

import json

import numpy as np
import pytest
from tiny_notebooks import CHECK, blocknorm, claims, page, write

pytestmark = pytest.mark.slow

SLIDERS = """import time
import numpy as np
import blocknorm as bn
from blocknorm import notebook as nb, plots
rng = np.random.default_rng(0)
top = 5
def draw(x):
    rng.random()
    bn.check("inside", "x is 2", source="ours", predicted=2, measured=x,
             allowance=(2, 2))
    if x == 3:
        {at_three}
    return plots.figure(size=(2, 2))[0]
nb.explore(draw, x=[1, 2, 3])"""


def frames(reports):
    return json.loads(page(reports / "a.html").select_one(".sliders")["data-frames"])


def test_frames_use_no_random_numbers_of_the_run_and_see_its_variables(tmp_path):
    sliders = SLIDERS.format(at_three="raise ValueError(f'above {top}')")
    write(tmp_path / "a.ipynb", sliders, "top = 6\nn = 2 + rng.random()", CHECK)
    assert blocknorm(tmp_path, "report", "a.ipynb").returncode == 0
    second_draw = np.random.default_rng(0).random(2)[1]
    measured = [claim["measured"] for claim in claims(tmp_path / "reports")]
    assert measured == [2, 2 + second_draw]
    found = frames(tmp_path / "reports")
    assert [frame.get("error") for frame in found] == [None, None, "above 5"]
    assert "frames" not in (tmp_path / "reports/a.ipynb").read_text().replace(
        "blocknorm_frames", ""
    )


def test_a_frame_that_kills_the_kernel_costs_only_itself(tmp_path):
    write(tmp_path / "a.ipynb", SLIDERS.format(at_three="__import__('os')._exit(1)"))
    assert blocknorm(tmp_path, "report", "a.ipynb").returncode == 0
    assert [frame["position"] for frame in frames(tmp_path / "reports")] == [[1], [0]]

    (tmp_path / "reports/a/sliders/1.json").write_text("")
    assert blocknorm(tmp_path, "book").returncode == 0
    assert not page(tmp_path / "reports/a.html").select(".sliders")
