import numpy as np
import pytest

import blocknorm as bn
from blocknorm.core.penalties import read_penalty

ROW = np.array([3.0, -1.0, 2.0])


@pytest.mark.parametrize(
    "penalty, norm, dual",
    [
        ("linf", 3, 6),
        ("l1", 6, 3),
        ("l2", 14**0.5, 14**0.5),
        (bn.Dirty(0.4), 0.4 * (3 + 2 + 0.5), 7.5),
    ],
)
def test_norms_of_a_known_row(penalty, norm, dual):
    assert read_penalty(penalty, 3).norm(ROW) == pytest.approx(norm)
    assert read_penalty(penalty, 3).dual_norm(ROW) == pytest.approx(dual)


def test_both_sign_rules():
    fit = bn.solve(np.eye(2), [[3.0, -2.9, 1.0], [0.1, 0.0, 0.0]], 0.25)
    assert (
        fit.signed_support().tolist()
        == fit.signed_support("dual").tolist()
        == [[1, -1, 0], [0, 0, 0]]
    )
    assert fit.signed_support("primal").tolist() == [[1, -1, 1], [0, 0, 0]]
    assert fit.recovers([[1, -1, 0], [0, 0, 0]]) and not fit.recovers(
        [[1, 1, 0], [0, 0, 0]]
    )
    assert fit.recovers([[0, 0, 5], [0, 0, 0]], "union") and not fit.recovers(
        np.ones((2, 3)), "union"
    )


def test_questions_without_an_answer():
    fit = bn.solve(np.eye(2), np.eye(2), 0.1, "l2")
    for call, message in [
        (fit.signed_support, "not defined for 'l2'"),
        (lambda: fit.recovers(np.eye(2)), "not defined for 'l2'"),
        (lambda: fit.recovers(np.eye(2), "rows"), "event must be"),
        (lambda: fit.recovers(np.eye(3), "union"), "truth must have shape"),
        (lambda: fit.signed_support("both"), "rule must be"),
        (lambda: bn.Dirty(1.5), "ratio"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
