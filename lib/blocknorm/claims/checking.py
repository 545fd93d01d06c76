"""Checking a claim, and showing the verdicts."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from IPython.display import display
from numpy.typing import ArrayLike

from blocknorm.claims import ledger
from blocknorm.claims.claim import Claim, Source, linked_table
from blocknorm.claims.judging import Ends, Point, read_points, worst_point
from blocknorm.core.arguments import require_choice
from blocknorm.core.estimate import Estimates
from blocknorm.runs import how_to_run_more, require_fresh

NOT_MEASURED = Point(*[math.nan] * len(Point._fields))


@dataclass(frozen=True, eq=False)
class Rival:
    """A wrong statement near a claim, which the same experiment should reject.

    It is judged as the claim is, and is ruled out if its verdict would be `fails`.

    Parameters
    ----------
    name
        What it says, as a short statement.
    allowance
        What it would allow, if that differs. Give it the same slack as the claim.
    measured
        What it would measure in the same experiment, if that differs.

    Examples
    --------
    >>> claim = bn.check(
    ...     "pi", "π is 3.14 to two places", source="ours", predicted=3.14,
    ...     measured=np.pi, allowance=(3.135, 3.145),
    ...     rival=bn.Rival("π is 3.15", allowance=(3.145, 3.155)),
    ... )
    holds: π is 3.14 to two places
      measured 3.142, allowed [3.135, 3.145]
      Rules out the rival claim "π is 3.15".
    """

    name: str
    allowance: Ends | None = None
    measured: "ArrayLike | Estimates | None" = None

    def __post_init__(self) -> None:
        if self.allowance is None and self.measured is None:
            raise ValueError(f"the rival {self.name!r} needs allowance or measured")


def _is_ruled_out(
    rival: Rival,
    measured: "ArrayLike | Estimates",
    interval: Ends | None,
    allowance: Ends,
) -> bool:
    if rival.measured is not None:
        measured = rival.measured
        interval = None
    if rival.allowance is not None:
        allowance = rival.allowance
    worst = worst_point(read_points(None, measured, interval, allowance))
    return worst.verdict == "fails"


def check(
    id: str,
    claim: str,
    *,
    source: Source,
    predicted: ArrayLike | None,
    measured: "ArrayLike | Estimates",
    allowance: Ends,
    interval: Ends | None = None,
    figure: str | None = None,
    unless: str | Literal[False] | None = None,
    rival: Rival | None = None,
    counter_example: bool = False,
) -> Claim:
    """Judge a claim, show the verdict, and record it for the report.

    The claim `holds` if its interval lies inside the allowance, `fails` if it lies
    wholly outside, and is otherwise `inconclusive`. With several points, the claim is
    that all agree, and the worst is recorded.

    Parameters
    ----------
    id
        A name that stays the same between runs. If it is checked more than once, its
        worst verdict stands.
    claim
        The statement, as a sentence.
    source
        "paper", "rebuilt" (from the paper's proofs) or "ours".
    predicted
        What the theory says, or None. It is shown, and does not enter the verdict.
    measured
        An `Estimate`, a list of them, a table from `sweep` or `plan`, or a table of
        one column with its `low` and `high`. These bring their intervals. Or plain
        numbers. A plan's undefined rows are left out.
    allowance
        The (low, high) that the claim allows: for all points, or for each.
    interval
        The (low, high) around plain numbers. Without it, they are exact.
    figure
        The name, in `plots.show`, of the figure that shows the claim.
    unless
        A non-empty text names a broken assumption, and the claim is `not applicable`.
    rival
        A `Rival`. The claim shows whether it is ruled out; the verdict is the same.
    counter_example
        Whether the claim shows a result breaking when an assumption is removed.

    Examples
    --------
    >>> found = bn.frequency([True] * 200)
    >>> claim = bn.check(
    ...     "mine.usually", "It usually works",
    ...     source="ours", predicted=1, measured=found, allowance=(0.9, 1),
    ... )
    holds: It usually works
      measured 1 in [0.9408, 1], allowed [0.9, 1]
    """
    require_fresh()
    require_choice("source", source, get_args(Source.__value__))
    for name, text in [("claim", claim), ("figure", figure or "")]:
        if not isinstance(text, str):
            raise ValueError(f"{name} must be text, got {text!r}")
    if unless and not isinstance(unless, str):
        raise ValueError(f"unless must name the broken assumption, got {unless!r}")

    point = NOT_MEASURED
    reason = str(unless) if unless else None
    ruled_out = None
    if not unless:
        try:
            point = worst_point(read_points(predicted, measured, interval, allowance))
            if rival:
                ruled_out = _is_ruled_out(rival, measured, interval, allowance)
        except ValueError as error:
            raise ValueError(f"claim {id!r}: {error}") from None
        if point.verdict == "inconclusive":
            reason = f"{point.how_to_settle} {how_to_run_more()}".strip()
    judged = Claim(
        id=id,
        claim=claim,
        source=source,
        predicted=_finite(point.predicted),
        measured=_finite(point.measured),
        interval=[_finite(point.low), _finite(point.high)],
        allowance=[_finite(point.least), _finite(point.most)],
        figure=figure,
        verdict="not applicable" if unless else point.verdict,
        reason=reason,
        rival=rival.name if rival and not unless else None,
        rival_ruled_out=ruled_out,
        counter_example=counter_example,
    )
    ledger.record(judged)
    display(judged)
    return judged


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


class _Verdicts:
    """A table in a notebook, and a line for each claim in a console."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = claims

    def __repr__(self) -> str:
        return "\n".join(repr(claim).splitlines()[0] for claim in self.claims)

    def _repr_html_(self) -> str:
        return linked_table(self.claims)


def verdicts() -> None:
    """Show every claim that this notebook has checked.

    Examples
    --------
    >>> _ = bn.check("sum", "1 + 1 is 2", source="ours", predicted=2, measured=1 + 1,
    ...              allowance=(2, 2))
    holds: 1 + 1 is 2
      measured 2, allowed [2, 2]
    >>> bn.verdicts()
    holds: 1 + 1 is 2
    """
    require_fresh()
    display(_Verdicts(ledger.standing()))
