import json
import re
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import blocknorm as bn
from blocknorm.claims import ledger
from blocknorm.claims.claim import COLOURS, html_row


def check(**options):
    return bn.check(
        "id",
        "<b>$text$",
        **{"source": "ours", "predicted": 1, "measured": 1, "allowance": (0, 2)}
        | options,
    )


@pytest.mark.parametrize(
    "interval, verdict",
    [
        ((0, 2), "holds"),
        ((1, 3), "inconclusive"),
        ((2, 3), "inconclusive"),
        ((-np.inf, np.inf), "inconclusive"),
        ((2.1, 3), "fails"),
        ((-np.inf, -1), "fails"),
        (None, "holds"),
    ],
)
def test_verdicts(interval, verdict):
    claim = check(interval=interval)
    assert claim.verdict == verdict and json.dumps(asdict(claim), allow_nan=False)


def test_the_worst_point_decides_and_is_recorded():
    claim = check(measured=[1, 5, 1], interval=[(0.9, 1.1), (4, 6), (-50, 50)])
    assert (claim.verdict, claim.measured, claim.interval) == ("fails", 5, [4, 6])
    assert check(measured=[1, 1.9], allowance=(-np.inf, 2)).measured == 1.9
    assert check(measured=np.inf, allowance=(0, np.inf)).verdict == "holds"


def test_the_worst_point_is_not_merely_the_smallest():
    assert check(measured=[1, 108], allowance=[(0.9, 1.1), (90, 110)]).measured == 108


def test_a_broken_assumption_is_named_and_text_stays_text():
    claim = check(measured=np.nan, unless="γ < 0")
    assert (claim.verdict, claim.reason, claim.measured) == (
        "not applicable",
        "γ < 0",
        None,
    )
    assert "&lt;b&gt;$text$" in html_row(claim) and "γ &lt; 0" in html_row(claim)


@pytest.mark.parametrize(
    "options",
    [
        {"measured": np.nan},
        {"measured": []},
        {"interval": (2, 1)},
        {"source": "me"},
        {"unless": True},
    ],
)
def test_a_malformed_claim_cannot_hold(options):
    with pytest.raises(ValueError):
        check(**options)


def test_an_endless_interval_is_shown_as_one():
    claim = check(interval=(-np.inf, np.inf))
    assert "[-inf, inf]" in repr(claim) and "[-∞, ∞]" in html_row(claim)


MODEL = bn.Model(p=64, s=4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: bn.simulate(MODEL, 25, 0.2, trials=50),
        lambda: bn.sample_size(MODEL, 0.2, trials=50),
        lambda: bn.frequency([0, 1, 1] * 20),
        lambda: bn.median(range(50)),
        lambda: bn.exponent(range(50, 100), range(100, 150), 2),
        lambda: bn.Estimate(1.0, 0.5, 1.5),
    ],
)
def test_an_estimate_of_any_kind_is_taken_whole(make):
    found = make()
    assert isinstance(found, bn.Estimate) and found.low < found.value < found.high
    options = {"source": "ours", "predicted": None, "allowance": (0, np.inf)}
    claim = bn.check("id", "text", measured=found, **options)
    assert (claim.measured, claim.interval) == (found.value, [found.low, found.high])
    assert bn.check("id", "text", **found, **options) == claim


def test_lists_and_tables_of_estimates_are_taken_whole():
    each = [bn.simulate(MODEL, n, 0.2, trials=100) for n in (60, 15)]
    sweep = bn.sweep(MODEL, [60, 15], 0.2, trials=100)
    at_once = bn.frequency(*(found.values for found in each), error=0.1)
    for whole in (each, pd.Series(each), sweep, at_once):
        claim = check(measured=whole, allowance=(0.5, 1))
        assert (claim.verdict, claim.interval) == ("fails", list(each[1].interval))

    plan = bn.plan(MODEL, penalties=["l1", "l2"], trials=100)  # l2 has no signs
    for whole in (plan, plan.iloc[0], plan.assign(probability=0.9)):
        claim = check(measured=whole)
        assert [claim.measured, *claim.interval] == list(
            plan.loc[0, ["n", "low", "high"]]
        )


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"measured": bn.Estimate(1.0, 0.0, 2.0), "interval": (0, 2)}, "its own"),
        ({"measured": [1, 1, 1], "allowance": [(0, 2)] * 2}, "numbers of points"),
        ({"allowance": 2}, "allowance must be"),
        ({"interval": (0, 1, 1, 2)}, "interval must be"),
        ({"measured": pd.DataFrame({"n": [80], "low": 0, "high": 2})}, "Estimate"),
    ],
)
def test_a_mistake_names_the_claim_and_the_cause(options, cause):
    with pytest.raises(ValueError, match=f"claim 'id'.*{cause}"):
        check(**options)


@pytest.mark.parametrize(
    "intervals, verdict",
    [
        ([(3, 4), (1, 1)], "fails"),
        ([(1, 1), (3, 4), (1, 3)], "fails"),
        ([(1, 3), (1, 1)], "inconclusive"),
        ([(1, 1), (1, 1)], "holds"),
    ],
)
def test_checking_again_cannot_hide_a_verdict(intervals, verdict):
    ledger.clear()
    for interval in intervals:
        check(interval=interval)
    assert [claim.verdict for claim in ledger.standing()] == [verdict]


@pytest.mark.parametrize(
    "rival, ruled_out",
    [
        (bn.Rival("far", allowance=(1.2, 2)), True),
        (bn.Rival("touching", allowance=(1.1, 2)), False),
        (bn.Rival("scores worse", measured=3), True),
        (bn.Rival("scores as well", measured=1.5), False),
        (bn.Rival("in doubt", measured=bn.Estimate(3.0, 1.0, 4.0)), False),
        (bn.Rival("wrong at one point", allowance=[(0, 2), (5, 6)]), True),
    ],
)
def test_a_rival_is_ruled_out_only_if_it_would_fail(rival, ruled_out):
    claim = check(interval=(0.9, 1.1), rival=rival)
    assert (claim.verdict, claim.rival_ruled_out) == ("holds", ruled_out)
    words = "Rules out" if ruled_out else "Does not rule out"
    assert f'{words} the rival claim "{rival.name}"' in repr(claim)


def test_a_rival_must_differ_from_its_claim():
    with pytest.raises(ValueError, match="needs allowance or measured"):
        bn.Rival("the same")


def test_a_claim_that_does_not_apply_rules_nothing_out():
    claim = check(unless="γ < 0", rival=bn.Rival("far", allowance=(5, 6)))
    assert claim.rival is None and claim.rival_ruled_out is None


@pytest.mark.parametrize("share", [0.52, 0.56, 0.47])
def test_an_inconclusive_claim_names_the_trials_that_settle_it(share):
    def judge(trials):
        outcomes = np.arange(trials) < share * trials
        return check(measured=bn.frequency(outcomes), allowance=(0.5, 1))

    doubtful = judge(400)
    assert doubtful.verdict == "inconclusive" and "[0.5, 1]" in html_row(doubtful)
    factor = int(re.search(r"about (\d+) times", doubtful.reason)[1])
    assert judge(round(400 * factor * 1.1)).verdict != "inconclusive"
    assert judge(400 * factor // 2).verdict == "inconclusive"


def test_a_table_of_one_column_brings_its_interval():
    table = pd.DataFrame({"theta": [1.0, 1.5], "low": [0.9, 1.4], "high": [1.1, 1.9]})
    assert check(measured=table).interval == [1.4, 1.9]


@pytest.mark.parametrize("colour", COLOURS.values())
def test_white_text_has_enough_contrast_on_each_badge(colour):
    channels = np.array(to_rgb(colour))
    linear = np.where(
        channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4
    )
    luminance = linear @ [0.2126, 0.7152, 0.0722]
    assert 1.05 / (luminance + 0.05) >= 4.5  # WCAG's level AA


@pytest.mark.parametrize("statement", [("a stray comma",), None, 5])
def test_a_statement_that_is_not_text_is_refused(statement):
    with pytest.raises(ValueError, match="claim must be text"):
        bn.check(
            "a", statement, source="ours", predicted=0, measured=0, allowance=(0, 0)
        )
