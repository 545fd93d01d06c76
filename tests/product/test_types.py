"""What a user's type checker sees through `import blocknorm as bn`."""

import re
import subprocess
import sys

import pytest

import blocknorm as bn

OPENING = """from dataclasses import replace
import numpy as np
import blocknorm as bn
from blocknorm import comparison, datasets, notebook as nb, plots, tables
model = bn.Model(p=1e100, s=4, overlap={2: 4}, covariance=[[1.0]])
X, y, truth = model.draw(300)
fit = bn.solve(X, y, 0.1, bn.Dirty(0.6))
found = bn.simulate(model, np.int64(100), 0.1, "l2", "union")
fig, ax = plots.figure()
frame = bn.sweep([model], lambda one: [one.s, 2 * one.s], 0.1, ["l1", "linf"])
"""
RIGHT = [
    "law: float = (4 - 3 * model.overlap) * model.s",
    "chosen: bn.PenaltyLike = 'l2'",
    "bn.simulate(replace(model, overlap={2: 1}), 9, 0.1, seed=np.int64(1))",
    "size: int = model.p + bn.sample_size(replace(model, s=9), 0.1).n",
    "chance: float = found.probability + bn.success_probability(model, 100, 0.1)",
    "low: float = bn.frequency([True]).low + found.interval[0]",
    "bn.success_probability(model, [100, 200], 0.1).max()",
    "[bn.path(X, y, penalty=penalty).coefs for penalty in bn.PENALTIES]",
    "bn.BlockLassoCV().set_params(cv=3).fit(X[0], y[0]).coef_.shape",
    "plots.estimates(ax, frame.n, frame)",
    "bn.check('a', 'b', source='ours', predicted=1, measured=found, allowance=(0, 1))",
    "comparison.Study(datasets.diabetes()).fit('l1').coef.columns",
    "nb.read_parameters(globals(), sizes=[int], design=('a', 'b'), sigma=float)",
]
WRONG = [
    "bn.slove",
    "plots.figrue",
    "nb.sya",
    "tables.read_tabel",
    "bn.solve(X, y, 0.1, 'lnif')",
    "bn.solve(X, y, lamb=0.1)",
    "bn.sweep(model, 100, 0.1, 'lnif')",
    "bn.sweep(model, 100, 0.1, ['l1', 'lnif'])",
    "bn.plan(model, penalties=['lnif'])",
    "bn.simulate(model, 100, 0.1, event='singed')",
    "bn.simulate(model, 100, 0.1, engine='exat')",
    "bn.BlockLasso(penalty='lnif')",
    "bn.check('a', 'b', source='mine', predicted=1, measured=1, allowance=(0, 1))",
    "fit.coeff",
    "fit.signed_support('duel')",
    "found.probabilty",
    "model.sgima",
    "truth.shap",
    "ax.plott",
    "bn.witness(X, y, 0.1, truth).suceeded",
    "bn.theorem2(model, 100).constants.gama",
    "bn.BlockLassoCV().fit(X[0], y[0]).alhpa_",
    "text: str = bn.threshold(model)",
]


@pytest.mark.slow
def test_mistakes_and_nothing_else_are_type_errors(tmp_path):
    lines = [*OPENING.splitlines(), *RIGHT, *WRONG]
    names = [f"reveal_type(bn.{name})" for name in bn.__all__]
    (tmp_path / "user.py").write_text("\n".join(lines + names))
    command = [sys.executable, "-m", "mypy", "user.py"]
    report = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True
    ).stdout
    flagged = {int(line) for line in re.findall(r"^user.py:(\d+): error", report, re.M)}
    assert [lines[line - 1] for line in sorted(flagged)] == WRONG, report
    revealed = re.findall(r'Revealed type is "(.*)"', report)
    assert len(revealed) == len(names) and "Any" not in revealed
