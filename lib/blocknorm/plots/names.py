"""Users' names on an axis, in any script, and never as empty boxes."""

from collections.abc import Iterable
from functools import cache

from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

from blocknorm.markup import label, plain

LONGEST = 40  # characters
BOXES_FOR_EVERYTHING = "Last Resort"  # a font that claims to have every letter


def name_ticks(axis: Axis, names: Iterable[object], noun: str) -> str:
    """Put a name at each of 0, 1, 2 and so on. Returns a key for the caption, or "".

    A name that no installed font can draw gets a number, which the key explains.

    Parameters
    ----------
    axis
        Such as `ax.yaxis`.
    names
        The labels. They stay plain text, and a long one loses its middle.
    noun
        What to call a numbered one.

    Examples
    --------
    >>> fig, ax = plots.figure()
    >>> plots.name_ticks(ax.yaxis, ["dose", "mass"], "feature")
    ''
    """
    texts = [_shortened(str(name)) for name in names]
    fonts = [_fonts_for(text) for text in texts]
    keys = []
    for position, text in enumerate(texts):
        if fonts[position] is None:
            texts[position] = f"{noun} {position + 1}"
            keys.append(f"{texts[position]} is {plain(text)}")

    axis.set_ticks(range(len(texts)), [label(text) for text in texts])
    for tick, families in zip(axis.get_ticklabels(), fonts, strict=True):
        if families:
            tick.set_fontfamily(families)
    return f" In the picture, {'; '.join(keys)}." if keys else ""


def _shortened(text: str) -> str:
    half = LONGEST // 2
    return text if len(text) <= LONGEST else f"{text[:half]}…{text[-half:]}"


def _fonts_for(text: str) -> list[str] | None:
    """The usual font and one that has the letters it lacks, or None if none has."""
    usual = FontProperties().get_name()
    lacking = set(map(ord, text)) - _letters(usual)
    if not lacking:
        return [usual]
    regular = {
        font.name
        for font in fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal")
    }
    for family in sorted(regular):
        if not family.startswith(BOXES_FOR_EVERYTHING) and lacking <= _letters(family):
            return [usual, family]
    return None


@cache
def _letters(family: str) -> set[int]:
    return set(get_font(findfont(FontProperties(family=[family]))).get_charmap())
