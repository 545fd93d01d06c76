"""Data that load offline: Khan's tumours, scikit-image's pictures and scikit-learn's diabetes table."""

from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from blocknorm.core.problem import Array
from blocknorm.tables import Table

PICTURES = ("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry")  # in scikit-image's own wheel


def khan() -> tuple[pd.DataFrame, pd.Series]:
    """The expression of 2,308 genes in 83 samples, and each one's type of tumour. data/README.md has the credit."""
    with files(__package__).joinpath("data", "khan.csv.xz").open("rb") as file:
        frame = pd.read_csv(file, compression="xz")
    return frame.drop(columns="tumour"), frame["tumour"]


def diabetes() -> Table:
    """Measurements of 442 patients and the progress of their diabetes a year later, with a task for each sex."""
    from sklearn.datasets import load_diabetes

    frame = load_diabetes(as_frame=True, scaled=False).frame
    frame = frame.rename(columns={"target": "progression"}).set_axis(frame.index + 1)
    note = "This is scikit-learn's diabetes table (Efron, Hastie, Johnstone and Tibshirani, 2004); each sex is a task."
    task = frame.pop("sex").map("sex {:.0f}".format)
    return Table(frame.drop(columns="progression"), frame[["progression"]], task, notes=(note,))


def picture(name: str) -> Array:
    """One of `PICTURES` as (height, width, 3), with values from 0 to 1."""
    if name not in PICTURES:
        raise ValueError(f"picture must be one of {', '.join(PICTURES)}, got {name!r}")
    from skimage import data

    return np.asarray(getattr(data, name)() / 255)


def stereo_pair(aligned: bool = False) -> Array:
    """The Middlebury motorcycle (Scharstein and others, 2014) in grey, as (height, width, 2): left view, right view.

    If `aligned`, each pixel of the right view is moved to its place in the left by the measured disparity.
    """
    from scipy.ndimage import distance_transform_edt, map_coordinates
    from skimage import color, data

    load: Any = data.stereo_motorcycle
    *views, disparity = load()
    left, right = map(color.rgb2gray, views)
    if aligned:
        nearest_known = distance_transform_edt(~np.isfinite(disparity), return_distances=False, return_indices=True)
        rows, columns = np.indices(left.shape)
        right = map_coordinates(right, [rows, columns - disparity[tuple(nearest_known)]], order=1, mode="nearest")
    return np.dstack([left, right])
