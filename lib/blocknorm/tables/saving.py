"""A name for an output file that spares the user's earlier files."""

from pathlib import Path


def unused_path(path: Path) -> Path:
    """A path that is not taken: this one, or else name-2, name-3 and so on.

    Parameters
    ----------
    path
        The name that is wanted.

    Examples
    --------
    >>> from pathlib import Path
    >>> Path("out.csv").touch()
    >>> print(tables.unused_path(Path("out.csv")))
    out-2.csv
    """
    option = path
    number = 1
    while option.exists() or option.is_symlink():
        number += 1
        option = path.with_stem(f"{path.stem}-{number}")
    return option
