"""In a real browser: a report with the network off, and a notebook in JupyterLab."""

import json
import os
import shutil
import subprocess
import sys
import time
from urllib.parse import urljoin

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from tiny_notebooks import dead_links

from blocknorm.reports import catalogue

CHROMIUM = shutil.which("chromium")
COMMAND = [sys.executable, "-m", "blocknorm.reports"]
PATIENCE = 180_000  # milliseconds; only a test that fails waits this long
TEXT = r"cost$ and price$ <b>_x_</b> \(y\) {eq}`z` -- it's"

WAIT_FOR_A_FILE = """import os, time
import blocknorm as bn
def wait(rng):
    while not os.path.exists("go"):
        time.sleep(0.05)
    return 0
print("before")
bn.repeat(wait, 1);"""
FAIL_THEN_HOLD = """import blocknorm as bn
runs = globals().get("runs", 0) + 1
bn.check("runs", f"This is run {runs}", source="ours", predicted=2, measured=runs,
         allowance=(2, 2));"""
OPEN_ALL = "document.querySelectorAll('article details').forEach(d => d.open = true)"
MANY_SLIDERS = f"""from blocknorm import notebook as nb, plots
def draw(a, b, c, d):
    if b == 2:
        raise ValueError({TEXT!r})
    return plots.figure(size=(2, 2))[0]
nb.explore(draw, a=[0, 1, 2], b=[0, 1, 2], c=[0, 1, 2], d=[0, 1, 2])"""
FIGURE_1 = """from blocknorm import plots
plots.show(plots.figure(size=(11, 4.2))[0], "figure-1", {"n": [1]})"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("ports"),
    pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH"),
]


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(
            viewport={"width": 1300, "height": 1000}
        )
        page.set_default_timeout(PATIENCE)
        expect.set_options(timeout=PATIENCE)
        yield page


def write_notebook(path, *code):
    cells = [nbformat.v4.new_code_cell(source) for source in code]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)


def write_text_notebook(path):
    """Every way in which a notebook shows a user's text, under one real formula."""
    code = f"""import blocknorm as bn
from blocknorm import markup, notebook as nb
nb.say("$x^2$ " + markup.plain({TEXT!r}))
nb.table({{"name": [{TEXT!r}]}})
bn.check("text", {TEXT!r}, source="ours", predicted=0, measured=0, allowance=(0, 0));"""
    write_notebook(path, 'words = ""', code)
    notebook = nbformat.read(path, 4)
    notebook.cells[0].metadata.tags = ["parameters"]
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A report that has been moved, as by mail.

    Its page `prose` has the Markdown of every notebook.
    """
    folder = tmp_path_factory.mktemp("report")
    write_text_notebook(folder / "text.ipynb")
    prose = [
        cell
        for path in catalogue.find([])
        for cell in catalogue.read(path).cells
        if cell.cell_type == "markdown"
    ]
    cells = [nbformat.v4.new_markdown_cell(cell.source) for cell in prose]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "prose.ipynb")
    write_notebook(folder / "many.ipynb", MANY_SLIDERS)
    write_notebook(folder / "02_phase_transition.ipynb", FIGURE_1)
    command = [*COMMAND, "report", "--profile", "quick"]
    own = [path.name for path in folder.glob("*.ipynb")]
    subprocess.run([*command, "1", *own, "-p", "words", TEXT], cwd=folder, check=True)
    return (folder / "reports").rename(folder / "sent away")


@pytest.fixture
def offline(page):
    missing = []
    page.context.set_offline(True)
    page.on("requestfailed", lambda request: missing.append(request.url))
    page.on("pageerror", lambda error: missing.append(error.message))
    yield page
    # MathJax measures with a font at that address.
    assert set(missing) <= {"about:blank"}


def wait_for_formulas(page):
    page.wait_for_load_state()
    page.evaluate("window.MathJax && new Promise(done => MathJax.Hub.Queue(done))")


def visit(page, file):
    page.goto(file.as_uri())
    wait_for_formulas(page)


def test_a_verdict_leads_to_its_figure_offline(offline, report):
    visit(offline, report / "index.html")
    offline.get_by_role("link", name="all verdicts", exact=True).click()
    offline.get_by_role("link", name="the dual rule keeps both signs").click()
    wait_for_formulas(offline)
    expect(offline.locator("#fig-ties img")).to_be_in_viewport()
    assert offline.evaluate(
        "[...document.querySelectorAll('article img')].every(one => one.naturalWidth)"
    )
    solution = offline.locator(".tag_solution").first
    expect(solution.get_by_text("Right.")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.get_by_text("Right.")).to_be_visible()


def test_no_link_is_dead(report):
    assert dead_links(report) == []


def test_the_first_screen_has_the_claim_the_figure_and_every_result(offline, report):
    offline.set_viewport_size({"width": 1366, "height": 650})
    visit(offline, report / "index.html")
    parts = offline.locator(".claim-of-the-paper, .front-figure img, .results li")
    assert parts.count() == 7
    for part in parts.all():
        expect(part).to_be_in_viewport(ratio=1)


def test_sliders_work_with_no_kernel(offline, report):
    visit(offline, report / "01_estimator.html")
    box = offline.locator(".sliders")
    penalty, lam = box.get_by_role("slider").all()
    seen = {}
    for slider, key in [(lam, "Home"), (lam, "End"), (penalty, "End"), (lam, "Home")]:
        slider.press(key)
        box.locator("img").evaluate("image => image.decode()")
        values = tuple(box.locator("output").all_inner_texts())
        seen[values] = box.locator("img").get_attribute("src")
        assert box.get_by_role("link").get_attribute("href") == seen[values]
    assert list(seen) == [
        ("linf", "0.01"),
        ("linf", "2"),
        ("dirty", "2"),
        ("dirty", "0.01"),
    ]
    assert len(set(seen.values())) == 4


def test_a_slider_with_no_frame_moves_the_others_and_shows_an_error(offline, report):
    visit(offline, report / "many.html")
    box = offline.locator(".sliders")
    first, second, *_ = box.get_by_role("slider").all()
    first.press("Home")
    second.press("End")
    assert box.locator("output").all_inner_texts() == ["1", "2", "1", "1"]
    expect(box).to_contain_text(f"No figure for these values: {TEXT}")
    expect(box.locator("img")).to_be_hidden()


def test_search_and_the_dark_theme_work_from_a_file(offline, report):
    offline.emulate_media(color_scheme="dark")
    visit(offline, report / "index.html")
    expect(offline.locator("html")).to_have_attribute("data-theme", "dark")
    offline.keyboard.press("Control+k")
    offline.keyboard.type("subgradient")
    offline.keyboard.press("Enter")
    expect(offline.locator("#search-results")).to_contain_text("1. The estimator")


@pytest.mark.parametrize("name", ["index", "_verdicts", "01_estimator", "prose"])
def test_nothing_is_cut_off_on_a_phone(offline, report, name):
    offline.set_viewport_size({"width": 390, "height": 800})
    visit(offline, report / f"{name}.html")
    offline.evaluate(OPEN_ALL)
    too_wide = """() => {
        return [...document.querySelectorAll("html, .cell_input pre, table.claims")]
            .filter(one => one.scrollWidth > one.clientWidth + 1).length;
    }"""
    assert offline.evaluate(too_wide) == 0


def test_a_page_prints_without_controls_or_solutions(offline, report):
    visit(offline, report / "01_estimator.html")
    offline.emulate_media(media="print")
    controls = ".bd-sidebar-primary, .downloads, .tag_solution pre, input, summary"
    assert offline.locator(controls).filter(visible=True).count() == 0
    expect(offline.locator("#fig-ties img")).to_be_visible()
    expect(offline.locator(".sliders output").first).to_be_visible()


def test_every_formula_is_typeset_offline(offline, report):
    visit(offline, report / "prose.html")
    offline.evaluate(OPEN_ALL)
    assert (
        offline.locator(".MathJax .math").count()
        == offline.locator("script[type^='math/tex']").count()
        > 100
    )
    errors = ".MathJax_Error, .MathJax :is(.merror, .noError, .mtext[style*='red'])"
    assert offline.locator(errors).all_inner_texts() == []
    assert [
        line for line in offline.inner_text("article").splitlines() if "$" in line
    ] == []


def test_a_users_text_stays_text_in_a_report(offline, report):
    visit(offline, report / "text.html")
    assert offline.locator(".cell_output").inner_text().count(TEXT) == 3
    assert offline.locator(".MathJax").count() == 1
    for place in (".run-summary", ".run-details", ".bd-sidenav a.current"):
        assert TEXT in offline.locator(place).text_content()
    for name, count in [("index", 1), ("_verdicts", 2)]:
        visit(offline, report / f"{name}.html")
        assert offline.locator("article").inner_text().count(TEXT) == count


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def lab(home):
    """`blocknorm lab` on a free port, with settings of its own.

    Gives the address of a notebook.
    """
    folders = (
        "JUPYTER_CONFIG_DIR",
        "JUPYTER_DATA_DIR",
        "JUPYTER_RUNTIME_DIR",
        "IPYTHONDIR",
    )
    options = [
        "--no-browser",
        "--allow-root",
        "--port=0",
        "--LabApp.news_url=None",
        "--expose-app-in-browser",
    ]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    # With these, JupyterLab asks nothing of the internet.
    options += ["--LabApp.extension_manager=readonly"]
    environment = os.environ | {name: str(home / name) for name in folders}
    del environment["TQDM_DISABLE"]
    with subprocess.Popen(
        [*COMMAND, "lab", "--dir", "work", *options], cwd=home, env=environment
    ) as process:
        try:
            # Written just after the .json.
            while not list(home.glob("*/jpserver-*-open.html")):
                assert process.poll() is None
                time.sleep(0.2)
            server = json.loads(next(home.glob("*/jpserver-*.json")).read_text())
            write_text_notebook(home / "work" / "text.ipynb")
            yield lambda name: urljoin(
                server["url"],
                f"lab/workspaces/{name}/tree/{name}.ipynb?token={server['token']}",
            )
        finally:
            process.terminate()


def run_all(page, address):
    page.goto(address)
    page.wait_for_function(
        "window.jupyterapp?.shell.currentWidget"
        "?.sessionContext?.session?.kernel?.status === 'idle'"
    )
    run_again(page)


def run_again(page):
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()


def test_moving_a_slider_in_jupyterlab_changes_the_figure(page, lab):
    run_all(page, lab("01_estimator"))
    expect(page.locator(".jp-InputPlaceholder").first).to_contain_text("# Import the")
    page.get_by_role("tab", name="Table of Contents").click()
    page.locator(".jp-TableOfContents").get_by_text("Explore", exact=True).click()
    figure = page.locator("img.widget-image")
    figure.scroll_into_view_if_needed()
    pixels = """async image => {
        const response = await fetch(image.src);
        return [...new Uint8Array(await response.arrayBuffer())].join();
    }"""
    address, before = figure.get_attribute("src"), figure.evaluate(pixels)
    page.get_by_role("slider").first.press("ArrowLeft")
    expect(figure).not_to_have_attribute("src", address)
    assert figure.evaluate(pixels) != before


def test_a_verdict_is_legible_in_the_dark_theme(page, lab, home):
    write_notebook(home / "work/dark.ipynb", FAIL_THEN_HOLD)
    run_all(page, lab("dark"))
    change_theme = (
        "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
    )
    page.evaluate(change_theme, "JupyterLab Dark")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false")
    badge = page.locator(".jp-OutputArea b", has_text="fails")
    expect(badge).to_have_css("color", "rgb(255, 255, 255)")
    expect(badge).to_have_css("background-color", "rgb(179, 60, 0)")
    page.evaluate(change_theme, "JupyterLab Light")


def test_a_users_text_stays_text_in_jupyterlab(page, lab):
    run_all(page, lab("text"))
    outputs = page.locator(".jp-OutputArea").last
    expect(outputs).to_contain_text("holds")
    expect(outputs.locator("mjx-container").first).to_be_visible()
    assert (
        outputs.inner_text().count(TEXT) == 3
        and outputs.locator("mjx-container").count() == 1
    )


def test_a_bar_shows_in_jupyterlab_and_leaves_nothing_behind(page, lab, home):
    write_notebook(home / "work/bar.ipynb", WAIT_FOR_A_FILE, 'print("before")')
    run_all(page, lab("bar"))
    with_bar = page.locator(".jp-OutputArea").nth(0)
    without = page.locator(".jp-OutputArea").nth(1)
    expect(with_bar).to_contain_text("repeat:   0%")
    (home / "work/go").touch()
    expect(without).to_contain_text("before")
    assert with_bar.inner_text().strip() == "before"
    assert with_bar.bounding_box()["height"] == without.bounding_box()["height"]


def test_running_a_cell_again_in_jupyterlab_replaces_its_verdict(page, lab, home):
    write_notebook(home / "work/again.ipynb", FAIL_THEN_HOLD, "bn.verdicts()")
    run_all(page, lab("again"))
    verdicts = page.locator(".jp-OutputArea").nth(1)
    expect(verdicts).to_contain_text("fails")
    run_again(page)
    expect(verdicts).to_contain_text("This is run 2")
    assert "holds" in verdicts.inner_text() and "fails" not in verdicts.inner_text()
