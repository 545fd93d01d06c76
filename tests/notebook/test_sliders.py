import pytest

from blocknorm import notebook as nb
from blocknorm import plots


@pytest.mark.parametrize(
    "start, values, steps",
    [
        (0.15, [0.2, 0.1], [0.1, 0.15, 0.2]),
        (0.3, [0.1 + 0.2, 0.5], [0.3, 0.5]),
        (10**100, [100, 10**6], [100, 10**6, 10**100]),
        ("linf", ["l1", "linf", "dirty"], ["l1", "linf", "dirty"]),
    ],
)
def test_a_slider_starts_from_the_given_value(start, values, steps):
    drawn = []

    def draw(value):
        drawn.append(value)
        return plots.figure()[0]

    nb.explore(draw, value=nb.starting_at(start, values))
    assert drawn == [start] and nb.starting_at(start, values) == steps
