"""The peers.

Each function returns {name: solver}, and a solver takes a tolerance and returns
coefficients (p, r).
"""

from functools import partial

import celer
import numpy as np
import own_penalty
import skglm
import spams
from celer.homotopy import mtl_path
from measure import tasks
from scipy import sparse
from sklearn import linear_model, model_selection

import blocknorm as bn

ENDLESS = 10**6


def with_spams(X, y, lam, penalty):
    """Its preferred layout, and the block-diagonal design, are made before the clock
    starts.
    """
    pairs = tasks(X, y)
    r, (n, p) = len(pairs), pairs[0][0].shape
    if isinstance(X, list):
        design = sparse.block_diag(X, format="csc")[
            :, np.arange(r * p).reshape(r, p).T.ravel()
        ]
        design, y = sparse.csc_matrix(design), np.concatenate(y)[:, None]
        options = {"regul": "group-lasso-linf", "size_group": r}
        designs = {"sparse": design} | (
            {"dense": design.toarray(order="F")} if r <= 3 else {}
        )
    else:
        options, designs = {"regul": "l1linf"}, {"dense": np.asfortranarray(X)}
    y, start = (
        np.asfortranarray(y),
        np.zeros((designs.get("sparse", X).shape[1], y.shape[1]), order="F"),
    )
    options |= {
        "loss": "square",
        "lambda1": n * lam,
        "max_it": ENDLESS,
        "it0": 10,
        "numThreads": 1,
    }

    def solver(design, **more):
        return lambda tol: spams.fistaFlat(
            y, design, start, False, tol=tol, **options, **more
        ).reshape(p, r)

    solvers = {}
    for layout, design in designs.items():
        gram = {"compute_gram": True} if layout == "dense" and n >= p else {}
        solvers |= {f"SPAMS FISTA, {layout}": solver(design, **gram)}
        solvers |= {f"SPAMS ISTA, {layout}": solver(design, ista=True, **gram)}
    return solvers


def with_cvxpy(X, y, lam, penalty):
    settings = {
        "CLARABEL": lambda tol: {
            "tol_gap_abs": tol,
            "tol_gap_rel": tol,
            "tol_feas": max(tol, 1e-10),
        },
        "OSQP": lambda tol: {"eps_abs": tol, "eps_rel": tol, "max_iter": ENDLESS},
        "SCS": lambda tol: {"eps_abs": tol, "eps_rel": tol, "max_iters": ENDLESS},
    }
    if not isinstance(penalty, str):
        del settings["OSQP"]  # it takes no cones

    def solve(name, tol):
        options = {"solver": name, **settings[name](tol)}
        if isinstance(penalty, own_penalty.SparseGroup):
            return own_penalty.solve_in_cvxpy(X, y, lam, **options)
        return bn.solve_cvxpy(X, y, lam, penalty, **options).coef

    return {name: partial(solve, name) for name in settings}


def with_lasso_packages(X, y, lam, penalty):
    kind = "MultiTaskLasso" if penalty == "l2" and y.shape[1] > 1 else "Lasso"
    pairs = tasks(X, y)

    def solver(package, at_once, **options):
        def solve(tol):
            model = getattr(package, kind)(
                alpha=lam, tol=tol, fit_intercept=False, **options
            )
            if kind == "MultiTaskLasso" or (at_once and not isinstance(X, list)):
                return model.fit(X, y).coef_.reshape(len(pairs), -1).T
            return np.column_stack([model.fit(*pair).coef_ for pair in pairs])

        return solve

    solvers = {
        "scikit-learn": solver(linear_model, True, max_iter=ENDLESS, copy_X=False),
        "celer": solver(celer, True, max_iter=1000),
        "skglm": solver(skglm, False, max_iter=1000),
    }
    # celer 0.7's estimator does not run under scikit-learn 1.9; this is what it calls.
    if kind == "MultiTaskLasso":
        solvers["celer"] = lambda tol: paths(X, y, np.array([lam]), penalty)["celer"](
            tol
        )[0]
    if kind == "Lasso" and len(pairs[0][0]) >= pairs[0][0].shape[1]:
        solvers["scikit-learn, Gram"] = solver(
            linear_model, True, max_iter=ENDLESS, copy_X=False, precompute=True
        )
    return solvers


def paths(X, y, lams, penalty):
    """These solvers return (len(lams), p, r)."""

    def each_task(path):
        return lambda tol: np.array([path(column, tol)[1] for column in y.T.copy()]).T

    options = {"alphas": lams, "max_iter": ENDLESS}
    if penalty == "l2":
        return {
            "scikit-learn": lambda tol: (
                linear_model.lasso_path(X, y, tol=tol, **options)[1].T
            ),
            "celer": lambda tol: (
                mtl_path(np.asfortranarray(X), y, alphas=lams, tol=tol, max_iter=1000)[
                    1
                ].T
            ),
        }
    return {
        "scikit-learn": each_task(
            lambda b, tol: linear_model.lasso_path(X, b, tol=tol, **options)
        ),
        "celer": each_task(
            lambda b, tol: celer.celer_path(
                X, b, "lasso", alphas=lams, tol=tol, max_iter=1000
            )
        ),
    }


def cross_validators(X, y, lams, penalty):
    """celer 0.7's CV estimators do not start under scikit-learn 1.9, so it is charged
    for its folds' paths alone.
    """

    def with_scikit_learn(tol):
        kind, target = (
            (linear_model.MultiTaskLassoCV, y)
            if penalty == "l2"
            else (linear_model.LassoCV, y[:, 0])
        )
        kind(alphas=lams, cv=5, tol=tol, max_iter=ENDLESS).fit(X, target)

    def with_celer(tol):
        for rows, _ in model_selection.KFold(5).split(X):
            paths(
                X[rows] - X[rows].mean(axis=0),
                y[rows] - y[rows].mean(axis=0),
                lams,
                penalty,
            )["celer"](tol)

    return {"scikit-learn": with_scikit_learn, "celer": with_celer}
