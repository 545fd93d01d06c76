"""The solver beside its peers. Each section yields the rows of one table."""

import warnings
from functools import partial

import cases
import numpy as np
import peers
from measure import (
    GAP,
    Timing,
    at_loosest_setting,
    duality_gap,
    fastest,
    seconds,
    tasks,
)
from own_penalty import SparseGroup
from sklearn.linear_model import MultiTaskLassoCV

import blocknorm as bn

# Seconds for one run of a peer, unless that is too short to judge the 30× target.
LIMIT = 20


def one_pass(X, y):
    """The time of XᵀY, the least that any solver must do, in whichever order of factors
    is faster.
    """
    pairs = tasks(X, y) if isinstance(X, list) else [(X, y)]
    return min(
        seconds(lambda: [x.T @ b for x, b in pairs]),
        seconds(lambda: [b.T @ x for x, b in pairs]),
    )


def row(case, penalty, ours, peer):
    more = {
        "held out": cases.held_out(case),
        "ours, ms": 1000 * ours,
        "fastest peer": peer.name,
    }
    return {
        "case": case.name,
        "penalty": str(penalty),
        **more,
        "ratio": peer.seconds / ours,
        "bound": peer.lower_bound,
    }


def compare(case, penalty, rivals, enough):
    """`enough` is the ratio past which a peer is not worth waiting for."""
    X, y = case.data
    lam = case.share * bn.lambda_max(X, y, penalty)

    def accurate(coef):
        return duality_gap(X, y, lam, penalty, coef) <= GAP

    assert accurate(bn.solve(X, y, lam, penalty).coef)
    ours = seconds(lambda: bn.solve(X, y, lam, penalty))
    peer = fastest(
        rivals(X, y, lam, penalty),
        accurate,
        np.clip(enough * ours, 2, max(LIMIT, 32 * ours)),
    )
    return row(case, penalty, ours, peer) | {"passes": ours / one_pass(X, y)}


def spams(chosen):
    """`linf` against SPAMS"""
    for case in chosen(cases.TUNED + cases.HELD_OUT):
        yield compare(case, "linf", peers.with_spams, 500)


def cvxpy(chosen):
    """`linf` and `dirty` against cvxpy, at the paper's sizes"""
    for case in chosen([*cases.PAPER, cases.HELD_OUT[0]]):
        for penalty in ("linf", "dirty"):
            yield compare(case, penalty, peers.with_cvxpy, 10_000)


def generic(chosen):
    """`Lq` and a user's penalty against cvxpy, at the paper's sizes"""
    for case in chosen([*cases.PAPER, cases.HELD_OUT[0]]):
        for penalty in (bn.Lq(1.5), bn.Lq(4), SparseGroup()):
            yield compare(case, penalty, peers.with_cvxpy, 10_000)


def lasso(chosen):
    """`l1` and `l2` against scikit-learn, celer and skglm"""
    X, y = cases.PATHS[3].data
    # skglm compiles here, before the clock starts.
    with warnings.catch_warnings(action="ignore"):
        for penalty, order, layout in (
            (a, b, c) for a in ("l1", "l2") for b in "CF" for c in (y, y[:, :1])
        ):
            peers.with_lasso_packages(
                np.asarray(X, order=order), layout, 0.01, penalty
            )["skglm"](1e-10)
    for case in chosen(cases.TUNED + cases.HELD_OUT):
        for penalty in (
            ["l1", "l2"] if case.shared and case.data[1].shape[1] > 1 else ["l1"]
        ):
            yield compare(case, penalty, peers.with_lasso_packages, 100)


def path_problems(some_cases):
    """Each case as a Lasso for its first response and, if it has more, as a multi-task
    Lasso.
    """
    for case in some_cases:
        X, y = case.data
        for penalty, responses in [("l1", y[:, :1].copy()), ("l2", y)][: y.shape[1]]:
            yield case, X, responses, penalty


def along_path(X, y, penalty, share):
    lams = bn.lambda_max(X, y, penalty) * np.geomspace(1, share, 100)
    return lams, lambda coefs: all(
        duality_gap(X, y, lam, penalty, coefs[i]) <= GAP for i, lam in enumerate(lams)
    )


def path(chosen):
    """A 100-point path against scikit-learn and celer"""
    for case, X, y, penalty in path_problems(chosen(cases.PATHS)):
        lams, accurate = along_path(X, y, penalty, case.share)
        assert accurate(bn.path(X, y, lams, penalty).coefs)
        ours = seconds(
            lambda X=X, y=y, lams=lams, penalty=penalty: bn.path(X, y, lams, penalty)
        )
        yield row(
            case,
            penalty,
            ours,
            fastest(peers.paths(X, y, lams, penalty), accurate, LIMIT),
        )


def cv(chosen):
    """`BlockLassoCV` against scikit-learn and celer, 5 folds of 100 points"""
    for case, X, y, penalty in path_problems(chosen(cases.PATHS)):
        centred = X - X.mean(axis=0), y - y.mean(axis=0)
        lams, accurate = along_path(*centred, penalty, case.share)
        model = bn.BlockLassoCV(penalty, alphas=lams, cv=5)
        ours, timings = seconds(lambda model=model, X=X, y=y: model.fit(X, y)), []
        for name, solver in peers.cross_validators(X, y, lams, penalty).items():
            # Folds keep no coefficients to check, so a peer gets the tolerance that its
            # path on all rows needs.
            needed = at_loosest_setting(
                name, peers.paths(*centred, lams, penalty)[name], accurate, LIMIT / 2
            )
            if needed.seconds >= LIMIT / 2:
                timings.append(needed)
            else:
                timings.append(
                    at_loosest_setting(
                        name, solver, lambda _: True, LIMIT, [needed.tol]
                    )
                )
        yield row(case, penalty, ours, min(timings))


def defaults(chosen):
    """`BlockLassoCV()` against `MultiTaskLassoCV()`, with all defaults"""
    for case in chosen(cases.SEARCHES):
        X, y = case.data
        with warnings.catch_warnings(action="ignore"):  # it does not always converge
            theirs = seconds(partial(MultiTaskLassoCV().fit, X, y))
        for penalty in bn.PENALTIES:
            ours = seconds(partial(bn.BlockLassoCV(penalty).fit, X, y))
            yield row(case, penalty, ours, Timing(theirs, "scikit-learn"))


def floor(chosen):
    """An easy large problem against one product XᵀY"""
    for case in chosen(cases.EASY):
        X, y = case.data
        for penalty in bn.PENALTIES if case.r > 1 else ["l1"]:
            lam = case.share * bn.lambda_max(X, y, penalty)
            ours = seconds(
                lambda X=X, y=y, lam=lam, penalty=penalty: bn.solve(X, y, lam, penalty)
            )
            yield {
                "case": case.name,
                "penalty": penalty,
                "ours, ms": 1000 * ours,
                "passes": ours / one_pass(X, y),
            }
