import os

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import blocknorm as bn
from blocknorm import plots
from blocknorm.plots import showing


@pytest.fixture
def shown(monkeypatch, tmp_path):
    outputs = []
    monkeypatch.setattr(showing, "display", lambda output, **_: outputs.append(output))
    monkeypatch.delenv(showing.FOLDER_VARIABLE, raising=False)
    monkeypatch.chdir(tmp_path)
    return outputs


def bars(ax):
    """A row for each error bar: x, low, high."""
    return np.array(
        [[low[0], low[1], high[1]] for low, high in ax.collections[0].get_segments()]
    )


def test_every_penalty_has_a_name_and_a_colour_of_its_own():
    assert set(plots.NAMES) == set(plots.COLOURS) == set(bn.PENALTIES)
    assert len(set(plots.COLOURS.values())) == len(bn.PENALTIES)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_shades_run_from_light_to_dark(count):
    lightness = [sum(shade[:3]) for shade in plots.shades(count, "l1")]
    assert len(lightness) == count and (np.diff(lightness) < 0).all()


def test_estimates_draw_their_intervals_and_skip_missing_points():
    fig, ax = plots.figure()
    plots.estimates(
        ax, [1, 2, 3], [5, np.nan, 7], [4, np.nan, 6.5], [8, np.nan, np.inf]
    )
    assert bars(ax).tolist() == [[1, 4, 8], [3, 6.5, 14]]


def test_frequencies_keep_an_interval_when_every_trial_agrees():
    fig, ax = plots.figure()
    drawn = plots.frequencies(
        ax, [1, 2], [np.arange(50) < 20, np.ones(50, bool)], label="a"
    )
    assert list(drawn.y) == [0.4, 1] and list(drawn.series) == ["a", "a"]
    assert (
        drawn.low[1] <= stats.binomtest(50, 50).proportion_ci().low + 1e-9
        and drawn.high[1] == 1
    )
    np.testing.assert_allclose(bars(ax), drawn[["x", "low", "high"]])


def test_medians_draw_the_numbers_that_they_return():
    fig, ax = plots.figure()
    drawn = plots.medians(ax, [3], [np.arange(101.0) ** 2])
    assert 30**2 < drawn.low[0] < drawn.y[0] == 50**2 < drawn.high[0] < 70**2
    np.testing.assert_allclose(bars(ax), drawn[["x", "low", "high"]])


def test_outside_a_report_a_figure_is_shown_and_nothing_is_written(shown):
    plots.show(plots.figure()[0], "empty", {"x": [1]}, "A caption.")
    assert (
        shown[0].image.startswith(b"\x89PNG")
        and shown[1].data == "A caption."
        and os.listdir() == []
    )


def test_in_a_report_a_figure_is_saved_with_its_numbers(shown, monkeypatch, tmp_path):
    monkeypatch.setenv(showing.FOLDER_VARIABLE, str(tmp_path))
    plots.show(plots.figure()[0], "empty", {"x": [1 / 3]}, "A caption.")
    assert (tmp_path / "empty.png").read_bytes() == shown[0].image
    assert (tmp_path / "empty.pdf").read_bytes().startswith(b"%PDF")
    assert pd.read_csv(tmp_path / "empty.csv").to_dict("list") == {
        "x": [pytest.approx(1 / 3, rel=1e-14)]
    }
