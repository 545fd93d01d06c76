"""Results that need no simulation: those of the `paper`, and `ours`."""
