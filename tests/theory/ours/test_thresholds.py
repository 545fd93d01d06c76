import inspect
import math

import pytest

import blocknorm as bn

MODEL = bn.Model(p=1000, s=40, overlap=0.5, sigma=0.2)
LOG_N = math.log(940)


@pytest.mark.parametrize(
    "penalty, event, expected",
    [
        ("linf", "union", 2.5 * 40 * LOG_N),
        ("linf", "signed", 2.5 * 40 * LOG_N),
        ("l1", "signed", 2 * 40 * math.log(960)),
        ("l2", "union", 1.5 * 40 * LOG_N),
        ("dirty", "union", 1.5 * 40 * LOG_N),
        ("dirty", "signed", 1.5 * 40 * (3 + 2 * 2**0.5) * math.log(40)),
        (bn.Dirty(1), "signed", math.inf),
    ],
)
def test_two_tasks(penalty, event, expected):
    assert bn.threshold(MODEL, penalty, event) == pytest.approx(expected)


def test_noise_and_gap():
    assert bn.threshold(MODEL, lam=0.1) == pytest.approx((100 + 4 * 4) * LOG_N)
    assert bn.noise_share(MODEL, 116 * LOG_N, 0.1) == pytest.approx(16 / 116)
    near, far = (
        bn.Model(p=1000, s=40, overlap=0.5, sigma=0, magnitude_gap=gap)
        for gap in (0.08, 0.3)
    )
    assert bn.threshold(near, event="union", lam=0.1) == pytest.approx(
        (2.5 + 0.5 * 0.64) * 40 * LOG_N
    )
    assert bn.threshold(near, event="signed", lam=0.1) == pytest.approx(
        2.82 * 40 * math.log(20) / 0.2**2
    )
    assert bn.threshold(far, event="union", lam=0.1) == pytest.approx(3 * 40 * LOG_N)
    assert (
        bn.threshold(far, event="signed", lam=0.1)
        == bn.threshold(MODEL, lam=1.5)
        == math.inf
    )
    with pytest.raises(ValueError, match="pass lam"):
        bn.threshold(near)


def test_many_tasks():
    mixed = bn.Model(p=1000, r=5, overlap={5: 10, 3: 6, 1: 4})
    assert bn.threshold(mixed, event="union") == pytest.approx(
        2 * math.log(980) * (2 + 2 + 4)
    )
    assert bn.threshold(mixed, "dirty", "signed") == math.inf  # 1/ρ ≤ 3 < r
    assert bn.threshold(bn.Model(p=512, s=20, r=10), event="signed") == pytest.approx(
        4 * 9 * math.log(20)
    )


def test_too_few_unused_rows():
    with pytest.raises(ValueError, match="N = p − u ≥ 2"):
        bn.threshold(bn.Model(p=6, s=5))


def test_every_call_asks_for_the_same_event_by_default():
    public = [getattr(bn, name) for name in bn.__all__]
    calls = [*filter(inspect.isfunction, public), bn.Fit.recovers, bn.Path.recovers]
    events = [inspect.signature(call).parameters.get("event") for call in calls]
    defaults = [event.default for event in events if event]
    assert len(defaults) >= 9 and set(defaults) == {"signed"}


@pytest.mark.parametrize("gap", [0.05, 0.08])
def test_with_a_gap_the_default_law_is_where_the_default_simulation_steps(gap):
    model = bn.Model(p=512, s=20, sigma=0.01, magnitude_gap=gap)
    law = bn.threshold(model, lam=0.1)
    before, after = bn.sweep(
        model, [law // 4, 2 * law // 1], 0.1, trials=200
    ).probability
    assert before < 0.3 and after > 0.9


def test_the_law_takes_any_s():
    model = bn.Model(p=1e100, s=10**9, overlap=0.5)
    assert bn.threshold(model) == pytest.approx(2.5e9 * math.log(1e100))
