"""Compiled coordinate descent, for the built-in penalties on a working set.

Arrays here are task-major: (r, rows). Kernels are plain loops, which numba compiles
several times faster than array expressions. Work is counted in rough nanoseconds, from
the sizes of arrays and never from a clock, so that a solve can be repeated exactly.
"""
