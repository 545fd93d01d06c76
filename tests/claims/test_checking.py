import json
from dataclasses import asdict

import numpy as np
import pytest

import blocknorm as bn
from blocknorm.claims.checking import table


def check(**options):
    return bn.check(
        "id", "<b>$text$", **{"source": "ours", "predicted": 1, "measured": 1, "allowance": (0, 2)} | options
    )


@pytest.mark.parametrize(
    "interval, verdict",
    [((0, 2), "holds"), ((1, 3), "inconclusive"), ((2, 3), "inconclusive"), ((-np.inf, np.inf), "inconclusive"),
     ((2.1, 3), "fails"), ((-np.inf, -1), "fails"), (None, "holds")],
)  # fmt: skip
def test_verdicts(interval, verdict):
    claim = check(interval=interval)
    assert claim.verdict == verdict and json.dumps(asdict(claim), allow_nan=False)


def test_the_worst_point_decides_and_is_recorded():
    claim = check(measured=[1, 5, 1], interval=[(0.9, 1.1), (4, 6), (-50, 50)])
    assert (claim.verdict, claim.measured, claim.interval) == ("fails", 5, [4, 6])
    assert check(measured=[1, 1.9], allowance=(-np.inf, 2)).measured == 1.9
    assert check(measured=np.inf, allowance=(0, np.inf)).verdict == "holds"


def test_a_broken_assumption_is_named_and_text_stays_text():
    claim = check(measured=np.nan, unless="γ < 0")
    assert (claim.verdict, claim.reason, claim.measured) == ("not applicable", "γ < 0", None)
    assert "&lt;b&gt;$text$" in table([asdict(claim)]) and "γ &lt; 0" in table([asdict(claim)])


@pytest.mark.parametrize(
    "options", [{"measured": np.nan}, {"measured": []}, {"interval": (2, 1)}, {"source": "me"}, {"unless": True}]
)
def test_a_malformed_claim_cannot_hold(options):
    with pytest.raises(ValueError):
        check(**options)


def test_evidence():
    assert bn.frequency(np.zeros(100))["interval"][0] == pytest.approx((0, 1 - 5e-6**0.01))
    assert bn.frequency(*np.zeros((5, 100)))["interval"][0][1] == pytest.approx(1 - 1e-6**0.01)
    sample = np.random.default_rng(0).lognormal(size=500)
    slope = bn.exponent(sample, sample / 10, 100)
    assert slope["measured"] == pytest.approx(-0.5) and -0.7 < slope["interval"][0] < -0.5 < slope["interval"][1] < -0.3
