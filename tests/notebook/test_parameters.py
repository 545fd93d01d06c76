import pytest

from blocknorm import notebook as nb


def read(value, kind):
    namespace = {"profile": "quick", "seed": "3", "x": value}
    nb.read_parameters(namespace, x=kind)
    return namespace["x"]


@pytest.mark.parametrize(
    "value, kind, expected",
    [("[1,2]", [int], [1, 2]), ("(1, 2)", [int], [1, 2]), ("1, 2", [int], [1, 2]), (256, [int], [256]),
     (["1e6"], [int], [10**6]), ("1e-3", float, 0.001), ("true", bool, True), ("False", bool, False),
     (2020, str, "2020"),
     ("[a, b]", [str], ["a", "b"]), ("", [str], []), (None, int, None), ("[64 128]", [int], [64, 128]),
     ("[0.1 0.5]", [float], [0.1, 0.5]), ("(np.float64(0.5), np.float64(1.0))", [float], [0.5, 1.0])],
)  # fmt: skip
def test_papermills_strings_mean_what_was_typed(value, kind, expected):
    assert read(value, kind) == expected and type(read(value, kind)) is type(expected)


@pytest.mark.parametrize(
    "value, kind",
    [("many", int), (2.5, int), (-1, float), ("[]", [int]), ("maybe", bool), ("nan", float), ("1,000", [int])],
)
def test_the_rest_is_refused_by_name(value, kind):
    with pytest.raises(ValueError, match="^x "):
        read(value, kind)
