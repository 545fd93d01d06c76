"""Program (6) as scikit-learn estimators."""

from .cross_validation import BlockLassoCV
from .regressor import BlockLasso

__all__ = ["BlockLasso", "BlockLassoCV"]
