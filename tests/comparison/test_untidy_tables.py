"""Gaps, tiny tasks, times and the pooled regression, against scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge

from blocknorm import plots
from blocknorm.comparison import Study, advice, excess_errors, rank
from blocknorm.comparison.pooled import ridge_path
from blocknorm.tables import Table, TableError


def make_table(sizes=(40, 30, 30), p=3, noise=0.3):
    """Two responses, whose slopes are the same for every label."""
    rng = np.random.default_rng(0)
    task = np.repeat(range(len(sizes)), sizes)
    X = rng.normal(size=(len(task), p)) + task[:, None] % 3
    Y = X @ rng.normal(size=(p, 2)) + rng.normal(0, noise, (len(task), 2))
    Y += rng.normal(size=(len(sizes), 2))[task]
    frames = pd.DataFrame(X).add_prefix("x"), pd.DataFrame(Y, columns=["u", "v"])
    return Table(*frames, pd.Series(task))


def with_gaps(frame):
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.15)


def test_a_missing_feature_takes_its_tasks_mean_in_the_training_rows():
    table = make_table()
    table = replace(table, X=with_gaps(table.X))
    train, _ = Study(table).folds[0]
    means = table.X.iloc[train].groupby(table.task).mean()
    filled = replace(
        table, X=table.X.fillna(means.loc[table.task].set_axis(table.X.index))
    )
    ours, by_hand = (
        Study(one, standardise=False).fit("linf", train, 0.1) for one in (table, filled)
    )
    assert_allclose(ours.predictions, by_hand.predictions, atol=1e-6)


@pytest.mark.parametrize("has_labels", [True, False])
def test_a_missing_response_leaves_its_row_out_of_that_task_only(has_labels):
    table = make_table()
    table = replace(
        table, Y=with_gaps(table.Y), task=table.task if has_labels else None
    )
    study = Study(table)
    fit = study.fit("l2", alpha=1e-9)
    for code, names in enumerate(study.names):
        for name, response in zip(names, table.Y, strict=True):
            rows = (study.codes == code) & table.Y[response].notna()
            peer = LinearRegression().fit(table.X[rows], table.Y[response][rows])
            assert_allclose(fit.coef[name], peer.coef_, atol=1e-5)
            assert fit.intercept[name] == pytest.approx(peer.intercept_, abs=1e-5)
    assert np.isfinite(study.held_out_errors()).all(axis=None)


def test_a_task_with_no_response_is_named_and_spoils_nothing():
    table = make_table()
    study = Study(replace(table, Y=table.Y.assign(v=table.Y.v.mask(table.task == 1))))
    assert "no response, and so no fit: 'v [1]'" in study.cautions()[0]
    assert rank(excess_errors(study.held_out_errors())).beats_mean
    assert study.stability(5).max(axis=None) == 1


def test_tiny_tasks_stay_in_the_training_rows():
    study = Study(make_table((40, 2, 1, 30)))
    for train, _ in study.folds:
        assert {40, 41, 42} <= set(train)
    assert "never held out: '1', '2'" in study.cautions()[0]
    assert np.isfinite(study.held_out_errors()).all(axis=None)
    assert study.stability(5).max(axis=None) == 1


def test_small_tasks_get_fewer_folds():
    study = Study(make_table([4] * 12))
    assert study.cautions() == ["There is room for 4 folds, not 10."]
    assert np.isfinite(study.held_out_errors()).all(axis=None)


def test_pooling_wins_on_tasks_of_three_rows():
    ranking = rank(excess_errors(Study(make_table([3] * 20)).held_out_errors()))
    assert (ranking.best, ranking.beats_mean) == ("pooled", True)


def test_a_row_counter_gets_no_coefficient():
    table = make_table()
    table = replace(table, Y=table.Y.add(table.Y.index / 10, axis=0))
    study = Study(replace(table, X=table.X.assign(k=range(1, 101))))
    assert not study.fit("l2").coef.loc["k"].any()
    assert "row counter" in study.cautions()[0]


@pytest.mark.parametrize("visits", [2, 4, 100])
@pytest.mark.parametrize("has_groups", [False, True])
def test_only_later_rows_are_held_out(visits, has_groups):
    rng = np.random.default_rng(0)
    time = rng.integers(visits, size=300)
    group = rng.integers(20, size=300)
    table = replace(make_table([100] * 3), time=pd.Series(time))
    study = Study(replace(table, group=pd.Series(group) if has_groups else None))
    for train, test in study.folds:
        assert time[train].max() < time[test].min()
        assert not has_groups or set(group[train]).isdisjoint(group[test])
    assert "later rows" in study.question
    assert study.held_out_errors(["l2", "pooled"]).mean().iloc[:2].max() < 0.3


def test_groups_of_neighbours_do_not_hide_a_drift():
    walks = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 5)).cumsum(axis=0))
    for size in (1, 4):
        group = pd.Series(np.arange(200) // size)
        study = Study(Table(walks[[0, 1, 2]], walks[[3, 4]], group=group))
        summary = excess_errors(study.held_out_errors(["l2"]))
        assert summary.error["l2"] < 0.9 and not rank(summary).beats_mean


def test_with_shuffle_the_order_of_the_rows_does_not_count():
    x = np.linspace(0, 1, 100)[:, None]
    table = Table(pd.DataFrame(x), pd.DataFrame(x + 0.2 * np.sin(30 * x)))
    assert rank(excess_errors(Study(table).held_out_errors(["l2"]))).mere_drift
    study = Study(table, shuffle=True)
    assert rank(excess_errors(study.held_out_errors(["l2"]))).beats_mean
    assert study.stability(5).max(axis=None) == 1


def test_blocks_flatter_a_table_that_cycles_through_time():
    rng = np.random.default_rng(0)
    time = pd.Series(np.tile(np.arange(20.0), 10), name="week")
    rise_and_fall = np.minimum(time, 28 - time).to_numpy()[:, None]
    Y = pd.DataFrame(rise_and_fall + rng.normal(size=(200, 2)))
    blocks, later = (
        Study(Table(time.to_frame(), Y, time=when)).held_out_errors(["l2"]).l2.mean()
        for when in (None, time)
    )
    assert blocks < 0.4 and later > 1.5 * blocks


@pytest.mark.parametrize("shape", [(30, 5), (5, 30)])
def test_the_ridge_path_is_scikit_learns(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = rng.normal(size=len(X))
    expected = [Ridge(s, fit_intercept=False).fit(X, y).coef_ for s in (0.1, 7)]
    assert_allclose(ridge_path(X, y, np.array([0.1, 7])).T, expected)


def test_the_pooled_fit_is_least_squares_with_an_intercept_for_each_task():
    table = make_table(noise=0.001)
    fit = Study(table).fit("pooled")
    design = np.column_stack([table.X, pd.get_dummies(table.task)]).astype(float)
    expected = design @ np.linalg.lstsq(design, table.Y)[0]
    assert_allclose(fit.predictions, expected, atol=1e-3)


def test_the_user_is_told_when_pooling_beats_every_penalty():
    errors = Study(make_table([15] * 20, p=8, noise=1)).held_out_errors()
    assert "**Use one pooled regression.**" in advice(
        excess_errors(errors), plots.NAMES
    )


def test_splits_that_cannot_be_made_name_the_column():
    table = make_table()
    cases = {
        "`group` needs": replace(table, group=table.task),
        "`time` needs": replace(table, time=table.task * 0),
        "`task` needs": make_table([2] * 10),
    }
    for message, case in cases.items():
        with pytest.raises(TableError, match=message):
            Study(case)
    with pytest.raises(TableError, match="`shuffle` must be off"):
        Study(replace(table, time=table.X.x0), shuffle=True)
