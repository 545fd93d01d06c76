"""The plumbing of a notebook: its parameters, prose, tables, sliders and exercises.

`__init__.pyi` lists the names. They load on first use, so that the command line can
read a parameter's value without waiting for matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
