"""The `blocknorm` command: listing the notebooks, running them into a report, and opening them."""
