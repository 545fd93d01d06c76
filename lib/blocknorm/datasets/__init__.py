"""Data that load offline. README.md, in this folder, has their credit."""

from importlib.resources import files

import pandas as pd

from blocknorm.datasets.pictures import (
    PICTURES,
    centre,
    pairs_of_views,
    picture,
    stereo_pair,
    wavelets,
)
from blocknorm.tables import Table

__all__ = [
    "PICTURES",
    "centre",
    "diabetes",
    "khan",
    "pairs_of_views",
    "picture",
    "stereo_pair",
    "wavelets",
]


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
