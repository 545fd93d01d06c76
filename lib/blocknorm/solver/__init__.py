"""Program (6): the fast solver, its compiled kernels, and a cvxpy reference."""
