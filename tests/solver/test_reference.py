import numpy as np
import pytest

import blocknorm as bn

X, y, _ = bn.Model(p=20, s=3, overlap=0.7).draw(40)
X, y = X[0], np.column_stack(y)


@pytest.mark.parametrize("penalty", bn.PENALTIES)
@pytest.mark.parametrize(
    "x_unit, y_unit",
    [(1, 1e-6), (1, 1e8), (1e-8, 1), (1e8, 1e-8), (np.geomspace(1e-4, 1e4, 20), 1)],
)
@pytest.mark.parametrize("share", [1e9, 0.3, 1e-3])
def test_units_do_not_matter(penalty, x_unit, y_unit, share):
    data = X * x_unit, y * y_unit
    lam = share * bn.lambda_max(*data, penalty)
    slow, fast = bn.solve_cvxpy(*data, lam, penalty), bn.solve(*data, lam, penalty)
    assert slow.converged and abs(slow.duality_gap) < 1e-6
    assert slow.objective / fast.objective == pytest.approx(1, abs=1e-6)


def test_a_rough_answer_is_not_called_converged():
    with pytest.warns(bn.ConvergenceWarning, match="relative duality gap of"):
        fit = bn.solve_cvxpy(X, y, 0.1, tol_gap_abs=0.1, tol_gap_rel=0.1, tol_feas=0.1)
    assert not fit.converged and fit.duality_gap > 1e-6


def test_a_zero_response():
    fit = bn.solve_cvxpy(X, 0 * y, 0.1)
    assert fit.converged and not fit.coef.any()
