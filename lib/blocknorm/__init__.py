"""A companion to Negahban and Wainwright's paper on block ℓ1/ℓ∞ regularisation.

`__init__.pyi` lists the public names. Each loads its module on first use, so that a
solve never waits for pandas or matplotlib.

The examples in the docstrings assume these imports::

    import numpy as np
    import pandas as pd

    import blocknorm as bn
    from blocknorm import comparison, datasets, notebook as nb, plots, tables
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
