"""Pieces of the short summaries that results print."""

import sys
from collections.abc import Iterable


def some(items: Iterable[object], most: int = 12) -> str:
    """The first few items, quoted, for a message."""
    listed = list(items)
    text = ", ".join(map(repr, listed[:most]))
    if len(listed) > most:
        text += f" and {len(listed) - most} more"
    return text


def summary(headline: str, *details: str) -> str:
    """A headline over indented details, with escapes for what the console lacks."""
    text = "\n  ".join([headline, *details])
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
