"""Equality, hashing and printing for frozen dataclasses that hold arrays and dicts."""

from dataclasses import Field, field, fields
from typing import Any, ClassVar

import numpy as np


def quiet(default: Any) -> Any:
    """A field that is printed only when it is not at its default."""
    return field(default=default, metadata={"quiet": True})


class ByValue:
    """The methods that `dataclass` would write fail on arrays. These do not."""

    __dataclass_fields__: ClassVar[dict[str, Field[Any]]]

    def __init_subclass__(cls) -> None:
        """`dataclass` replaces inherited methods, but keeps a class's own."""
        for name in ("__eq__", "__hash__", "__repr__"):
            setattr(cls, name, getattr(cls, name))

    def _arguments(self) -> dict[str, Any]:
        names = [one.name for one in fields(self) if one.compare]
        return {name: getattr(self, name) for name in names}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ByValue) or type(other) is not type(self):
            return NotImplemented
        theirs = other._arguments()
        ours = self._arguments()
        return all(np.array_equal(ours[name], theirs[name]) for name in ours)

    def __hash__(self) -> int:
        values = self._arguments().values()
        return hash(tuple(value for value in values if isinstance(value, int | float)))

    def __repr__(self) -> str:
        arguments = self._arguments()
        for one in fields(self):
            if one.metadata.get("quiet") and arguments[one.name] == one.default:
                del arguments[one.name]
        listed = ", ".join(
            f"{name}={_brief(value)}" for name, value in arguments.items()
        )
        return f"{type(self).__name__}({listed})"


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"<array of shape {value.shape}>"
    if isinstance(value, int) and value > 10**15:
        return f"{value:g}"
    return getattr(value, "__name__", None) or repr(value)
