"""A model's designs and noise: drawn whole, or rotated down to a few rows."""

from typing import TYPE_CHECKING

import numpy as np

from blocknorm.core.arguments import Array
from blocknorm.models.options import draw_entries
from blocknorm.models.triangles import bartlett

if TYPE_CHECKING:
    from blocknorm.models.model import Model


def draw_whole(
    model: "Model", rng: np.random.Generator, n: int
) -> tuple[list[Array], list[Array]]:
    """The designs, of which there is one if it is shared, and each task's noise."""
    samples = model.samples(n)
    heights = [max(samples)] if model.shared else samples
    designs = [draw_entries(model.entries, rng, (rows, model.p)) for rows in heights]
    return designs, [rng.standard_normal(rows) for rows in samples]


def draw_rotated(
    model: "Model", rng: np.random.Generator, n: int, columns: int, trials: int
) -> tuple[Array, Array]:
    """Gaussian designs, as (trials, r, rows, columns), and noise (trials, r, rows).

    All inner products have the law that they have with n samples. A task that has
    fewer rows than another is padded with zeros.
    """
    samples = model.samples(n)
    if model.shared:
        return _rotate_shared(rng, samples, columns, trials)
    if len(set(samples)) == 1:  # the noise is one more column
        both = bartlett(rng, (trials, model.r), samples[0], columns + 1)
    else:
        both = np.zeros((trials, model.r, min(max(samples), columns + 1), columns + 1))
        for task, rows in enumerate(samples):
            triangles = bartlett(rng, (trials,), rows, columns + 1)
            both[:, task, : triangles.shape[1]] = triangles
    return both[..., :-1], both[..., -1]


def _rotate_shared(
    rng: np.random.Generator, samples: list[int], columns: int, trials: int
) -> tuple[Array, Array]:
    """Each stretch of samples that the same tasks have is rotated by itself."""
    ends = sorted(set(samples))
    stretches = [
        bartlett(rng, (trials,), end - start, columns + len(samples))
        for start, end in zip([0, *ends], ends, strict=False)
    ]
    end_of_row = np.repeat(ends, [stretch.shape[1] for stretch in stretches])
    has_row = end_of_row <= np.array(samples)[:, None]
    both = np.concatenate(stretches, axis=1)
    designs = both[:, None, :, :columns] * has_row[..., None]
    return designs, both[..., columns:].mT * has_row
