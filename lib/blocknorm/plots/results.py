"""A figure in one line for each of the library's results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from blocknorm.core.arguments import Array
from blocknorm.plots import layers
from blocknorm.plots.series import series_names
from blocknorm.plots.style import SERIES, figure
from blocknorm.simulation.labels import MODEL_COLUMNS
from blocknorm.solver.results import Path
from blocknorm.theory.paper.witness import Witness

# What may tell one curve of a sweep from another.
SETTINGS = ["method", "penalty", "event", *MODEL_COLUMNS, "n", "lam"]
MOST_TASKS_NAMED = 5
MOST_LINES = 500  # more would only make a slow, solid patch
MOST_BARS = 100


def _panel(ax: Axes | None, size: tuple[float, float]) -> tuple[Figure, Axes]:
    """The given axes with their figure, or else new ones."""
    if ax is None:
        return figure(size=size)
    fig = ax.get_figure(root=True)
    assert fig is not None
    return fig, ax


def success_curves(
    curves: pd.DataFrame,
    x: str = "n",
    hue: str | None = None,
    style: str | None = None,
    *,
    step_at: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The probability of recovery in a table from `sweep`.

    Parameters
    ----------
    curves, x
        The table, and its column for the horizontal axis.
    hue, style
        The columns that set colours and markers. By default, the parameters that
        differ between the curves.
    step_at
        Where to draw the theory's dashed line.
    ax
        A panel to draw on. By default there is a new figure.

    Examples
    --------
    >>> curves = bn.sweep(bn.Model(p=64, s=4), [15, 60], 0.2, ["l1", "linf"], trials=50)
    >>> plots.numbers(plots.success_curves(curves)).series.unique().tolist()
    ['Lasso', 'ℓ1/ℓ∞']
    """
    fig, ax = _panel(ax, size=(7.5, 3.8))
    if x not in curves:
        raise ValueError(f"the table has no column {x!r}: it has {list(curves)}")
    given = [column for column in (hue, style) if column and column in curves]
    if len(given) < 2 and (x in SETTINGS or not given):
        differing = _what_differs(curves, x, given)
        if hue is None and differing:
            hue = differing.pop(0)
        if style is None and differing:
            parts = zip(*(series_names(curves[one]) for one in differing), strict=True)
            curves = curves.assign(setting=[", ".join(names) for names in parts])
            style = "setting"
    keys = [column for column in (hue, style) if column in curves]
    each = [rows for _, rows in curves.groupby(keys, sort=False)] if keys else [curves]
    curves = pd.concat(rows.sort_values(x) for rows in each)
    layers.points(ax, curves, x, "probability", hue, style, joined=True)
    if step_at is not None:
        layers.mark(ax, x=step_at, label="theory")
    ax.set_ylim(-0.03, 1.03)
    layers.legend(fig)
    return fig


def _what_differs(curves: pd.DataFrame, x: str, given: list[str]) -> list[str]:
    """The parameters that tell curves apart, without those that follow from others."""

    def combinations(columns: list[str]) -> int:
        return len(curves[columns].astype(str).drop_duplicates()) if columns else 1

    x_stands_for_n = x == "n" or x not in SETTINGS
    differing: list[str] = []
    for name in SETTINGS:
        if (
            name in (x, *given)
            or name not in curves
            or (name == "n" and x_stands_for_n)
        ):
            continue
        known = [*given, *differing]
        # Curves often have their own n. Any other parameter may be a function of x.
        if name == "lam" or not x_stands_for_n:
            known.append(x)
        if combinations([*known, name]) > combinations(known):
            differing.append(name)
    return differing


def coefficient_paths(path: Path, *, ax: Axes | None = None) -> Figure:
    """The magnitude of every coefficient that a `path` ever uses, against λ.

    Parameters
    ----------
    path
        From `bn.path`. Past 500 lines, only its largest rows are drawn, and the title
        says so.
    ax
        As in `success_curves`.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=16, s=2).draw(50)
    >>> fig = plots.coefficient_paths(bn.path(X, y))
    """
    fig, ax = _panel(ax, size=(7.5, 3.8))
    order = np.argsort(path.lams)
    used = np.flatnonzero(path.coefs.any(axis=(0, 2)))
    tasks = [f"task {i + 1}" for i in range(path.coefs.shape[2])]
    most_rows = max(1, MOST_LINES // len(tasks))
    if len(used) > most_rows:
        ax.set_title(f"the {most_rows} largest of {len(used):,} rows in use")
        peaks = abs(path.coefs[:, used]).max(axis=(0, 2))
        used = np.sort(used[np.argsort(-peaks)[:most_rows]])
    index = pd.MultiIndex.from_product(
        [path.lams[order], used, tasks], names=["lam", "row", "task"]
    )
    sizes = abs(path.coefs[order][:, used]).ravel()
    table = pd.DataFrame({"magnitude": sizes}, index).reset_index()
    if len(tasks) <= MOST_TASKS_NAMED:
        layers.lines(ax, table, "lam", "magnitude", "task", "task", units="row")
    else:
        entry = table.row.astype(str) + table.task
        layers.lines(ax, table, "lam", "magnitude", units=entry, linewidth=0.6)
    ax.set_xscale("log")
    layers.legend(fig)
    return fig


def witness_steps(witness: Witness, *, axes: Sequence[Axes] | None = None) -> Figure:
    """The four steps of a `witness`, as in the paper's Figure 4.

    Parameters
    ----------
    witness
        From `bn.witness`. Of more than 100 unused rows, those with the largest dual
        norms are drawn.
    axes
        Four panels to draw on. By default there is a new figure.

    Examples
    --------
    >>> X, y, truth = bn.Model(p=30, s=4, overlap=0.5).draw(200)
    >>> fig = plots.witness_steps(bn.witness(X, y, 0.1, truth))
    """
    panels = axes
    if panels is None:
        _, panels = figure(4, size=(11, 3.2), width_ratios=[1.2, 1.2, 2.4, 0.8])
    fig, _ = _panel(panels[0], size=(0, 0))
    rows = np.arange(len(witness.coef))
    tasks = np.arange(witness.coef.shape[1]) + 1

    inside = ~witness.outside
    index = pd.MultiIndex.from_product(
        [rows[inside], [f"task {i}" for i in tasks]], names=["row", "task"]
    )
    entries = {
        "estimate": witness.coef[inside].ravel(),
        "dual Z": witness.dual[inside].ravel(),
    }
    on_u = pd.DataFrame(entries, index).reset_index()
    layers.bars(panels[0], on_u[["row", "task", "estimate"]], "row", "estimate", "task")
    layers.bars(panels[1], on_u[["row", "task", "dual Z"]], "row", "dual Z", "task")
    _draw_step_c(panels[2], witness)
    rule = witness.penalty.sign_rule or "primal"
    signs = pd.DataFrame(witness.signed_support(rule), rows, tasks)[inside]
    signs = signs.rename_axis(index="row", columns="task")
    layers.heatmap(
        panels[3], signs, "sign", annot=len(signs) <= 12, cbar=False, vmin=-2, vmax=2
    )

    panels[0].set_title("(A) solve on U")
    panels[1].set_title("(B) dual on U")
    panels[2].set_title(f"(C) largest V outside U: {witness.max_dual:.2f}")
    panels[3].set_title(f"(D) signs {'right' if witness.signs_agree else 'wrong'}")
    for ax in panels[:3]:
        ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    layers.legend(fig)
    return fig


def _draw_step_c(ax: Axes, witness: Witness) -> None:
    rows = np.flatnonzero(witness.outside)
    x = "row"
    places = rows
    if len(rows) > MOST_BARS:
        x = f"rank among the {len(rows):,} unused rows"
        rows = rows[np.argsort(-witness.dual_norms[rows])[:MOST_BARS]]
        places = np.arange(1, MOST_BARS + 1)

    def dual_norms(part: Array) -> pd.DataFrame:
        norms = witness.penalty.dual_norm(part[rows])
        return pd.DataFrame({x: places, "row": rows, "dual norm V": norms})

    columns = (x, "dual norm V")
    layers.bars(
        ax, dual_norms(witness.dual), *columns, color="0.75", label="whole dual"
    )
    design = dual_norms(witness.design_part)
    layers.points(ax, design, *columns, color="black", marker="^", label="design part")
    noise = dual_norms(witness.noise_part)
    layers.points(ax, noise, *columns, color=SERIES[2], label="noise part")
    layers.mark(ax, y=1, label="V = 1")


def planned_samples(plan: pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """The samples that each penalty needs, in a table from `plan`.

    Parameters
    ----------
    plan
        The table. A penalty that no n suits has the reason in place of a bar.
    ax
        As in `success_curves`.

    Examples
    --------
    >>> plan = bn.plan(bn.Model(p=100, s=4), penalties=["l1", "linf"], trials=100)
    >>> fig = plots.planned_samples(plan)
    """
    fig, ax = _panel(ax, size=(7, 1 + 0.45 * len(plan)))
    names = series_names(plan.penalty)
    repeats = names.groupby(names).cumcount()  # as of one penalty at several ratios
    names = names.where(repeats == 0, names + " (" + (repeats + 1).astype(str) + ")")
    table = plan.assign(penalty=names)
    ax.set(xlabel="samples in each task", ylabel="penalty")
    layers.bars(ax, table, "n", "penalty", "penalty", legend=False, order=list(names))

    ends = plan.high.where(np.isfinite(plan.high), plan.n).replace(np.inf, np.nan)
    for place, (row, end) in enumerate(zip(plan.to_dict("records"), ends, strict=True)):
        if np.isnan(end):
            reason = "not defined" if np.isnan(row["n"]) else "no n will do"
            ax.text(0, place, f"  {reason}", va="center", fontsize="small")
            continue
        ax.hlines(place, row["low"], end, color="black")
        ratio = "" if np.isnan(row["ratio"]) else f", ρ = {row['ratio']:.2g}"
        text = f"  n = {row['n']:.0f}, λ = {row['lam']:.2g}{ratio}"
        ax.text(end, place, text, va="center", fontsize="small")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlim=(0, 1.8 * ends.fillna(1).max()), ylim=(len(names) - 0.5, -0.5))
    return fig
