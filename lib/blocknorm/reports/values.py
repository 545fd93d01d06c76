"""From the text after `-p KEY` to the value that the user meant, which depends on the parameter's default."""

import ast
import re
from decimal import Decimal
from typing import Any

from blocknorm.reports.catalogue import Refusal

WORDS = {"true": True, "false": False, "none": None}


def literal(text: str) -> Any:
    """The Python value that a text spells, or else the text."""
    if text.lower() in WORDS:
        return WORDS[text.lower()]
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text
    return value if isinstance(value, int | float | str | list | tuple | dict | None) else text


def _like(value: Any, usual: Any) -> Any:
    """1e6 is an integer where the default is one."""
    whole = type(usual) is int and isinstance(value, float) and value.is_integer()
    return int(Decimal(repr(value))) if whole else value  # int(1e100) is not 10**100


def parse(key: str, text: str, default: str) -> Any:
    """`default` is the source code of the parameter's default."""
    usual, value = literal(default), literal(text)
    if isinstance(usual, str) and usual != default:  # a quoted text, as opposed to an expression
        return text
    if isinstance(value, str) and value != text:  # quoted by the user, to keep it text
        return value
    if re.fullmatch(r"[][()\d\s,.]+", text) and re.search(r"\d,0\d\d", text):
        raise Refusal(f"{key} must be written without thousands separators, got {text!r}")
    if isinstance(value, dict) and not all(isinstance(name, str) for name in value):
        raise Refusal(f"{key} must have quoted keys, because papermill turns any other into text; got {text!r}")
    if value is None:
        return None
    if isinstance(usual, list | tuple):
        if isinstance(value, str):
            value = [literal(word.strip()) for word in text.strip().strip("[]()").split(",") if word.strip()]
        items = value if isinstance(value, list | tuple) else [value]
        return [_like(item, usual[0] if usual else None) for item in items]
    if isinstance(usual, bool):
        if not isinstance(value, bool):
            raise Refusal(f"{key} must be true or false, got {text!r}")
    elif isinstance(usual, int | float) and type(value) not in (int, float):
        raise Refusal(f"{key} must be a number, got {text!r}")
    return _like(value, usual)
