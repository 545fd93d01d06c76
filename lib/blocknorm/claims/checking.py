"""Claims: a prediction, a measurement with its interval, and the verdict that follows."""

import math
from dataclasses import asdict, dataclass
from html import escape
from typing import Any

import numpy as np
from IPython.display import HTML, display

MIME = "application/vnd.blocknorm.claim+json"  # how an executed notebook carries a claim to the report
COLOURS = {"holds": "#00694d", "fails": "#b33c00", "inconclusive": "#7a5c00", "not applicable": "#666666"}


@dataclass(frozen=True)
class Claim:
    """A number that is missing, or an end that is unbounded, is None."""

    id: str
    claim: str
    source: str
    predicted: float | None
    measured: float | None
    interval: list[float | None]
    allowance: list[float | None]
    figure: str | None
    verdict: str
    reason: str | None

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {MIME: asdict(self), "text/html": table([asdict(self)]), "text/plain": f"{self.verdict}: {self.claim}"}


checked: dict[str, Claim] = {}  # this notebook's claims so far


def _finite(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def check(
    id: str, claim: str, *, source: str, predicted: Any, measured: Any, allowance: Any,
    interval: Any = None, figure: str | None = None, unless: Any = None,
) -> Claim:  # fmt: skip
    """Judge a claim, show the verdict and record it for the report.

    It `holds` if `interval` lies inside `allowance` (both are (low, high)), `fails` if it lies wholly outside, and is
    otherwise `inconclusive`. Leave `interval` out for an exact measurement. With arrays, the claim is that every point
    agrees, and the worst point is recorded. If `unless` is a non-empty string, it names a broken assumption and the
    claim is `not applicable`. `source` is "paper", "rebuilt" or "ours", and `figure` a name given to `plots.show`.
    """
    if source not in ("paper", "rebuilt", "ours"):
        raise ValueError(f"source must be 'paper', 'rebuilt' or 'ours', got {source!r}")
    if unless and not isinstance(unless, str):
        raise ValueError(f"unless must name the broken assumption, got {unless!r}")
    row = np.full(6, np.nan)
    verdict = "not applicable"
    if not unless:
        measured = np.asarray(measured, dtype=float).ravel()
        ends = (measured, measured) if interval is None else np.reshape(np.asarray(list(interval), float), (-1, 2)).T
        limits = np.reshape(np.asarray(list(allowance), float), (-1, 2)).T
        points = np.array(np.broadcast_arrays(np.ravel(np.asarray(predicted, float)), measured, *ends, *limits))
        low, high, least, most = points[2:]
        if not measured.size or np.isnan(points[2:]).any() or (low > high).any() or (least > most).any():
            raise ValueError(f"claim {id!r} needs a measurement, and a (low, high) interval and allowance without NaN")
        low, high, least, most = np.clip(points[2:], -1e300, 1e300)
        margin = np.minimum(np.where(least > -1e300, low - least, np.inf), np.where(most < 1e300, most - high, np.inf))
        outside = (high < least) | (low > most)
        worst = np.lexsort((margin, ~outside))[0]
        row, verdict = (
            points[:, worst],
            "fails" if outside[worst] else "holds" if margin[worst] >= 0 else "inconclusive",
        )
    numbers = [_finite(value) for value in row]
    checked[id] = Claim(
        id, claim, source, numbers[0], numbers[1], numbers[2:4], numbers[4:], figure, verdict, unless or None
    )
    display(checked[id])
    return checked[id]


def _cells(claim: dict[str, Any]) -> list[str]:
    def show(value: float | None, missing: str = "") -> str:
        return missing if value is None else f"{value:.4g}"

    def span(ends: list[float | None]) -> str:
        return "" if ends == [None, None] else f"[{show(ends[0], '−∞')},&nbsp;{show(ends[1], '∞')}]"

    text = escape(claim["claim"])
    if "link" in claim:
        text = f'<a href="{escape(claim["link"])}">{text}</a>'
    if claim["reason"]:
        text += f"<br><i>{escape(claim['reason'])}</i>"
    verdict = f'<b style="color:{COLOURS[claim["verdict"]]}">{claim["verdict"]}</b>'
    interval = "" if claim["interval"][0] == claim["interval"][1] else span(claim["interval"])
    numbers = show(claim["predicted"]), show(claim["measured"]), interval, span(claim["allowance"])
    return [verdict, text, claim["source"], *(f'<span style="white-space:nowrap">{n}</span>' for n in numbers)]


def table(claims: list[dict[str, Any]]) -> str:
    """Claims as an HTML table. One with a "link" links there, and one with a "heading" starts a section."""
    names = "verdict", "claim", "source", "predicted", "measured", "interval", "allowance"
    rows = ["".join(f'<th style="text-align:left">{name}</th>' for name in names)]
    for claim in claims:
        if "heading" in claim:
            rows.append(f'<th colspan="{len(names)}" class="section">{claim["heading"]}</th>')
        if "verdict" in claim:
            rows.append("".join(f'<td style="text-align:left">{cell}</td>' for cell in _cells(claim)))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="tex2jax_ignore mathjax_ignore" style="table-layout:auto">{body}</table>'


def verdicts() -> None:
    """Show every claim that this notebook has checked."""
    display(HTML(table([asdict(claim) for claim in checked.values()])))
