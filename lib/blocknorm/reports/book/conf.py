"""Sphinx's settings. The pages open from a file, and load nothing from the network."""

project = "blocknorm"
extensions = ["myst_nb", "sphinx_copybutton", "blocknorm.reports.book.extension"]

nb_execution_mode = "off"
nb_ipywidgets_js: dict[str, object] = {}
nb_merge_streams = True
nb_render_markdown_format = "myst"  # so that `nb.say` can hold formulas
myst_enable_extensions = ["amsmath", "dollarmath", "strikethrough"]
# With these, a line that starts with % would vanish, and so would {this}`text`.
myst_disable_syntax = [
    "myst_line_comment",
    "myst_block_break",
    "myst_target",
    "myst_role",
    "front_matter",
]
myst_dmath_double_inline = True
myst_all_links_external = True  # `links.py` sees to them
smartquotes = False  # it would change the quotes and dashes in users' text

myst_update_mathjax = False
mathjax_path = "../mathjax/MathJax.js?config=TeX-AMS-MML_HTMLorMML-full"
mathjax2_config = {
    # Only what Markdown marked as a formula, and so never a user's text.
    "tex2jax": {"ignoreClass": ".*", "processClass": "math"},
    "HTML-CSS": {
        "availableFonts": [],
        "preferredFont": None,
        "imageFont": None,
        "webFont": "STIX-Web",
        "linebreaks": {"automatic": True},  # for a phone
    },
    "showMathMenu": False,
    "messageStyle": "none",
}

html_theme = "sphinx_book_theme"
html_title = project
html_theme_options = {
    "max_navbar_depth": 2,
    "navbar_persistent": [],  # no bar on top: the sidebar has the search
    "use_download_button": False,  # each page links to its run's own files
    "use_fullscreen_button": False,
    "footer_content_items": [],
    "search_bar_text": "Search the book",
}
html_static_path = ["static"]
html_css_files = ["book.css"]
_PRINT_IN_THE_LIGHT_THEME = """
addEventListener("beforeprint", () => {
  const page = document.documentElement.dataset;
  const theme = page.theme;
  page.theme = "light";
  addEventListener("afterprint", () => (page.theme = theme), { once: true });
});
"""
html_js_files = [
    ("sliders.js", {"defer": "defer"}),
    (None, {"body": _PRINT_IN_THE_LIGHT_THEME}),
]
html_copy_source = False
html_use_index = False
html_show_search_summary = False  # a page from a file may not fetch another
