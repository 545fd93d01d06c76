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


def test_estimates_of_every_kind_are_drawn_whole():
    model = bn.Model(p=64, s=4)
    each = [
        bn.simulate(model, 25, 0.2, trials=50),
        bn.sample_size(model, 0.2, trials=50),
        bn.median(range(50)),
    ]
    sweep = bn.sweep(model, [20, 30], 0.2, trials=50)
    plan = bn.plan(model, penalties=["l1", "l2", "linf"], trials=50)
    for x, whole, expected in [
        ([1, 2, 3], each, [estimate.interval for estimate in each]),
        (7, each[0], [each[0].interval]),
        (sweep.n, sweep, sweep[["low", "high"]]),
        (plan.penalty, plan, plan[["low", "high"]].dropna()),
    ]:
        fig, ax = plots.figure()
        plots.estimates(ax, x, whole, ls="-")
        np.testing.assert_allclose(bars(ax)[:, 1:], expected)


def test_numbers_need_their_interval_and_an_estimate_needs_none():
    fig, ax = plots.figure()
    for arguments in [([5],), (bn.Estimate(5.0, 4.0, 6.0), 4, 6)]:
        with pytest.raises(ValueError, match="an estimate alone, or as numbers"):
            plots.estimates(ax, [1], *arguments)
