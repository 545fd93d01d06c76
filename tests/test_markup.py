import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html

from blocknorm import markup, plots

TEXTS = [
    "cost$ and price$",
    "a_b_c *d* `e`",
    "<b>x</b> &amp; [y](z)",
    r"$\nonsense{$",
    r"a\$b",
    "größe | ~~1~~",
]


@pytest.mark.parametrize("text", TEXTS)
def test_markdown_shows_the_text_as_it_is(text):
    span = BeautifulSoup(
        markdown2html(f"before {markup.plain(text)} after"), "html.parser"
    ).span
    assert (
        span.text == text and span.find() is None and "tex2jax_ignore" in span["class"]
    )


@pytest.mark.parametrize("text", TEXTS)
def test_a_label_is_drawn_as_it_is(text):
    def picture(title, **options):
        fig, ax = plots.figure(size=(3, 1))
        ax.set_title(title, **options)
        return plots.png(fig)

    assert picture(markup.label(text)) == picture(text, parse_math=False)


def test_a_spreadsheet_gets_no_formula_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": ["-x", " @y", "größe, net"], "value": [-1.5, 2, 3]})
    markup.write_csv(
        frame.set_axis(pd.Index(["+a", "b", "c"], name="row")), tmp_path / "out.csv"
    )
    assert pd.read_csv(tmp_path / "out.csv").to_dict("list") == {
        "row": ["'+a", "b", "c"],
        "'=name": ["'-x", "' @y", "größe, net"],
        "value": [-1.5, 2, 3],
    }


def test_an_unnamed_index_is_left_out(tmp_path):
    markup.write_csv(pd.DataFrame({"x": [1]}, index=[7]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8-sig").split() == ["x", "1"]
