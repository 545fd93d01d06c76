"""A model's true rows: drawn at random, or as a weighted list that stands for them."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from blocknorm.core.arguments import Array, Indices, Mask, require_room
from blocknorm.core.penalties.base import Penalty, ignores_signs

if TYPE_CHECKING:
    from blocknorm.models.model import Model

MOST_LISTED = 6  # tasks on a row for which every pattern of signs is listed
MOST_PATTERNS = 2048  # where the signs matter to the penalty
TYPICAL_GIB = 0.25


def draw_true_rows(model: "Model", rng: np.random.Generator, trials: int) -> Array:
    """B̄ on U for each of some trials, as (trials, u, r)."""
    used = model.magnitudes > 0
    signs = rng.choice([-1, 1], (trials, model.u, model.r))
    if model.agreeing is not None:
        _set_agreement(signs[:, : model.m], used[: model.m], model.agreeing, rng)
    magnitudes = model.magnitudes
    if model.spread:
        magnitudes = magnitudes + used * rng.uniform(0, model.spread, signs.shape)
    return np.asarray(magnitudes * signs + 0.0)  # adding leaves no negative zeros


def _set_agreement(
    signs: Indices, used: Mask, agreeing: int, rng: np.random.Generator
) -> None:
    """In place, give some random rows one sign, and every other row both."""
    chosen = np.broadcast_to(np.arange(len(used)) < agreeing, signs.shape[:2])
    should_agree = rng.permuted(chosen, axis=1)
    signs[should_agree] = signs[should_agree][:, :1]
    while True:
        agrees = abs((signs * used).sum(axis=-1)) == used.sum(axis=-1)
        by_chance = agrees & ~should_agree
        if not by_chance.any():
            return
        signs[by_chance] = rng.choice([-1, 1], (by_chance.sum(), used.shape[1]))


def draw_places(model: "Model", rng: np.random.Generator, trials: int) -> Indices:
    """Where the true rows lie, as (trials, u), or as (1, u) if that never changes."""
    if model.rows != "random":
        return np.array([model.places])
    return np.array(
        [rng.choice(model.p, model.u, replace=False) for _ in range(trials)]
    )


class TypicalRows(NamedTuple):
    """Signed rows, over which a weighted sum is the mean of that sum over U."""

    rows: Array
    counts: Array  # the rows of U that each stands for; often a fraction
    normals: Array  # an evenly spread standard normal vector to go with each


def typical_rows(model: "Model", penalty: Penalty, least: int = 1) -> TypicalRows:
    """At least `least` versions, a power of two, of each distinct row.

    The versions differ in their signs, their magnitudes and their normals.
    """
    distinct, counts = model.distinct_rows
    signs_matter = not ignores_signs(penalty, model.r)
    tables = {k: _sign_patterns(model, k, signs_matter) for k in model.pattern}
    versions = [
        max(least, len(tables[int(k)][0])) for k in np.count_nonzero(distinct, 1)
    ]
    what = f"the limit problem for {len(distinct)} distinct rows of {model.r} tasks"
    require_room(what, sum(versions) * model.r, gib=TYPICAL_GIB)

    parts = []
    for row, count, size in zip(distinct, counts, versions, strict=True):
        used = row > 0
        patterns, how_often = tables[int(used.sum())]
        each = size // len(patterns)
        uniforms, normals = (
            even_points(size, model.r) if least > 1 else _middle(size, model.r)
        )
        rows = row + used * model.spread * uniforms
        rows[:, used] *= patterns.repeat(each, axis=0)
        shares = how_often.repeat(each) / each
        occurs = shares > 0
        parts.append((rows[occurs], count * shares[occurs], normals[occurs]))
    return TypicalRows(*map(np.concatenate, zip(*parts, strict=True)))


def _middle(size: int, r: int) -> tuple[Array, Array]:
    return np.full((size, r), 0.5), np.zeros((size, r))


@lru_cache(maxsize=16)
def even_points(size: int, r: int) -> tuple[Array, Array]:
    """Uniform and normal (size, r) points of Sobol's sequence. Do not change them."""
    from scipy.special import ndtri
    from scipy.stats.qmc import Sobol

    points = Sobol(2 * r, rng=0).random(size)
    normals = ndtri(points[:, :r])
    return points[:, r:], (normals - normals.mean(axis=0)) / normals.std(axis=0)


def _sign_patterns(
    model: "Model", sharers: int, signs_matter: bool
) -> tuple[Array, Array]:
    """A row's signs up to an overall sign, and their shares. The first all agree.

    Of many tasks' patterns we list a sample. For a norm that ignores signs, a Hadamard
    matrix is enough: only the correlation of two tasks' signs matters then.
    """
    every = 2 ** (sharers - 1)
    is_hadamard = sharers > MOST_LISTED and not signs_matter
    if is_hadamard:
        size = 2 ** math.ceil(math.log2(sharers))
        bits = np.bitwise_count(np.arange(size)[:, None] & np.arange(sharers))
    elif every <= MOST_PATTERNS:
        bits = np.arange(every)[:, None] >> np.arange(sharers)
    else:
        bits = np.random.default_rng(0).integers(2, size=(MOST_PATTERNS, sharers))
        bits[0] = 0
    patterns = 1.0 - 2.0 * (bits & 1)

    listed = len(patterns)
    if sharers == 1:
        return patterns, np.ones(1)
    agreeing = 1 / every if model.agreeing is None else model.agreeing / model.m
    if is_hadamard:
        correlation = agreeing - (1 - agreeing) / (every - 1)
        agreeing = (1 + correlation * (listed - 1)) / listed
    others = np.full(listed - 1, (1 - agreeing) / (listed - 1))
    return patterns, np.append(agreeing, others)
