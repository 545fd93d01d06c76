"""A judged claim, as a report stores it and as a notebook shows it."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from html import escape
from typing import Literal
from urllib.parse import quote

from blocknorm.claims.judging import BEST_TO_WORST, Verdict
from blocknorm.core.printing import summary

type Source = Literal["paper", "rebuilt", "ours"]

MIME = "application/vnd.blocknorm.claim+json"  # how an executed notebook carries one
COLUMNS = [
    "verdict",
    "claim",
    "source",
    "predicted",
    "measured",
    "interval",
    "allowance",
]
COLOURS: dict[Verdict, str] = {
    "holds": "#00694d",
    "fails": "#b33c00",
    "inconclusive": "#7a5c00",
    "not applicable": "#666666",
}


@dataclass(frozen=True, repr=False)
class Claim:
    """What `check` returns. A missing number, or an unbounded end, is None."""

    id: str
    claim: str
    source: Source
    predicted: float | None
    measured: float | None
    interval: list[float | None]
    allowance: list[float | None]
    figure: str | None
    verdict: Verdict
    reason: str | None  # the broken assumption, or how to settle an inconclusive claim
    rival: str | None = None
    rival_ruled_out: bool | None = None
    counter_example: bool = False

    def __repr__(self) -> str:
        measured = _number(self.measured)
        if not self.is_exact:
            measured += f" in {_span(self.interval, 'inf')}"
        numbers = f"measured {measured}, allowed {_span(self.allowance, 'inf')}"
        lines = [numbers if self.is_measured else None, self.reason, self.about_rival]
        return summary(f"{self.verdict}: {self.claim}", *filter(None, lines))

    def _repr_mimebundle_(self, **_: object) -> dict[str, object]:
        return {MIME: asdict(self), "text/html": linked_table([self])}

    @property
    def is_measured(self) -> bool:
        """Whether there are numbers to show. A crash, for one, has none."""
        return self.reason is None or self.verdict == "inconclusive"

    @property
    def about_rival(self) -> str | None:
        if self.rival is None:
            return None
        outcome = "Rules out" if self.rival_ruled_out else "Does not rule out"
        return f'{outcome} the rival claim "{self.rival}".'

    @property
    def is_exact(self) -> bool:
        """Whether the measurement has no interval to show."""
        return self.interval[0] == self.interval[1] and self.verdict != "inconclusive"


def worst_of_each(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each id. Checking again can worsen a verdict, but not hide it."""
    standing: dict[str, Claim] = {}
    for claim in claims:
        earlier = standing.get(claim.id, claim)
        if BEST_TO_WORST.index(claim.verdict) >= BEST_TO_WORST.index(earlier.verdict):
            standing[claim.id] = claim
    return list(standing.values())


def _number(value: float | None, missing: str = "") -> str:
    return missing if value is None else f"{value:.4g}"


def _span(ends: list[float | None], infinity: str = "∞") -> str:
    low, high = ends
    return f"[{_number(low, f'-{infinity}')}, {_number(high, infinity)}]"


def html_row(claim: Claim, link: str | None = None) -> str:
    """The cells of a claim's row, whose statement may link somewhere."""
    statement = escape(claim.claim)
    if link:
        statement = f'<a href="{escape(link)}">{statement}</a>'
    if claim.counter_example:
        statement = f"<b>Counter-example.</b> {statement}"
    for remark in filter(None, [claim.reason, claim.about_rival]):
        statement += f"<br><i>{escape(remark)}</i>"
    numbers = [
        _number(claim.predicted),
        _number(claim.measured),
        "" if claim.is_exact else _span(claim.interval),
        _span(claim.allowance) if claim.is_measured else "",
    ]
    cells = [
        _badge(claim.verdict),
        statement,
        claim.source,
        *(f'<span style="white-space:nowrap">{text}</span>' for text in numbers),
    ]
    return "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells)


def _badge(verdict: Verdict) -> str:
    """It brings its own background, so it reads the same in a light or dark theme."""
    colours = f"color:white;background-color:{COLOURS[verdict]}"
    shape = "padding:1px 6px;border-radius:3px;white-space:nowrap"
    return f'<b style="{colours};{shape}">{verdict}</b>'


def linked_table(claims: list[Claim]) -> str:
    """A table whose claims link to their figures on the same page."""
    links = [claim.figure and f"#{quote(claim.figure)}" for claim in claims]
    return html_table(list(map(html_row, claims, links, strict=True)))


def html_heading(html: str) -> str:
    """A row that starts a section of the table."""
    return f'<th colspan="{len(COLUMNS)}" class="section">{html}</th>'


def html_table(rows: list[str]) -> str:
    """Rows under the columns' names, in a table that MathJax leaves alone."""
    names = "".join(f'<th style="text-align:left">{name}</th>' for name in COLUMNS)
    body = "".join(f"<tr>{row}</tr>" for row in [names, *rows])
    attributes = 'class="tex2jax_ignore mathjax_ignore" style="table-layout:auto"'
    return f"<table {attributes}>{body}</table>"
