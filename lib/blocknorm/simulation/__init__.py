"""Monte Carlo: success probabilities, sample sizes and plans."""
