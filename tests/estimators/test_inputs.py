"""Groups, tiny tasks, masks, and labels and weights as people pass them."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn import model_selection as splitting

import blocknorm as bn


def long_table(sizes):
    rng = np.random.default_rng(0)
    task = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(task), 3))
    return X, X[:, 0] + rng.normal(size=len(task)), task


def grouped_noise():
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(20), 6))
    X = rng.normal(size=(20, 40))[groups] + 0.05 * rng.normal(size=(120, 40))
    return X, rng.normal(size=20)[groups], groups


def test_groups_stay_whole_when_cv_is_none():
    X, y, groups = grouped_noise()
    folds = list(splitting.GroupKFold(5).split(X, groups=groups))
    expected = bn.BlockLassoCV(cv=folds, alphas=10, eps=0.01).fit(X, y)
    model = bn.BlockLassoCV(cv=None, alphas=10, eps=0.01).fit(X, y, groups=groups)
    assert_allclose(model.mse_path_, expected.mse_path_)
    assert model.mse_path_.mean(axis=1).min() > y.var() / 2


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("cv", [splitting.KFold(3), [(range(60), range(60, 120))]])
def test_a_cv_that_parts_a_group_is_refused(cv):
    X, y, groups = grouped_noise()
    with pytest.raises(ValueError, match="one group on both sides"):
        bn.BlockLassoCV(cv=cv).fit(X, y, groups=groups)


def test_a_task_too_small_to_split_stays_in_the_training_rows():
    X, y, task = long_table([30, 20, 2])
    folds = []
    for fold in range(5):
        test = [*range(6 * fold, 6 * fold + 6), *range(30 + 4 * fold, 34 + 4 * fold)]
        folds.append((np.setdiff1d(range(52), test), test))
    expected = bn.BlockLassoCV(cv=folds).fit(X, y, task=task)
    model = bn.BlockLassoCV().fit(X, y, task=task)
    assert_allclose(model.mse_path_, expected.mse_path_, rtol=1e-6)
    assert model.tasks_.tolist() == [0, 1, 2]


def test_a_task_of_one_row_or_one_group_is_never_held_out():
    X, y, task = long_table([12, 12, 1])
    model = bn.BlockLassoCV(cv=splitting.LeaveOneOut()).fit(X, y, task=task)
    assert model.mse_path_.shape[1] == 24
    model = bn.BlockLassoCV(cv=4).fit(X, y, task=task, groups=np.arange(25) % 4)
    assert model.mse_path_.shape[1] == 3


@pytest.mark.parametrize("name", ["X", "y", "sample_weight", "task", "groups"])
def test_masked_entries_are_refused(name):
    X, y, task = long_table([20, 20])
    given = {
        "X": X,
        "y": y,
        "sample_weight": np.ones(40),
        "task": task,
        "groups": np.arange(40) % 5,
    }
    given[name] = np.ma.array(given[name])
    model = bn.BlockLassoCV(alphas=3).fit(**given)  # nothing is masked yet
    given[name][0] = np.ma.masked
    with pytest.raises(ValueError, match=f"{name} has masked entries"):
        sklearn.clone(model).fit(**given)
    del given["groups"]
    if name in given:
        with pytest.raises(ValueError, match=f"{name} has masked entries"):
            model.score(**given)


@pytest.mark.parametrize("container", [list, pd.Series, pd.MultiIndex.from_tuples])
def test_labels_may_be_tuples(container):
    X, y, task = long_table([20, 20])
    labels = container([("Bern", 2020 + code) for code in task.tolist()])
    model = bn.BlockLassoCV().fit(X, y, task=labels)
    expected = bn.BlockLassoCV().fit(X, y, task=task)
    assert model.tasks_.tolist() == [("Bern", 2020), ("Bern", 2021)]
    assert_allclose(model.predict(X, labels), expected.predict(X, task))


def test_one_number_may_weigh_every_row():
    X, y, _ = long_table([20])
    model = bn.BlockLasso(0.1).fit(X, y, sample_weight=2.5)
    assert_allclose(model.coef_, bn.BlockLasso(0.1).fit(X, y).coef_)
    assert model.score(X, y, sample_weight=2) == pytest.approx(model.score(X, y))


def test_cross_val_predict_gets_advice_that_is_not_yet_followed():
    X, y, _ = long_table([30])
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.raises(ValueError, match="cross_val_predict.*loop over") as raised,
    ):
        splitting.cross_val_predict(
            bn.BlockLasso(0.1), X, y, params={"task": np.arange(30) % 2}
        )
    assert "set_config" not in str(raised.value)
