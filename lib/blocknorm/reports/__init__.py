"""The `blocknorm` command: list the notebooks, run them into a report, or open them."""
