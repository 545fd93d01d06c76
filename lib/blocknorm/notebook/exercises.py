"""Telling a student whether an answer is right, without giving it away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

RIGHT = "Right."
UNANSWERED = "No answer yet. Put yours in place of None, and run this cell again."


@dataclass(frozen=True)
class Exercise:
    """The check of one exercise.

    Parameters
    ----------
    oracle
        Works out the right answer, when there is an answer to check. It should
        measure it, and not state it, since students can read it.
    cases
        If the answer is a function: the tuples of arguments on which it must agree
        with the oracle.
    tolerance
        How far a number may be off. Above 1, this is a share of the right number.

    Examples
    --------
    >>> nb.Exercise(lambda: sum(range(101))).check(5000)
    Not yet: 5000 is too low.
    >>> nb.Exercise(np.hypot, cases=[(3, 4)]).check(lambda a, b: (a*a + b*b) ** 0.5)
    Right.
    """

    oracle: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]] = ()
    tolerance: float = 1e-3

    def check(self, answer: Any) -> None:
        """Print whether the answer is right.

        Parameters
        ----------
        answer
            A number, a list of numbers, a word, or a function. None is no answer.

        Examples
        --------
        >>> nb.Exercise(lambda: "l2").check("l2")
        Right.
        """
        print(self._feedback(answer))

    def _feedback(self, answer: Any) -> str:
        if answer is None:
            return UNANSWERED
        if not self.cases:
            fault = self._fault(answer, self.oracle())
            return f"Not yet: {fault}." if fault else RIGHT
        if not callable(answer):
            return "Not yet: the answer should be a function."
        for case in self.cases:
            given = answer(*case)
            if given is None:
                return UNANSWERED
            if fault := self._fault(given, self.oracle(*case)):
                arguments = ", ".join(_brief(argument) for argument in case)
                return f"Not yet: for the arguments ({arguments}), {fault}."
        return RIGHT

    def _fault(self, given: Any, right: Any) -> str | None:
        """What is wrong with one value, or None."""
        if isinstance(right, str):
            is_right = str(given).strip().lower() == right.lower()
            return None if is_right else f"it is not {given!r}"

        right = np.asarray(right, dtype=float)
        wanted = "one number" if right.ndim == 0 else f"{right.size} numbers"
        try:
            numbers = np.asarray(given, dtype=float).reshape(right.shape)
        except TypeError, ValueError:
            return f"the answer should be {wanted}"
        is_near = abs(numbers - right) <= self.tolerance * np.maximum(1, abs(right))
        if is_near.all():
            return None
        if right.ndim or np.isnan(numbers):
            return f"{_brief(given)} is not right"
        return f"{_brief(given)} is too {'high' if numbers > right else 'low'}"


def _brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value.round(4).tolist() if isinstance(value, np.ndarray) else value)
