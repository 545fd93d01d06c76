import numpy as np
import pytest

import blocknorm as bn


@pytest.mark.parametrize("penalty", ["linf", "l1"])
@pytest.mark.parametrize("event", ["signed", "union"])
@pytest.mark.parametrize(
    "p, s, overlap, sigma, gap",
    [
        (100, 5, 1, 0, 0),
        (100, 25, 0, 0.5, 0),
        (1e100, 5, 0.6, 0.15, 0),
        (512, 10, 1, 0, 0.5),
        (1e6, 12, 0.5, 0.1, 0.8),
        (300, 10, 1, 0.1, 2),
    ],
)
@pytest.mark.slow
def test_the_formula_matches_the_exact_engine(
    penalty, event, p, s, overlap, sigma, gap
):
    model = bn.Model(p=p, s=s, overlap=overlap, sigma=sigma, magnitude_gap=gap * 0.1)
    centre = bn.threshold(model, penalty, event if gap < 1 else "union", lam=0.1)
    ns = np.round(
        centre * np.exp(np.array([-1, 0, 1]) / np.sqrt(s * model.log_outside))
    )
    simulated = bn.sweep(model, ns, 0.1, penalty, event, trials=3000).probability
    assert bn.success_probability(model, ns, 0.1, penalty, event) == pytest.approx(
        simulated, abs=0.03
    )


@pytest.mark.parametrize("gap", [0, 0.05, 0.1, 0.5])
@pytest.mark.parametrize("event", ["signed", "union"])
def test_the_whole_curve_is_a_probability(gap, event):
    model = bn.Model(p=100, s=10, magnitude_gap=gap)
    curve = bn.success_probability(
        model, [*range(1, 30), 100, 1e4, 1e9], 0.1, event=event
    )
    assert ((curve >= 0) & (curve <= 1)).all() and curve[:15].max() < 1e-3
    assert curve[-1] == pytest.approx(float(event == "union" or gap < 0.1), abs=0.01)


@pytest.mark.parametrize(
    "fields, penalty",
    [
        ({"b_min": 0.2}, "linf"),
        ({"r": 3}, "linf"),
        ({"p": 50}, "l1"),
        ({"s": 2}, "linf"),
        ({"s": 60}, "linf"),
        ({"magnitude_gap": 0.1}, "linf"),
        ({}, "dirty"),
        ({"covariance": np.eye(200)}, "l1"),
    ],
)
def test_it_refuses_outside_its_range(fields, penalty):
    with pytest.raises(ValueError, match="use simulate"):
        bn.success_probability(
            bn.Model(**{"p": 200, "s": 6} | fields), 100, 0.1, penalty
        )
