"""Data that load offline. README.md, in this folder, has their credit."""

from importlib.resources import files
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from blocknorm.core.arguments import Array, require_choice
from blocknorm.tables import Table

__all__ = ["PICTURES", "diabetes", "khan", "picture", "stereo_pair"]

# Those that come in scikit-image's own wheel.
type Picture = Literal[
    "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry"
]
PICTURES: tuple[Picture, ...] = get_args(Picture.__value__)


def khan() -> "tuple[pd.DataFrame, pd.Series[str]]":
    """The expression of 2,308 genes in 83 samples, and each one's type of tumour.

    Examples
    --------
    >>> genes, tumour = datasets.khan()
    >>> genes.shape, tumour.nunique()
    ((83, 2308), 4)
    """
    with files(__package__).joinpath("khan.csv.xz").open("rb") as file:
        frame = pd.read_csv(file, compression="xz")
    return frame.drop(columns="tumour"), frame["tumour"]


def diabetes() -> Table:
    """Measurements of 442 patients, and their diabetes a year later. A sex is a task.

    Examples
    --------
    >>> datasets.diabetes().X.shape
    (442, 9)
    """
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    frame = frame.rename(columns={"target": "progression"}).set_axis(frame.index + 1)
    task = frame.pop("sex").map("sex {:.0f}".format)
    note = (
        "This is scikit-learn's diabetes table (Efron, Hastie, Johnstone and "
        "Tibshirani, 2004); each sex is a task."
    )
    features = frame.drop(columns="progression")
    return Table(features, frame[["progression"]], task, notes=(note,))


def picture(name: Picture) -> Array:
    """A colour picture as (height, width, 3), with values from 0 to 1.

    Parameters
    ----------
    name
        One of `PICTURES`.

    Examples
    --------
    >>> datasets.picture("astronaut").shape
    (512, 512, 3)
    """
    require_choice("picture", name, PICTURES)
    from skimage import data

    return np.asarray(getattr(data, name)() / 255)


def stereo_pair(aligned: bool = False) -> Array:
    """The Middlebury motorcycle (Scharstein and others, 2014), in grey.

    Its shape is (height, width, 2): the left view, then the right.

    Parameters
    ----------
    aligned
        Move each pixel of the right view to its place in the left, by the measured
        disparity.

    Examples
    --------
    >>> datasets.stereo_pair().shape
    (500, 741, 2)
    """
    from skimage import color, data

    load: Any = data.stereo_motorcycle  # it has no types
    *views, disparity = load()
    left, right = map(color.rgb2gray, views)
    if aligned:
        right = _shift(right, disparity)
    return np.dstack([left, right])


def _shift(view: Array, disparity: Array) -> Array:
    """Move each pixel along its row. An unknown disparity takes the nearest known."""
    from scipy.ndimage import distance_transform_edt, map_coordinates

    nearest = distance_transform_edt(
        ~np.isfinite(disparity), return_distances=False, return_indices=True
    )
    rows, columns = np.indices(view.shape)
    sources = [rows, columns - disparity[tuple(nearest)]]
    return np.asarray(map_coordinates(view, sources, order=1, mode="nearest"))
