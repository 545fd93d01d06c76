import numpy as np

import blocknorm as bn


def test_a_lasso_on_the_union_survives_a_gap_that_defeats_both_rules():
    X, y, truth = bn.Model(p=40, s=4, overlap=0.5, magnitude_gap=1).draw(300, 0)
    fit = bn.solve(X, y, 0.1)
    assert all(
        (fit.signed_support(rule) != np.sign(truth)).any()
        for rule in ("primal", "dual")
    )
    assert (bn.lasso_signs(X, y, fit.support, 0.1) == np.sign(truth)).all()
    assert not bn.lasso_signs(X, y, [], 0.1).any()
