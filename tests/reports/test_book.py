"""What the pages say, read without a browser."""

import json
import re
from importlib.metadata import version
from urllib.parse import unquote

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from tiny_notebooks import (
    CHECK,
    DRAW,
    blocknorm,
    claims,
    contents,
    dead_links,
    page,
    write,
)

from blocknorm.reports import catalogue
from blocknorm.reports.book import highlights
from blocknorm.reports.book.links import mend_links

slow = pytest.mark.slow


def judged(name, measured, more=""):
    return f"""import blocknorm as bn
bn.check({name!r}, "On {name}", source="paper", predicted=1, measured={measured},
         allowance=(1, 1), {more});"""


@slow
def test_the_notebook_gets_the_values_and_the_page_records_them(finished):
    found = page(finished / "reports/tiny.html")
    assert "(1000000, [4, 1000], True, '007', 'quick', 0)" in found.text
    changed = "n = 1000000, sizes = [4, 1000], flag = True, name = 007, profile = quick"
    assert found.select_one(".settings").text == changed
    assert changed in page(finished / "reports/index.html").article.text
    details = found.select_one(".run-details").text
    assert changed.replace(", ", "; ").replace("4;", "4,") + "; seed = 0" in details
    assert f"numpy {version('numpy')}" in details
    assert found.title.text.startswith("Tiny <i> & co")
    assert all(title.text.startswith("Tiny <i> & co") for title in found.select("h1"))
    assert len(found.select("article img")) == 2  # pyplot's too, despite MPLBACKEND


@slow
def test_a_verdict_leads_to_the_figure_and_its_files(finished):
    reports = finished / "reports"
    link = page(reports / "_verdicts.html").find("a", string="n is <b>large</b>")
    target, anchor = link["href"].split("#")
    figure = page(reports / target).find(id=anchor)
    png, pdf, csv = (reports / unquote(link["href"]) for link in figure.select("a"))
    assert figure.img["alt"] == "A line." and png.read_bytes()[1:4] == b"PNG"
    assert pdf.read_bytes().startswith(b"%PDF")
    assert pd.read_csv(csv).to_dict("list") == {"size": [4, 1000]}


@slow
def test_a_partial_report_says_what_was_not_run_and_has_no_dead_link(finished):
    reports = finished / "reports"
    front = page(reports / "index.html")
    assert [row.b.text for row in front.select(".results li")] == ["not run"] * 5
    assert "3. Efficiency (not run)" in front.select_one(".bd-sidebar-primary").text
    assert "was not run" in page(reports / "03_efficiency.html").article.text
    assert dead_links(reports) == []


@slow
def test_the_front_page_gives_each_result_the_verdict_of_its_own_claims(tmp_path):
    figure_1 = DRAW.replace("fig, name", "fig, 'figure-1'")
    on_purpose = judged("theorem-3.needs-small-noise", 1, "counter_example=True")
    notebooks = {
        "02_phase_transition": [figure_1, judged("theorem-3.success", 1), on_purpose],
        "03_efficiency": [judged("corollary-2.crossing", 1), "1 / 0"],
        "05_fixed_designs": [judged("theorem-1.a", 1), judged("theorem-1.b", 2)],
        "06_gaussian_designs": [judged("theorem-2.a", 1), judged("theorem-2.ours", 2)],
        "09_to_the_limit": [judged("limit.step", 1, "interval=(0, 2)")],
    }
    for name, cells in notebooks.items():
        write(tmp_path / f"{name}.ipynb", *cells)
    blocknorm(tmp_path, "report", *(f"{name}.ipynb" for name in notebooks))

    front = page(tmp_path / "reports/index.html").article
    assert {row.a.text: row.b.text for row in front.select(".results li")} == {
        "Theorem 1": "fails",
        "Theorem 2": "holds",
        "Theorem 3": "holds",
        "Corollary 1": "not run",
        "Corollary 2": "crashed",
    }
    assert front.img["src"] == "02_phase_transition/figure-1.png"
    assert [b.text for b in front.select(".trouble b")] == ["crashed", "fails", "fails"]
    assert [b.text for b in front.select(".card-of-run .verdict")] == ["inconclusive"]
    badges = page(tmp_path / "reports/_verdicts.html").select("table .verdict")
    styles = {badge.text: badge["style"] for badge in badges}
    assert {"counter-example", "crashed", "fails"} < set(styles)
    assert len(set(styles.values())) == len(styles)
    assert dead_links(tmp_path / "reports") == []


@slow
def test_a_conclusion_stands_under_the_title(tmp_path):
    conclusion = new_code_cell(
        "print('so', 'there')", metadata={"tags": ["conclusion"]}
    )
    write(tmp_path / "a.ipynb", conclusion)
    assert blocknorm(tmp_path, "report", "a.ipynb").returncode == 0
    text = page(tmp_path / "reports/a.html").article.text
    assert text.count("so there") == 1 and text.index("so there") < text.index(
        "a count"
    )


@slow
def test_a_students_book_has_no_trace_of_a_solution_and_stays_so(tmp_path):
    code = """from blocknorm import notebook as nb
print("zebra"); (nb.output_folder() / "answer.txt").write_text("zebra")"""
    tags = {"tags": ["solution"]}
    solutions = [
        new_code_cell(code, metadata=tags),
        new_markdown_cell("zebra", metadata=tags),
    ]
    write(tmp_path / "a.ipynb", CHECK, *solutions)
    write(tmp_path / "b.ipynb", CHECK, *solutions)
    assert blocknorm(tmp_path, "report", "a.ipynb", "--students").returncode == 0
    later = blocknorm(tmp_path, "report", "b.ipynb", "--out", "student-book")
    assert "for students" in later.stdout
    book = tmp_path / "student-book"
    assert len(claims(book)) == 2
    told = [
        path
        for path, data in contents(book).items()
        if b"zebra" in data and "_static" not in path.parts
    ]
    assert told == []

    assert blocknorm(tmp_path, "report", "a.ipynb").returncode == 0
    folded = page(tmp_path / "reports/a.html").select("details:not([open])")
    assert sum("zebra" in one.text for one in folded) == 2


@slow
@pytest.mark.parametrize("name", ["my first #1 [50%] é", "genindex"])
def test_any_notebook_gets_a_sound_page(tmp_path, name):
    pasted = new_markdown_cell("![dot](attachment:dot.gif)")
    pasted.attachments = {"dot.gif": {"image/gif": "R0lGODlhAQABAAAAACw="}}
    links = "[a](#Second-Title) [b](gone.ipynb) [c](01_estimator.ipynb) [d](mine.csv)"
    cells = [
        DRAW,
        CHECK,
        judged("lost", 1, "figure='never-drawn'"),
        new_markdown_cell(f"---\n# Second Title\n#### Deep\n{links}\n\n---"),
        pasted,
        "from blocknorm import notebook as nb",
        "(nb.output_folder() / 'mine.csv').touch()",
    ]
    write(tmp_path / f"{name}.ipynb", *cells)
    assert (
        blocknorm(tmp_path, "report", f"{name}.ipynb", "-p", "name", "a b#?").returncode
        == 0
    )
    found = page(tmp_path / "reports" / f"{name}.html")
    addresses = [found.article.find("a", string=text).get("href") for text in "abcd"]
    assert addresses[:3] == ["#second-title", None, "01_estimator.html"]
    assert unquote(addresses[3]) == f"{name}/mine.csv"
    assert found.find("img", alt="dot")["src"].startswith("data:image/gif")
    sidebar = page(tmp_path / "reports/index.html").select(".bd-sidenav a")
    assert sidebar[2].text == "Tiny <i> & co (name = a b#?)"
    assert unquote(sidebar[2]["href"]) == f"{name}.html"
    assert dead_links(tmp_path / "reports") == []


@pytest.mark.parametrize(
    "body",
    [
        '<a href="https://example.invalid/a.ipynb">far</a>',
        """<script>link = '<a href="' + address + '">'</script>""",
        "<pre>&lt;a href=&quot;gone&quot;&gt;</pre>",
    ],
)
def test_what_is_no_link_within_the_book_is_left_alone(body):
    assert mend_links(body, "page", set()) == body


@pytest.mark.parametrize(
    "highlight", highlights.RESULTS + highlights.FINDINGS, ids=lambda one: one.heading
)
def test_each_highlight_names_a_figure_of_its_notebook(highlight):
    (path,) = catalogue.find([highlight.notebook])
    code = "\n".join(cell.source for cell in catalogue.read(path).cells)
    assert re.search(rf'plots\.show\(\s*[^"]*"{highlight.figure}"', code)


@slow
def test_markdown_reads_as_in_jupyter_and_no_cell_stops_the_book(tmp_path):
    (tmp_path / "private.txt").write_text("zebra")
    texts = [
        "About 40\n% of mark0",
        "```{python}\nmark1\n```",
        "{x}`mark2`",
        "+++ mark3",
        "(mark4)=",
        "---\nmark5: yes\n---",
        f"```{{literalinclude}} {tmp_path}/private.txt\nmark6\n```",
        '<div class="alert" title="$">\n$x^2$ <code>$mark7$</code>\n</div>',
        "![a dot](mark8.png)",
    ]
    odd = new_code_cell("from IPython.display import Latex\nLatex(r'$y$ mark9')")
    raw = nbformat.v4.new_raw_cell("<mark10>", metadata={"tags": ["exercise"]})
    write(tmp_path / "a.ipynb", *map(new_markdown_cell, texts), odd, raw)
    stored = json.loads((tmp_path / "a.ipynb").read_text())
    stored["cells"][-2]["attachments"] = {}  # not allowed in a code cell
    (tmp_path / "a.ipynb").write_text(json.dumps(stored))

    assert blocknorm(tmp_path, "report", "a.ipynb").returncode == 0
    found = page(tmp_path / "reports/a.html").article
    assert set(re.findall(r"mark(\d+)", found.text)) == set(map(str, range(11)))
    assert [one.text for one in found.select(".math")] == [r"\(x^2\)", r"\(y\)"]
    assert "zebra" not in found.text and dead_links(tmp_path / "reports") == []
