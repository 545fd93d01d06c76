import numpy as np
import pytest

from blocknorm import notebook as nb
from blocknorm.notebook.exercises import RIGHT, UNANSWERED

NUMBER = nb.Exercise(lambda: 200, tolerance=0.05)
WORD = nb.Exercise(lambda: "D")
FUNCTION = nb.Exercise(np.hypot, cases=[(3, 4), (5, 12)])


@pytest.mark.parametrize(
    "exercise, answer, feedback",
    [
        (NUMBER, 209, RIGHT),
        (NUMBER, np.array([200]), RIGHT),
        (NUMBER, 211, "Not yet: 211 is too high."),
        (NUMBER, 189.5, "Not yet: 189.5 is too low."),
        (NUMBER, np.nan, "Not yet: nan is not right."),
        (NUMBER, "many", "Not yet: the answer should be one number."),
        (NUMBER, [200, 200], "Not yet: the answer should be one number."),
        (NUMBER, None, UNANSWERED),
        (WORD, " d", RIGHT),
        (WORD, "C", "Not yet: it is not 'C'."),
        (FUNCTION, lambda a, b: (a * a + b * b) ** 0.5, RIGHT),
        (FUNCTION, lambda a, b: 5, "Not yet: for the arguments (5, 12), 5 is too low."),
        (FUNCTION, lambda a, b: None, UNANSWERED),
        (FUNCTION, 5, "Not yet: the answer should be a function."),
    ],
)
def test_feedback(exercise, answer, feedback, capsys):
    exercise.check(answer)
    assert capsys.readouterr().out == f"{feedback}\n"


def test_no_work_is_done_until_there_is_an_answer(capsys):
    nb.Exercise(lambda: 1 / 0).check(None)
    assert capsys.readouterr().out == f"{UNANSWERED}\n"
