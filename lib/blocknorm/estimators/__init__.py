"""Program (6) as scikit-learn estimators."""

from blocknorm.estimators.cross_validation import BlockLassoCV
from blocknorm.estimators.regressor import BlockLasso

__all__ = ["BlockLasso", "BlockLassoCV"]
