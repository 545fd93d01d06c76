"""The margins that kernels and the outer loop share."""

# Of a correlation, relative to the size of the terms that cancel in it.
CORRELATION_ERROR = 32 * 2.0**-52

# A row this close to its threshold is zero, so a copy of a column in use stays out.
THRESHOLD_ERROR = 1e-14

# A row left out must come in if it passes its threshold by this share of the tolerance.
WHISKER = 1e-4

# A zero row is in play if its dual norm is above this share of λ.
NEAR = 0.9

# The Gram matrix of this many rows stays in cache.
FEW_ROWS = 320
