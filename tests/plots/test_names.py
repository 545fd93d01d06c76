"""Names on an axis are drawn in a font that has their letters, or else numbered."""

import pytest

from blocknorm import plots

pytestmark = pytest.mark.filterwarnings("error")


def test_a_name_that_no_font_has_is_numbered_and_explained():
    fig, ax = plots.figure()
    key = plots.name_ticks(ax.yaxis, ["cost$ in $", "a\U0010fffd"], "feature")
    assert ax.get_yticklabels()[1].get_text() == "feature 2"
    assert "feature 2 is" in key and "feature 1" not in key
    plots.png(fig)


def test_another_font_supplies_the_letters_that_the_usual_one_lacks():
    fig, ax = plots.figure()
    # This letter is in the STIX fonts, which come with matplotlib, and not in DejaVu.
    assert plots.name_ticks(ax.xaxis, ["\U0001d49c dose"], "task") == ""
    plots.png(fig)


def test_chinese_and_japanese_are_never_boxes():
    fig, ax = plots.figure()
    plots.name_ticks(ax.yaxis, ["年龄", "けつあつ"], "feature")
    plots.png(fig)  # matplotlib warns of a missing glyph
