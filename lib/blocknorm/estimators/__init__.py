"""Program (6) as scikit-learn estimators, with intercepts, weights and task labels."""
