"""The law for every penalty and design, against closed forms and simulation."""

from dataclasses import replace

import numpy as np
import pytest
from optimality import SparseGroup

import blocknorm as bn
from blocknorm.core.penalties import read_penalty
from blocknorm.theory.ours.polar import log_tail_in_the_plane
from blocknorm.theory.ours.tails import log_tail

HUGE = bn.Model(p=1e100, s=20, overlap=0.5, sigma=0.02)


def union_law(penalty, **options):
    """In units of s·log N."""
    model = replace(HUGE, **options)
    return bn.threshold(model, penalty, "union") / (model.s * model.log_outside)


@pytest.mark.parametrize("alpha", [0, 0.5, 1])
@pytest.mark.parametrize("q", [1.1, 1.5, 3, 4, 20])
def test_lq(q, alpha):
    expected = 2 * (1 - alpha + alpha * 2 ** (2 / q - 2)) * max(1, 2 ** (1 - 2 / q))
    assert union_law(bn.Lq(q), overlap=alpha) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("alpha", [0.4, 1])
@pytest.mark.parametrize("agreement", [0, 0.25, 0.5, 1, None])
def test_a_shared_design(alpha, agreement):
    c = 0 if agreement is None else abs(2 * agreement - 1)
    laws = [
        union_law(penalty, shared=True, overlap=alpha, agreement=agreement)
        for penalty in ("linf", "l2", "l1")
    ]
    expected = [4 - 3 * alpha + alpha * c, 2 - alpha + alpha * c, 2]
    assert laws == pytest.approx(expected, rel=1e-3)


def test_sizes_divide_each_task_s_variance():
    assert union_law("linf", sizes=[2, 0.5]) == pytest.approx(1.25 / 2 + 1.25 / 0.5)
    assert union_law("l2", sizes=[2, 0.5]) == pytest.approx(1.5 / 0.5)


@pytest.mark.parametrize(
    "options, penalty, event",
    [
        ({}, bn.Lq(4), "union"),
        ({"shared": True, "agreement": 1}, bn.Lq(1.5), "union"),
        ({"shared": True, "agreement": 0.8}, "linf", "signed"),
        ({"shared": True, "agreement": 1, "sizes": [2, 0.5]}, "linf", "signed"),
        ({"shared": True, "sizes": [2, 0.5]}, "dirty", "signed"),
        ({"spread": 2}, "l2", "union"),
        ({"spread": 0.2}, "linf", "union"),
        ({"shared": True, "agreement": 0}, SparseGroup(), "signed"),
        ({"sizes": [2, 0.5]}, SparseGroup(), "signed"),
    ],
)
def test_simulation_steps_at_the_law(options, penalty, event):
    model = replace(HUGE, **options)
    law = bn.threshold(model, penalty, event, lam=0.1)
    sizes = [round(0.9 * law), round(1.1 * law)]
    before, after = bn.sweep(model, sizes, 0.1, penalty, event, 40).probability
    assert before < 0.25 and after > 0.75


@pytest.mark.parametrize("name", bn.PENALTIES)
def test_the_polar_tail_agrees_with_the_named_formulas(name):
    penalty = read_penalty(name, 2)
    variances = np.array([[1, 1], [0.1, 0.3], [0.01, 0.01], [0.002, 1e-5]])
    polar = log_tail_in_the_plane(np.sqrt(variances)[:, None] * np.eye(2), penalty)
    assert polar == pytest.approx(log_tail(variances, penalty), abs=0.01)


VALUES = {
    "covariance": bn.toeplitz(100, 0.3),
    "entries": "rademacher",
    "shared": True,
    "sizes": [1, 2],
    "spread": 0.5,
}
FORMULAS = {
    "threshold": bn.threshold,
    "success_probability": lambda model: bn.success_probability(model, 100, 0.1),
    "theorem2": lambda model: bn.theorem2(model, 100),
}


@pytest.mark.parametrize(
    "formula, option",
    [
        *(("threshold", option) for option in ("covariance", "entries", "spread")),
        *(("success_probability", option) for option in VALUES),
        *(("theorem2", option) for option in ("shared", "sizes", "entries")),
    ],
)
def test_a_formula_refuses_by_name(formula, option):
    with pytest.raises(ValueError, match=option):
        FORMULAS[formula](bn.Model(p=100, s=10, **{option: VALUES[option]}))


class OwnCopy(bn.Penalty):
    """A named penalty in disguise, so that its signs' law is found by search."""

    def __init__(self, named):
        self.named = named
        self.sign_rule = named.sign_rule

    def norm(self, rows):
        return self.named.norm(rows)

    def dual_norm(self, rows):
        return self.named.dual_norm(rows)

    def prox(self, rows, step):
        return self.named.prox(rows, step)


FRAGILE = [("linf", {"magnitude_gap": 0.08}), ("dirty", {})]
DESIGNS = [{}, {"shared": True, "agreement": 0.9}, {"sizes": [2, 0.5]}]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name, options", FRAGILE)
def test_the_search_for_fragile_signs_finds_the_formulas(name, options, design):
    model = replace(HUGE, p=200, **options, **design)
    named = bn.threshold(model, name, lam=0.1)
    assert named > bn.threshold(model, name, "union", lam=0.1)
    own = bn.threshold(model, OwnCopy(read_penalty(name, 2)), lam=0.1)
    assert own == pytest.approx(named, rel=0.01)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("name, options", FRAGILE)
def test_simulation_follows_the_law_where_signs_set_it(name, options, design):
    """The largest of a few dozen normals is well below √(2·log count), and varies."""
    model = replace(HUGE, p=200, s=40, **options, **design)
    law = bn.threshold(model, name, lam=0.1)
    sizes = [round(law / 3), round(2 * law)]
    before, after = bn.sweep(model, sizes, 0.1, name, trials=100).probability
    assert before < 0.5 < after
