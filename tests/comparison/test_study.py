"""The comparison of penalties against scikit-learn, planted models and sums done by
hand.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import papermill
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.linear_model import MultiTaskLasso
from sklearn.preprocessing import StandardScaler

import blocknorm as bn
from blocknorm.comparison import STABLE, Study, advice, excess_errors, overlap
from blocknorm.tables import Table, TableError


def random_table(n=60, tasks=True):
    """Two responses, columns in very different units, and task labels that first appear
    out of order.
    """
    rng = np.random.default_rng(0)
    X, task = rng.normal(2, 1, (n, 4)), np.resize(["west", "east", "north"], n)
    Y = X[:, :2] @ [[1, 200], [-2, 100]] * (1 + (task == "east"))[:, None] + rng.normal(
        size=(n, 2)
    ) * [0.1, 10]
    features = pd.DataFrame(X * [1e3, 1e-2, 1, 1], columns=list("abcd"))
    return Table(
        features,
        pd.DataFrame(Y, columns=["v", "u"]),
        pd.Series(task) if tasks else None,
    )


def test_a_standardised_fit_matches_scikit_learn_in_the_original_units():
    table = random_table(tasks=False)
    x, y = StandardScaler().fit(table.X), StandardScaler().fit(table.Y)
    peer = MultiTaskLasso(0.1, tol=1e-13).fit(
        x.transform(table.X), y.transform(table.Y)
    )
    fit = Study(table).fit("l2", alpha=0.1)
    assert_allclose(fit.coef, peer.coef_.T * y.scale_ / x.scale_[:, None], rtol=1e-5)
    assert_allclose(
        table.X @ fit.coef + fit.intercept,
        y.inverse_transform(peer.predict(x.transform(table.X))),
        1e-5,
    )


def test_each_task_and_response_gets_its_own_coefficients():
    table = random_table()
    fit = Study(table).fit("linf", alpha=1e-9)
    for label, X in table.X.groupby(table.task):
        for response in table.Y:
            expected = np.linalg.lstsq(
                np.column_stack([np.ones(len(X)), X]), table.Y.loc[X.index, response]
            )[0]
            name = f"{response} [{label}]"
            assert_allclose([fit.intercept[name], *fit.coef[name]], expected, rtol=1e-3)


def test_held_out_rows_never_reach_the_fit():
    table = random_table()
    train, test = Study(table).folds[0]
    factor = np.where(np.isin(table.X.index, test), 50, 1)
    spoilt = replace(
        table, X=table.X.mul(factor, axis=0), Y=table.Y.mul(factor, axis=0)
    )
    assert (
        Study(table)
        .fit("linf", train)
        .coef.equals(Study(spoilt).fit("linf", train).coef)
    )


def test_held_out_errors_are_shares_of_the_means():
    table = random_table(tasks=False)
    study, Y, ours, means = Study(table, folds=3), table.Y.to_numpy(), [], []
    for test in np.split(np.arange(60), 3):
        train = np.setdiff1d(np.arange(60), test)
        fit = study.fit("l1", train)
        ours.append(((table.X @ fit.coef + fit.intercept - Y).iloc[test] ** 2).mean())
        means.append(((Y[train].mean(axis=0) - Y[test]) ** 2).mean(axis=0))
    expected = (np.array([ours, means]) / np.mean(means, axis=0)).mean(axis=2).T
    assert_allclose(study.held_out_errors(["l1"]), expected)


def test_the_search_goes_on_when_the_smallest_alpha_is_best():
    X = random_table().X
    fit = Study(Table(X, (X.c + 0.004 * X.d).to_frame("y"))).fit("l1")
    assert fit.coef.at["d", "y"] > 0.002


def test_groups_never_straddle_a_split():
    groups = np.arange(60) % 10
    study = Study(
        replace(random_table(), group=pd.Series(groups)), folds=5, shuffle=True
    )
    assert all(
        set(groups[train]).isdisjoint(groups[test]) for train, test in study.folds
    )
    assert study.held_out_errors(["linf"])["linf"].mean() < 0.1


@pytest.mark.parametrize("planted", [0, 0.5, 1])
def test_stable_selections_find_a_planted_support_and_overlap(planted):
    X, y, truth = bn.Model(p=30, s=6, overlap=planted, sigma=1).draw(200, 0)
    table = Table(
        pd.DataFrame(np.vstack(X)),
        pd.DataFrame({"y": np.hstack(y)}),
        pd.Series(np.repeat([0, 1], 200)),
    )
    stable = Study(table).selections("l1", 40).mean(axis=0) >= STABLE
    assert (stable != (truth != 0)).sum() <= 1
    # What one wrong entry can do.
    assert overlap(stable) == pytest.approx(planted, abs=0.16)


def test_overlap_by_hand():
    assert overlap([[1, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]) == 0.5
    assert np.isnan([overlap([[0, 0]]), overlap([[1]])]).all()


def test_the_interval_is_students_widened_for_shared_training_rows():
    errors = pd.DataFrame(np.random.default_rng(0).normal([1, 3], 0.5, (10, 2)))
    paired = stats.ttest_rel(errors[1], errors[0]).confidence_interval()
    row = excess_errors(errors).loc[1]
    assert row.excess == pytest.approx(np.mean(paired))
    assert row.high - row.low == pytest.approx(
        (paired.high - paired.low) * np.sqrt(1 + 10 / 9)
    )


@pytest.mark.parametrize(
    ("means", "expected"),
    [
        ([0.6, 0.4, 0.6, 0.6, 1], "**Use LINF.**"),
        ([0.6, 0.4, 0.401, 0.6, 1], "It is tied with"),
        ([1, 1, 1, 1, 1], "No penalty clearly beats predicting the mean"),
    ],
)
def test_advice(means, expected):
    errors = pd.DataFrame(
        np.random.default_rng(0).normal(means, 0.02, (10, 5)),
        columns=[*bn.PENALTIES, "mean"],
    )
    assert expected in advice(
        excess_errors(errors), {name: name.upper() for name in errors}
    )


def test_cautions():
    table = random_table()
    assert Study(table).cautions() == []
    X = table.X.assign(
        altitude=table.task.map({"west": 0.1, "east": 0.7, "north": 0.3}),
        copy=table.Y.u,
    )
    constant, twin = Study(replace(table, X=X)).cautions()
    assert "'altitude'" in constant and "'copy'" in twin
    single, drifting = Study(Table(table.X, table.Y[["v"]].cumsum())).cautions()
    assert "one task" in single and "Neighbouring rows" in drifting


def test_errors_name_their_cause():
    table = random_table()
    cases = {
        "'v' is constant": replace(table, Y=table.Y.assign(v=0.1)),
        "limit of 200 tasks": replace(random_table(101), task=pd.Series(range(101))),
    }
    for message, case in cases.items():
        with pytest.raises(TableError, match=message):
            Study(case)


@pytest.mark.slow
@pytest.mark.xdist_group("ports")
def test_the_notebook_keeps_column_names_plain(tmp_path):
    names = ["<img src=x>", r"cost$ and \price$", "=1+1", "*a* `b`"]
    table = random_table()
    frame = table.X.set_axis(names, axis=1).assign(
        **{"@y$_$": table.Y.v, "site": "<img " + table.task, "<img>": 1}
    )
    frame.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "coefficients.csv").write_text("the user's own")
    parameters = {
        "file": "in.csv",
        "response": "@y$_$",
        "task": "site",
        "folds": 3,
        "profile": "quick",
    }
    source = Path(__file__).parents[2] / "notebooks" / "14_your_data.ipynb"
    executed = papermill.execute_notebook(
        source, None, parameters, cwd=tmp_path, progress_bar=False
    )
    outputs = [
        output.get("data", {})
        for cell in executed.cells
        for output in cell.get("outputs", [])
    ]
    shown = "".join(
        data.get("text/html", "") + data.get("text/markdown", "") for data in outputs
    )
    assert "&lt;img src=x&gt;" in shown and "<img" not in shown
    written = pd.read_csv(tmp_path / "coefficients-2.csv")
    assert written["(feature)"][1:5].tolist() == [*names[:2], "'=1+1", names[3]]
    assert written.columns[2] == "'@y$_$ [<img west]"
    assert (tmp_path / "coefficients.csv").read_text() == "the user's own"
