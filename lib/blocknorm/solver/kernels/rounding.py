"""What the solver puts down to rounding. Kernels use it, so it lives among them."""

# Of a correlation, relative to the size of the terms that cancel in it.
CORRELATION_ERROR = 32 * 2.0**-52

# A row this close to its threshold is zero, so a copy of a column in use stays out.
THRESHOLD_ERROR = 1e-14

# A row left out must come in if it passes its threshold by this share of the tolerance.
WHISKER = 1e-4
