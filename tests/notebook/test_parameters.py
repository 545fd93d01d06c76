import numpy as np
import pytest
from papermill.cli import _resolve_type
from threadpoolctl import threadpool_info, threadpool_limits

from blocknorm import notebook as nb
from blocknorm.reports import jobs
from blocknorm.reports.catalogue import Refusal


def read(value, kind):
    namespace = {"profile": "quick", "seed": "3", "x": value}
    nb.read_parameters(namespace, x=kind)
    return namespace["x"]


@pytest.mark.parametrize(
    "value, kind, expected",
    [
        ("[1,2]", [int], [1, 2]),
        ("(1, 2)", [int], [1, 2]),
        ("1, 2", [int], [1, 2]),
        (256, [int], [256]),
        (["1e6"], [int], [10**6]),
        ("1e-3", float, 0.001),
        ("true", bool, True),
        ("False", bool, False),
        (2020, str, "2020"),
        ("[a, b]", [str], ["a", "b"]),
        ("", [str], []),
        (None, int, None),
        ("[64 128]", [int], [64, 128]),
        ("[0.1 0.5]", [float], [0.1, 0.5]),
        ("(np.float64(0.5), np.float64(1.0))", [float], [0.5, 1.0]),
    ],
)
def test_papermills_strings_mean_what_was_typed(value, kind, expected):
    assert read(value, kind) == expected and type(read(value, kind)) is type(expected)


@pytest.mark.parametrize(
    "value, kind",
    [
        ("many", int),
        (2.5, int),
        (-1, float),
        ("[]", [int]),
        ("maybe", bool),
        ("nan", float),
        ("1,000", [int]),
    ],
)
def test_the_rest_is_refused_by_name(value, kind):
    with pytest.raises(ValueError, match="^x "):
        read(value, kind)


@pytest.mark.parametrize(
    "text, default, kind, expected",
    [
        ("128 256", "[3]", [int], [128, 256]),
        ("128, 256", "[3]", [int], [128, 256]),
        ("128 256", "None", [int], [128, 256]),
        ("[.5 1e-3]", "[0.1]", [float], [0.5, 0.001]),
        ("none", "None", int, None),
        ("NONE", "3", int, None),
        ("none", "[3]", [int], None),
        ("none", "['a']", [str], None),
        ("none", "'text'", str, "none"),
        ("1e100", "3", int, 10**100),
        ("1e100", "None", int, 10**100),
        ("512,1e100", "[3]", [int], [512, 10**100]),
        ("007", "3", int, 7),
        ("TRUE", "False", bool, True),
        ("a b, 1.50", "['c']", [str], ["a b", "1.50"]),
        ("['a, in mg', 'b']", "None", [str], ["a, in mg", "b"]),
        ("(log) dose", "None", [str], ["(log) dose"]),
    ],
)
def test_the_command_and_plain_papermill_read_a_value_alike(
    text, default, kind, expected
):
    by_command = jobs.parse("x", text, default)
    assert repr(read(by_command, kind)) == repr(expected)
    assert repr(read(_resolve_type(text), kind)) == repr(expected)


@pytest.mark.parametrize(
    "text", ["10,000", "1 000", "[1, 10,000]", "1,many", "0,05", "np.arange(10,50,10)"]
)
def test_the_command_and_plain_papermill_refuse_alike(text):
    with pytest.raises(Refusal) as by_command:
        jobs.parse("x", text, "[3]")
    with pytest.raises(ValueError) as by_papermill:
        read(text, [int])
    assert str(by_command.value) == str(by_papermill.value)


def test_a_list_may_be_set_to_an_array_or_a_range():
    assert read(np.array([1, 2]), [int]) == read(range(1, 3), [int]) == [1, 2]


def test_a_run_has_one_blas_thread():
    with threadpool_limits(2):
        read(1, int)
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        assert {pool["num_threads"] for pool in pools} == {1}
