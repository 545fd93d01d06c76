import itertools
import math

import numpy as np
import pytest

from blocknorm.notebook.frames import Scale, choose_positions


def scale(count, start):
    return Scale("x", [(str(step), step) for step in range(count)], start)


@pytest.mark.parametrize("seed", range(50))
def test_frames_are_a_grid_that_has_the_start_and_the_ends(seed):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, 30, size=rng.integers(1, 4))
    scales = [scale(count, int(rng.integers(count))) for count in counts]
    positions = choose_positions(scales, 48)

    assert positions[0] == tuple(one.start for one in scales)
    assert min(27, math.prod(counts)) <= len(positions) <= 48
    kept = [sorted(set(places)) for places in zip(*positions, strict=True)]
    assert sorted(positions) == list(itertools.product(*kept))
    for places, count in zip(kept, counts, strict=True):
        assert (places[0], places[-1]) == (0, count - 1)
        assert len(places) >= min(3, count)


def test_many_sliders_move_one_at_a_time():
    positions = choose_positions([scale(5, 2)] * 6, 48)
    assert len(positions) == 1 + 6 * 4
    assert all(position.count(2) >= 5 for position in positions)


def test_no_word_is_left_out():
    words = Scale("penalty", [(word, word) for word in "abcd"], 1)
    positions = choose_positions([words, scale(21, 5)], 12)
    assert sorted(positions) == list(itertools.product(range(4), [0, 5, 20]))
