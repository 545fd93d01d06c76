"""The compiled solver.

Arrays here are task-major, (r, rows), and a penalty is its `depth` (see `Penalty`).

Kernels are plain loops, which numba compiles several times faster than array
expressions.
"""
