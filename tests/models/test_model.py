import copy
import json
import pickle
from dataclasses import asdict, astuple, dataclass, replace

import numpy as np
import pytest
from scipy import stats

import blocknorm as bn


@pytest.mark.parametrize(
    "s, overlap, m", [(13, 0.7, 9), (5, 0.5, 3), (5, 0.1, 1), (45, 0.7, 32), (4, 0, 0)]
)
def test_overlap_is_rounded_half_up(s, overlap, m):
    model = bn.Model(p=200, s=s, overlap=overlap, magnitude_gap=0.5)
    truth = np.abs(model.draw(3)[2])
    assert (model.m, model.overlap, model.u) == (m, m / s, 2 * s - m)
    assert (truth > 0).sum(0).tolist() == [s, s] and (truth == [1.5, 1]).all(
        1
    ).sum() == m


def test_a_pattern_is_dealt_evenly():
    model = bn.Model(p=50, overlap={4: 2, 2: 4, 1: 4}, r=4)
    used = model.draw(3)[2] != 0
    assert (
        np.bincount(used.sum(1)).tolist() == [40, 4, 4, 0, 2]
        and used.sum(0).tolist() == [model.s] * 4 == [5] * 4
    )


def test_draws_follow_their_seed_and_their_covariances():
    covariances = [bn.toeplitz(4, 0.8), np.ones((4, 4))]
    model = bn.Model(p=4, s=1, sigma=2, covariance=covariances)
    X, y, truth = model.draw(100_000, seed=1)
    assert np.allclose([np.cov(x.T) for x in X], covariances, atol=0.03)
    assert np.std(y[0] - X[0] @ truth[:, 0]) == pytest.approx(2, rel=0.02)
    assert np.array_equal(model.draw(5, 1)[1], model.draw(5, 1)[1])


@pytest.mark.parametrize("n", [4, 30])
def test_compact_draws_give_solutions_the_same_law(n):
    model = bn.Model(p=6, s=2, sigma=1, covariance=bn.toeplitz(6, 0.5))
    compact, whole = (
        [
            bn.solve(
                *model.draw(n, [seed, compact], compact=compact)[:2], 0.2
            ).objective
            for seed in range(1500)
        ]
        for compact in (True, False)
    )
    assert stats.ks_2samp(compact, whole).pvalue > 1e-5


def test_p_may_be_astronomical():
    assert bn.Model(p=1e100, s=5).log_outside == pytest.approx(
        bn.Model(p=10**100, s=5).log_outside
    )
    with pytest.raises(ValueError, match="engine='exact'"):
        bn.Model(p=1e100, s=5).draw(10)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"s": 0}, "s must be given"),
        ({"p": 10**400}, "p must be at least 1 and at most"),
        ({"s": 2.5}, "s must be a whole"),
        ({"s": 8, "overlap": 0}, "need 16 rows"),
        ({"overlap": 1.2}, "overlap must be"),
        ({"overlap": {3: 1}}, "tasks sharing a row"),
        ({"overlap": {2: 3}}, "gives a task 3 rows"),
        ({"sigma": -1}, "sigma must be"),
        ({"covariance": np.eye(3)}, "covariance must be one or 2"),
        ({"covariance": -np.eye(10)}, "positive semi-definite"),
    ],
)
def test_bad_models_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        bn.Model(**{"p": 10, "s": 2} | fields)


@pytest.mark.parametrize(
    "first, changes",
    [
        ({"s": 1, "overlap": 0.5}, {"s": 100}),
        ({"s": 1, "overlap": 0.5}, {"s": 100, "overlap": 1.0}),
        ({"s": 13, "overlap": 0.7}, {"s": 100}),
        ({"s": 10, "overlap": 0.3, "r": 1}, {"r": 2}),
        ({"overlap": {2: 3}}, {"overlap": {2: 5}}),
        ({"overlap": {2: 3}}, {"overlap": {2: 1}}),
        ({"overlap": {2: 6}}, {"r": 4}),
    ],
)
@pytest.mark.parametrize(
    "route",
    [
        lambda model: model,
        lambda model: replace(model, p=model.p),
        lambda model: pickle.loads(pickle.dumps(model)),
        copy.deepcopy,
    ],
)
def test_replace_gives_the_model_that_would_have_been_typed(first, changes, route):
    replaced = replace(route(bn.Model(p=1000, **first)), **changes)
    typed = bn.Model(p=1000, **first | changes)
    assert replaced == typed and replaced.pattern == typed.pattern


def test_an_overlap_that_was_read_back_is_a_plain_number():
    rounded = bn.Model(p=1000, s=1, overlap=0.5).overlap
    assert type(rounded) is float and bn.Model(p=1000, s=100, overlap=rounded).m == 100


def test_models_compare_and_hash_by_value():
    def models():
        yield bn.Model(p=6, s=2)
        yield bn.Model(p=6, s=2, b_min=2)
        yield bn.Model(p=6, overlap={2: 1, 1: 2})
        yield bn.Model(p=6, s=2, covariance=bn.toeplitz(6, 0.5))
        yield bn.Model(p=6, s=2, covariance=bn.toeplitz(6, 0.4))
        yield bn.Model(p=6, s=2, covariance=[bn.toeplitz(6, 0.4), np.eye(6)])
        yield bn.Model(p=10**100, s=2)

    equal = [[one == other for one in models()] for other in models()]
    assert equal == np.eye(7, dtype=bool).tolist()
    assert len({*models(), *models()}) == 7 and bn.Model(p=6, s=2) != "model"


@pytest.mark.parametrize("s", [2, 4, 50])
def test_a_pattern_refuses_an_s_that_it_cannot_have(s):
    assert bn.Model(p=100, s=3, overlap={2: 3}).s == 3
    with pytest.raises(ValueError, match=f"gives a task 3 rows, but s = {s}"):
        bn.Model(p=100, s=s, overlap={2: 3})


@pytest.mark.parametrize("seed", range(20))
def test_the_distinct_rows_count_up_to_the_magnitudes(seed):
    rng = np.random.default_rng(seed)
    r = int(rng.integers(1, 9))
    pattern = {int(k): int(rng.integers(1, 20)) for k in rng.integers(1, r + 1, 3)}
    model = bn.Model(p=100, r=r, overlap=pattern, magnitude_gap=0.5)
    rows, counts = model.distinct_rows
    expanded = np.repeat(rows, counts.astype(int), axis=0)
    assert sorted(expanded.tolist()) == sorted(model.magnitudes.tolist())


HUGE = bn.Model(p=1e100, s=10**9)


@pytest.mark.parametrize(
    "call",
    [
        lambda: HUGE.magnitudes,
        lambda: HUGE.draw(10),
        lambda: bn.simulate(HUGE, 10**12, 0.1),
        lambda: bn.sweep(HUGE, 10**12, 0.1),
        lambda: bn.sample_size(HUGE, 0.1),
        lambda: bn.plan(HUGE),
        lambda: bn.threshold(
            bn.Model(p=1e9, r=997, overlap=dict.fromkeys(range(1, 99), 999))
        ),
        lambda: bn.toeplitz(10**9, 0.5),
        lambda: bn.orthogonal_designs(10**12, 4),
        lambda: bn.union_of_bases(10**9),
    ],
)
def test_what_would_not_fit_in_memory_is_refused(call):
    with pytest.raises(ValueError, match="memory limit|takes r·u² up to"):
        call()


class Blind(bn.Model):
    """Its first 40 samples say nothing."""

    def draw(self, n, seed=0):
        X, y, truth = super().draw(n, seed)
        for design, response in zip(X, y, strict=True):
            design[:40] = response[:40] = 0
        return X, y, truth


def test_a_subclass_is_simulated_with_its_own_draw():
    plain, blind = bn.Model(p=16, s=2), Blind(p=16, s=2)
    assert bn.simulate(plain, 40, 0.1, trials=50).probability > 0.8
    assert bn.simulate(blind, 40, 0.1, trials=50).probability == 0
    assert bn.sweep(blind, 40, 0.1, trials=50).probability[0] == 0
    assert (
        bn.sample_size(plain, 0.1, trials=30).n
        < 40
        < bn.sample_size(blind, 0.1, trials=30).n
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda model: bn.simulate(model, 40, 0.1, engine="exact"),
        lambda model: bn.success_probability(model, 40, 0.1),
        lambda model: bn.theorem2(model, 40),
        bn.threshold,
        bn.plan,
    ],
)
def test_what_cannot_use_a_subclasss_draw_says_so(call):
    with pytest.raises(ValueError, match="Blind overrides draw|Model's own draw"):
        call(Blind(p=200, s=5))


def test_a_model_can_be_saved_and_made_again():
    model = bn.Model(p=1234567, s=13, overlap=0.7)
    assert bn.Model(**json.loads(json.dumps(asdict(model)))) == model
    assert bn.Model(*astuple(model)) == eval(repr(model), {"Model": bn.Model}) == model


@dataclass(frozen=True)
class Labelled(bn.Model):
    label: int = 0


def test_a_dataclass_that_adds_a_parameter_still_compares_hashes_and_prints():
    model = Labelled(p=6, overlap={2: 2}, covariance=np.eye(6), label=1)
    assert model == replace(model) != replace(model, label=2)
    assert len({model, replace(model)}) == 1 and repr(model).endswith("label=1)")
    assert bn.sample_size(model, 0.1, trials=20).n < 50
