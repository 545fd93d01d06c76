"""Pictures with several views of a scene, and their wavelet coefficients."""

from collections.abc import Callable
from typing import Any, Literal, get_args

import numpy as np

from blocknorm.core.arguments import Array, require_choice

# Those that come in scikit-image's own wheel.
type Picture = Literal[
    "astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry"
]
PICTURES: tuple[Picture, ...] = get_args(Picture.__value__)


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


def centre(views: Array, side: int) -> Array:
    """The middle of a picture, cut so that its sides can be halved four times.

    Parameters
    ----------
    views
        Of shape (height, width, r).
    side
        The most pixels to keep each way: a multiple of 16.

    Examples
    --------
    >>> datasets.centre(datasets.stereo_pair(), 512).shape
    (496, 512, 2)
    """
    height, width = np.minimum(np.array(views.shape[:2]) // 16 * 16, side)
    top = (views.shape[0] - height) // 2
    left = (views.shape[1] - width) // 2
    return views[top : top + height, left : left + width]


def pairs_of_views(side: int = 496) -> dict[str, Array]:
    """Each picture's red and blue, the stereo pair both ways, and an unrelated pair.

    Parameters
    ----------
    side
        As in `centre`, and at most 496.

    Examples
    --------
    >>> datasets.pairs_of_views(64)["aligned stereo"].shape
    (64, 64, 2)
    """
    pairs: dict[str, Array] = {}
    for name in PICTURES:
        pairs[name] = centre(picture(name), side)[..., ::2]
    pairs["stereo"] = centre(stereo_pair(aligned=False), side)
    pairs["aligned stereo"] = centre(stereo_pair(aligned=True), side)
    green = centre(picture("astronaut"), side)[..., 1]
    pairs["unrelated"] = np.dstack([green, pairs["stereo"][..., 0]])
    return pairs


def wavelets(views: Array, levels: int = 4) -> tuple[Array, Callable[[Array], Array]]:
    """The (p, r) wavelet coefficients of r views, and a function that takes them back.

    Parameters
    ----------
    views
        Of shape (height, width, r).
    levels
        How often the sides are halved. If they divide evenly, the map is a rotation.

    Examples
    --------
    >>> B, to_views = datasets.wavelets(np.ones((16, 16, 2)), levels=2)
    >>> B.shape, np.allclose(to_views(B), 1)
    ((256, 2), True)
    """
    import pywt

    basis = {"wavelet": "db2", "mode": "periodization", "axes": (0, 1)}
    by_level = pywt.wavedec2(views, level=levels, **basis)
    array, slices = pywt.coeffs_to_array(by_level, axes=(0, 1))

    def to_views(B: Array) -> Array:
        by_level = pywt.array_to_coeffs(B.reshape(array.shape), slices, "wavedec2")
        return np.asarray(pywt.waverec2(by_level, **basis))

    return np.asfortranarray(array.reshape(-1, views.shape[2])), to_views
