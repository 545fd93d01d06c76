import numpy as np
import pytest

import blocknorm as bn

MODEL = bn.Model(p=64, s=6, overlap=0.5, sigma=0.05)


@pytest.mark.parametrize(
    "penalty, event",
    [("linf", "signed"), ("l1", "signed"), ("dirty", "signed"), ("l2", "union")],
)
def test_lemma_2_in_both_directions(penalty, event):
    feasible = []
    for seed in range(300):
        X, y, truth = MODEL.draw(
            round(1.1 * bn.threshold(MODEL, penalty, "union")), seed
        )
        witness = bn.witness(X, y, 0.1, truth, penalty, event=event)
        fit = bn.solve(X, y, 0.1, penalty)
        assert witness.strictly_feasible == (not fit.support[witness.outside].any())
        assert witness.succeeded == fit.recovers(truth, event)
        assert not witness.strictly_feasible or np.allclose(
            witness.coef, fit.coef, atol=1e-7
        )
        feasible.append(witness.strictly_feasible)
    assert 30 < sum(feasible) < 270


def test_the_two_parts_are_the_papers():
    X, y, truth = MODEL.draw(50, 0)
    witness, u = bn.witness(X, y, 0.1, truth), MODEL.u
    for i, x in enumerate(X):
        noise = y[i] - x @ truth[:, i]
        inverse = np.linalg.inv(x[:, :u].T @ x[:, :u] / 50)
        left = noise - x[:, :u] @ inverse @ x[:, :u].T @ noise / 50
        assert np.allclose(witness.noise_part[u:, i], x[:, u:].T @ left / (0.1 * 50))
        assert np.allclose(
            witness.design_part[u:, i],
            x[:, u:].T @ x[:, :u] @ inverse @ witness.dual[:u, i] / 50,
        )
    assert witness.max_dual == pytest.approx(np.abs(witness.dual[u:]).sum(1).max())


def test_lemma_7_matches_the_solver():
    model = bn.Model(p=20, s=8, overlap=0.5, magnitude_gap=0.05)
    for seed in range(20):
        X, y, truth = model.draw(600, seed)
        expected = (np.sign(truth) * bn.witness(X, y, 0.2, truth).dual)[: model.m, 0]
        assert np.allclose(sum(bn.shared_duals(X, y, 0.2, truth)), expected, atol=1e-8)


def test_a_witness_needs_invertible_grams():
    X, y, truth = MODEL.draw(5, 0)
    with pytest.raises(ValueError, match="n = 5 samples for u = 9"):
        bn.witness(X, y, 0.1, truth)
    X, y, truth = MODEL.draw(50, 0)
    X[1][:, 1] = X[1][:, 0]
    with pytest.raises(ValueError, match="task 1's true columns are dependent"):
        bn.witness(X, y, 0.1, truth)


def test_no_true_rows_and_no_other_rows():
    assert bn.witness(np.eye(2), np.eye(2), 1.0, np.zeros((2, 2))).max_dual == 0.5
    assert bn.witness(np.eye(2), np.eye(2), 0.1, np.eye(2)).succeeded
