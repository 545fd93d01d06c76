"""The bundled data against what their sources say of them."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes

from blocknorm import datasets


def test_khan_has_the_studys_genes_and_tumours():
    genes, tumour = datasets.khan()
    assert genes.shape == (83, 2308) and np.isfinite(genes.to_numpy()).all()
    assert tumour[:63].value_counts().to_dict() == {
        "EWS": 23,
        "RMS": 20,
        "NB": 12,
        "BL": 8,
    }
    assert tumour[63:].value_counts().to_dict() == {
        "EWS": 6,
        "RMS": 5,
        "NB": 6,
        "BL": 3,
    }


def test_diabetes_has_a_task_for_each_sex():
    table, (X, y) = datasets.diabetes(), load_diabetes(return_X_y=True, scaled=False)
    assert np.array_equal(table.X, np.delete(X, 1, axis=1)) and np.array_equal(
        table.Y["progression"], y
    )
    assert np.array_equal(table.task == "sex 2", X[:, 1] == 2)


@pytest.mark.parametrize("name", datasets.PICTURES)
def test_pictures_have_three_channels_from_0_to_1(name):
    picture = datasets.picture(name)
    assert picture.shape[2:] == (3,) and 0 <= picture.min() < 0.5 < picture.max() <= 1


def test_an_unknown_picture_is_refused():
    with pytest.raises(ValueError, match="one of 'astronaut'"):
        datasets.picture("moon")


def test_alignment_moves_the_right_view_onto_the_left():
    before, after = datasets.stereo_pair(), datasets.stereo_pair(aligned=True)
    assert np.array_equal(before[..., 0], after[..., 0])
    assert abs(np.diff(after)).mean() < abs(np.diff(before)).mean() / 3
