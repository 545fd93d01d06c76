"""Random problems, covariances and fixed designs."""
