"""From what a user typed for a parameter to the value that they meant.

Both `blocknorm report -p` and `nb.read_parameters` read values here.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real

# int, float, bool or str; a tuple of choices; a list of one kind; or None for any.
type Kind = type | tuple[object, ...] | list[Kind] | None

WORDS = {"true": True, "false": False, "none": None}
ONLY_DIGITS = re.compile(r"[][()\d\s,.]+")
# As in 10,000 or 0,05. No item of a list would start with a zero.
SPLIT_NUMBER = re.compile(r"\d,0\d|\d 0\d\d")
# Brackets and commas, and the words in which NumPy prints arrays and scalars.
BETWEEN_NUMBERS = re.compile(r"[][(),]|(np\.)?array|np\.(float|int)\d+")


def literal(text: str) -> object:
    """The Python value that a text spells, or else the text."""
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    try:
        value = ast.literal_eval(text)
    except ValueError, SyntaxError, TypeError:
        return text
    if isinstance(value, int | float | str | list | tuple | dict | None):
        return value
    return text


def kind_of(value: object) -> Kind:
    """The kind of a parameter that has this default."""
    if isinstance(value, list | tuple):
        kinds = {type(item) for item in value}
        is_uniform = len(kinds) == 1 or kinds == {int, float}
        return [kind_of(value[0]) if is_uniform else None]
    return type(value) if isinstance(value, bool | int | float | str) else None


def read_value(name: str, value: object, kind: Kind) -> object:
    """A value of this kind, from text or from what papermill has made of text."""
    if value is None:
        return None
    if kind is str:
        return str(value)
    if isinstance(kind, tuple):
        return _read_choice(name, value, kind)
    if isinstance(value, str) and value.lower() == "none":
        return None
    if isinstance(value, str) and kind != [str]:
        _refuse_split_number(name, value)
    if isinstance(kind, list):
        return [read_value(name, item, kind[0]) for item in _items(value, kind[0])]
    if kind is bool:
        return _read_truth_value(name, value)
    if kind is None:
        return literal(value) if isinstance(value, str) else value
    return _read_number(name, value, kind)


def _refuse_split_number(name: str, text: str) -> None:
    if ONLY_DIGITS.fullmatch(text) and SPLIT_NUMBER.search(text):
        raise ValueError(
            f"{name} must be written without thousands separators or decimal commas, "
            f"got {text!r}"
        )


def _read_choice(name: str, value: object, choices: tuple[object, ...]) -> object:
    by_spelling = {str(choice).lower(): choice for choice in choices}
    if str(value).lower() not in by_spelling:
        listed = ", ".join(by_spelling)
        raise ValueError(f"{name} must be one of {listed}, got {value!r}")
    return by_spelling[str(value).lower()]


def _read_truth_value(name: str, value: object) -> bool:
    if str(value).lower() not in ("true", "false"):
        raise ValueError(f"{name} must be true or false, got {value!r}")
    return str(value).lower() == "true"


def _read_number(name: str, value: object, kind: type) -> object:
    try:
        if isinstance(value, str):
            value = int(value) if value.lstrip("+-").isdecimal() else float(value)
        if isinstance(value, bool) or not isinstance(value, Real):
            raise ValueError
    except ValueError:
        raise ValueError(f"{name} must be a number, got {value!r}") from None
    if kind is int and isinstance(value, float) and value.is_integer():
        return int(Decimal(str(value)))  # because int(1e100) is not 10**100
    return value


def _items(value: object, kind: Kind) -> list[object]:
    """The items of a list, which may be one item, or text that spells several."""
    if isinstance(value, str):
        return _split(value.strip(), kind)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return [item for item in value if not isinstance(item, str) or item]
    return [value]


def _split(text: str, kind: Kind) -> list[object]:
    if kind in (int, float):
        return list(BETWEEN_NUMBERS.sub(" ", text).split())
    if text.startswith(("[", "(", "'", '"')):
        spelt = literal(text)
        if isinstance(spelt, list | tuple):
            return _items(spelt, kind)
        if isinstance(spelt, str) and spelt != text:  # one item, in quotes
            return [spelt]
    if text[:1] + text[-1:] in ("[]", "()"):
        text = text[1:-1]
    return [word.strip() for word in text.split(",") if word.strip()]
