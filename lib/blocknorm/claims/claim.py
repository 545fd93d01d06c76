"""A judged claim, as a report stores it and as a notebook shows it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from html import escape
from typing import Any, Literal, Self
from urllib.parse import quote

from blocknorm.claims.judging import BEST_TO_WORST, Verdict
from blocknorm.core.arguments import require_choice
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
COLOURS = {  # of the badges
    "holds": "#00694d",
    "counter-example": "#5b3f9e",  # one that holds: a result breaks, as it should
    "fails": "#b33c00",
    "inconclusive": "#7a5c00",
    "not applicable": "#666666",
    "crashed": "#1a1a1a",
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

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """From a report or a notebook. Keys that have defaults may be missing."""
        known = {field.name for field in fields(cls)}
        claim = cls(**{name: stored[name] for name in known & stored.keys()})
        require_choice("verdict", claim.verdict, BEST_TO_WORST)
        html_row(claim)  # raises if a text or a number is not one
        return claim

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
    def label(self) -> str:
        """The word on its badge."""
        is_shown = self.counter_example and self.verdict == "holds"
        return "counter-example" if is_shown else self.verdict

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


def tally(claims: Iterable[Claim]) -> str:
    counts = Counter(claim.verdict for claim in claims)
    parts = [f"{one}: {counts[one]}" for one in BEST_TO_WORST if counts[one]]
    return ", ".join(parts) or "no claims"


def _number(value: float | None, missing: str = "") -> str:
    return missing if value is None else f"{value:.4g}"


def _span(ends: list[float | None], infinity: str = "∞") -> str:
    low, high = ends
    return f"[{_number(low, f'-{infinity}')}, {_number(high, infinity)}]"


def html_row(claim: Claim, link: str | None = None, label: str | None = None) -> str:
    """The cells of a claim's row. Its statement may link, and its badge may differ."""
    statement = escape(claim.claim)
    if link:
        statement = f'<a href="{escape(link)}">{statement}</a>'
    if claim.counter_example and claim.verdict != "holds":
        statement = f"<b>Counter-example.</b> {statement}"
    for remark in filter(None, [claim.reason, claim.about_rival]):
        statement += f"<br><i>{escape(remark)}</i>"
    details = [
        escape(claim.source),
        _number(claim.predicted),
        _number(claim.measured),
        "" if claim.is_exact else _span(claim.interval),
        _span(claim.allowance) if claim.is_measured else "",
    ]
    cells = [
        badge(label or claim.label),
        statement,
        *(
            text and f'<span style="white-space:nowrap">{text}</span>'
            for text in details
        ),
    ]
    return "".join(
        f'<td style="text-align:left" data-column="{column}">{cell}</td>'
        for column, cell in zip(COLUMNS, cells, strict=True)
    )


def badge(label: str, count: int | None = None) -> str:
    """It brings its own background, so it reads the same in a light or dark theme."""
    colours = f"color:white;background-color:{COLOURS[label]}"
    shape = "padding:1px 6px;border-radius:3px;white-space:nowrap"
    text = label if count is None else f"{label}: {count}"
    classes = f"verdict {label.replace(' ', '-')}"
    return f'<b class="{classes}" style="{colours};{shape}">{text}</b>'


def linked_table(claims: list[Claim]) -> str:
    """A table whose claims link to their figures on the same page."""
    links = [claim.figure and f"#{quote(claim.figure)}" for claim in claims]
    return html_table(list(map(html_row, claims, links, strict=True)))


def html_table(rows: list[str]) -> str:
    """Rows under the columns' names, in a table that MathJax leaves alone."""
    names = "".join(f'<th style="text-align:left">{name}</th>' for name in COLUMNS)
    body = "".join(f"<tr>{row}</tr>" for row in [names, *rows])
    attributes = 'class="claims tex2jax_ignore mathjax_ignore"'
    return f'<table {attributes} style="table-layout:auto">{body}</table>'
