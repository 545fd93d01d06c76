"""Claims: a prediction, the evidence, and the verdict that follows."""
