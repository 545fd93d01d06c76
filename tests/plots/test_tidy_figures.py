"""Figures of tidy tables: what is drawn is what the CSV holds."""

import numpy as np
import pandas as pd
import pytest
from figures_against_tables import faults
from matplotlib.colors import to_hex

import blocknorm as bn
from blocknorm import plots

MODEL = bn.Model(p=40, s=3, overlap=0.7, sigma=0.05)
X, Y, TRUTH = MODEL.draw(120)
MANY = bn.Model(p=30, s=2, r=7, overlap=0.5).draw(200)


def sweep(model=MODEL, n=(20, 40, 80), lam=0.2, **options):
    return bn.sweep(model, n, lam, trials=20, **options)


FIGURES = {
    "sweep": lambda: plots.success_curves(sweep(penalty=["l1", bn.Dirty(0.6)])),
    "sweep over λ": lambda: plots.success_curves(sweep(lam=[0.1, 0.3]), "lam"),
    "path": lambda: plots.coefficient_paths(bn.path(X, Y)),
    "path of many tasks": lambda: plots.coefficient_paths(bn.path(MANY.X, MANY.y)),
    "witness": lambda: plots.witness_steps(bn.witness(X, Y, 0.1, TRUTH)),
    "witness with no signs": lambda: plots.witness_steps(
        bn.witness(MANY.X, MANY.y, 0.1, MANY.truth, "l2", event="union")
    ),
    "plan": lambda: plots.planned_samples(bn.plan(MODEL, 0.5, trials=20)),
    "plan with two ratios": lambda: plots.planned_samples(
        bn.plan(MODEL, 0.5, penalties=[bn.Dirty(0.55), bn.Dirty(0.7)], trials=20)
    ),
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_result_is_drawn_in_one_line_and_its_table_has_every_point(name):
    fig = FIGURES[name]()
    assert fig._repr_png_().startswith(b"\x89PNG")
    assert any(ax.lines or ax.containers for ax in fig.axes)
    assert list(faults(fig, plots.numbers(fig))) == []


def test_the_comparison_sees_other_units_a_lost_line_and_a_wrong_heading():
    fig = plots.success_curves(sweep(), step_at=33)
    table = plots.numbers(fig)
    assert list(faults(fig, table.assign(**{"samples n": table["samples n"] * 2})))
    assert list(faults(fig, table[table.series != "theory"]))
    assert list(faults(fig, table.rename(columns={"samples n": "x"})))


@pytest.mark.parametrize(
    "options, series",
    [
        ({}, []),
        ({"lam": lambda model, n: 2 / np.sqrt(n)}, []),
        ({"lam": [0.1, 0.3]}, ["λ = 0.1", "λ = 0.3"]),
        ({"model": [bn.Model(p=p, s=p // 10) for p in (30, 60)]}, ["p = 30", "p = 60"]),
        (
            {"penalty": ["l1", "linf"], "event": ["union", "signed"]},
            ["Lasso, union", "Lasso, signed", "ℓ1/ℓ∞, union", "ℓ1/ℓ∞, signed"],
        ),
    ],
)
def test_a_sweeps_curves_are_told_apart_by_what_differs(options, series):
    table = plots.numbers(plots.success_curves(sweep(**options)))
    assert list(dict.fromkeys(table.get("series", []))) == series


def test_curves_stay_apart_when_one_column_is_given_or_x_is_not_n():
    both = sweep(penalty=["l1", "linf"], lam=[0.1, 0.3])
    assert plots.numbers(plots.success_curves(both, hue="lam")).series.nunique() == 4
    growing = sweep([bn.Model(p=p, s=p // 10) for p in (30, 60)], n=40)
    assert "series" not in plots.numbers(plots.success_curves(growing, "p"))


def test_a_large_result_is_cut_to_its_largest_rows_and_says_so():
    X, y, truth = bn.Model(p=900, s=30, r=8, sigma=1).draw(60)
    path = bn.path(X, y, [2, 0.5])
    fig = plots.coefficient_paths(path)
    assert fig.axes[0].get_title().startswith("the 62 largest of")
    assert plots.numbers(fig).magnitude.max() == abs(path.coefs).max()

    witness = bn.witness(X, y, 0.5, truth)
    fig = plots.witness_steps(witness)
    drawn = plots.numbers(fig).query("series == 'whole dual'")
    assert "870 unused rows" in fig.axes[2].get_xlabel() and len(drawn) == 100
    assert drawn["dual norm V"].iloc[0] == witness.max_dual
    assert len({bars[0].get_facecolor() for bars in fig.axes[0].containers}) == 8


def test_close_values_stay_separate_series():
    fig = plots.success_curves(sweep(lam=[0.1001, 0.1002]))
    assert set(plots.numbers(fig).series) == {"λ = 0.1001", "λ = 0.1002"}


def test_a_line_does_not_bridge_a_missing_point():
    fig, ax = plots.figure()
    table = pd.DataFrame({"x": range(5), "y": [1, 2, np.inf, 3, 4], "penalty": "l2"})
    plots.points(ax, table, "x", "y", hue="penalty", joined=True)
    drawn = [line for line in ax.lines if len(line.get_xdata())]
    assert [list(line.get_xdata()) for line in drawn] == [[0, 1], [3, 4]]
    assert {to_hex(line.get_color()) for line in drawn} == {plots.COLOURS["l2"].lower()}


def test_a_missing_column_or_table_is_named():
    fig, ax = plots.figure()
    with pytest.raises(ValueError, match="no column 'theta'"):
        plots.points(ax, sweep(), "theta", "probability")
    with pytest.raises(ValueError, match="pass its numbers as data"):
        plots.show(fig, "nothing")
