"""What kind of thing each column holds, and how it becomes features."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from blocknorm.core.arguments import Array, Mask
from blocknorm.core.printing import some
from blocknorm.tables.cells import MISSING, MISSING_NUMBER, are_among, refuse
from blocknorm.tables.header import ID_HEADING, key, repeated, tidy
from blocknorm.tables.sheet import require_small
from blocknorm.tables.table import TableError

TRUTH = {"true": 1.0, "false": 0.0}
FEW_LEVELS = 10  # so many are a category in any table, unless every cell differs
MOST_LEVELS = 60
ROWS_PER_LEVEL = 5  # what a category of more than a few levels needs, on average
SENTENCE = 4  # words; a level of so many, in one row alone, is a remark
DRESSED_NUMBER = re.compile(r"[($€£¥ +-]*[\d.,]+[ %$€£¥)-]*")
COUNTER_HEADING = re.compile(
    r"(?i)row(.?(names?|number|no))?|index|obs|case|no\.?|nr\.?|#|unnamed: 0"
)
SHORTEST_COUNTER = 10  # rows; fewer could count up by chance
NOT_A_NUMBER = "is not a number. Correct it, or empty it"


def read_responses(cells: pd.DataFrame, numbers: pd.DataFrame) -> pd.DataFrame:
    """Responses are numbers, or TRUE and FALSE."""
    is_word = _are_words(cells, numbers)
    is_truth = (are_among(cells, TRUTH) | ~is_word).all(axis=0)
    is_truth &= numbers.isna().all().to_numpy()
    refuse(cells, is_word & ~is_truth, f"{NOT_A_NUMBER}: a response must be numbers")
    truths = cells.map(lambda cell: TRUTH.get(str(cell).lower(), np.nan))
    return numbers.fillna(truths.astype(float))


def read_features(
    cells: pd.DataFrame, numbers: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    """Numbers as they are, and an indicator column or several for each category."""
    is_word = _are_words(cells, numbers)
    is_category = _find_categories(cells, numbers, is_word)
    categories = {
        name: [tidy(cell) for cell in cells[name]]
        for name in cells.columns[is_category]
    }
    _require_categories(categories)
    values = numbers.to_numpy()
    features: list[tuple[str, Array]] = []
    for position, name in enumerate(cells.columns):
        if name in categories:
            features.extend(_indicators(name, categories[name]).items())
            require_small(len(features) * len(cells))
        else:
            features.append((name, values[:, position]))
    if categories:
        notes.append(f"Categories become columns of 0 and 1: {some(categories, 30)}.")

    names = [name for name, _ in features]
    if twice := repeated(names):
        raise TableError(f"a category's column would repeat {some(twice)}: rename that")
    matrix = np.array([column for _, column in features]).reshape(-1, len(cells))
    return pd.DataFrame(matrix.T, cells.index, names)


def _are_words(cells: pd.DataFrame, numbers: pd.DataFrame) -> Mask:
    """Which cells are neither a number nor a sign that one is missing."""
    return np.asarray(numbers.isna().to_numpy(bool) & ~are_among(cells, MISSING_NUMBER))


def _find_categories(cells: pd.DataFrame, numbers: pd.DataFrame, is_word: Mask) -> Mask:
    """The columns with words. A word among numbers is refused, as a typo."""
    words = is_word.sum(axis=0)
    has_words: Mask = words > 0
    mixed = numbers.loc[:, has_words]
    is_numeric = np.zeros_like(has_words)
    is_numeric[has_words] = (mixed.count() >= words[has_words]) | (
        mixed.nunique() > FEW_LEVELS
    )
    refuse(
        cells, is_word & is_numeric, f"{NOT_A_NUMBER}, or name its column in `ignore`"
    )
    return has_words


def _indicators(name: str, column: list[str]) -> dict[str, Array]:
    """A column for each level, or one for two levels. A missing cell is NaN in all."""
    texts = np.array(column, dtype=object)
    is_missing = np.array([_is_missing(text) for text in texts])
    levels = sorted(set(texts[~is_missing]))
    if set(map(key, levels)) == set(TRUTH):
        return {name: np.array([TRUTH.get(key(text), np.nan) for text in texts])}

    if len(levels) == 1:  # a tick, where a blank means no
        is_missing &= texts != ""
    if len(levels) == 2:
        levels = levels[1:]
    return {
        f"{name} = {level}": np.where(is_missing, np.nan, texts == level)
        for level in levels
    }


def _require_categories(categories: dict[str, list[str]]) -> None:
    """Refuse the columns of words that are no category. No message quotes a name."""
    doubtful = []
    for name, column in categories.items():
        counts = Counter(text for text in column if not _is_missing(text))
        if all(map(DRESSED_NUMBER.fullmatch, counts)):
            raise TableError(
                f"the column {name!r} has numbers with a % or a currency sign, "
                "brackets or a trailing minus. Write them as plain numbers, or name it "
                "in `ignore`"
            )
        if ID_HEADING.fullmatch(name) or _are_names_or_notes(counts, len(column)):
            doubtful.append(name)
        elif (twice := repeated(counts)) and set(map(key, counts)) != set(TRUTH):
            raise TableError(
                f"the column {name!r} spells {some(twice)} in more than one letter "
                "case: spell them alike"
            )
    if doubtful:
        raise _names_or_ids(doubtful)


def _is_missing(text: str) -> bool:
    return text.lower() in MISSING


def _are_names_or_notes(counts: Counter[str], rows: int) -> bool:
    filled = counts.total()
    most = min(MOST_LEVELS, max(FEW_LEVELS, filled // ROWS_PER_LEVEL))
    all_differ = len(counts) == filled and rows > 3
    has_a_remark = any(
        times == 1 and len(text.split()) >= SENTENCE for text, times in counts.items()
    )
    return len(counts) > most or all_differ or has_a_remark


def _names_or_ids(names: list[str]) -> TableError:
    return TableError(
        f"these columns look like names, ids, notes or dates: {some(names, 30)}. "
        "Name them in `ignore`. Or name one as `time`, if it holds dates, or as "
        "`group`, if it marks rows that belong together. To keep one as a category, "
        "merge its rare levels, and give it a heading that does not end in id or name"
    )


def counters(X: pd.DataFrame) -> list[str]:
    """The columns that just number the rows, in any order.

    They start as counting does, or have a counter's heading. So years are no counter.
    """
    if len(X) < SHORTEST_COUNTER:
        return []
    ordered = np.sort(X.to_numpy(float), axis=0)
    steps = np.diff(ordered, axis=0)
    is_run = (ordered % 1 == 0).all(axis=0) & (steps > 0).all(axis=0)
    is_dense = (steps == 1).mean(axis=0) >= 0.8  # some rows may have been deleted
    found = []
    for position in np.flatnonzero(is_run).tolist():
        name = X.columns[position]
        start = ordered[0, position]
        counts = is_dense[position] and start in (0, 1, 2, 101, 1001, 10001)
        is_named = COUNTER_HEADING.fullmatch(str(name)) or (
            is_dense[position] and ID_HEADING.fullmatch(str(name))
        )
        if counts or is_named:
            found.append(name)
    return found


def refuse_ids(X: pd.DataFrame) -> None:
    """Whole numbers under a heading such as "patient id" measure nothing."""
    suspects = X[[name for name in X.columns if ID_HEADING.fullmatch(name)]]
    are_whole = (suspects.fillna(0) % 1 == 0).all()
    if ids := suspects.columns[are_whole & (suspects.nunique() > 2)].tolist():
        raise _names_or_ids(ids)
