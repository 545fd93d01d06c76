"""The few things that Sphinx does differently for this book."""

from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder

from blocknorm.reports.book import SEARCH, dialect


class Builder(StandaloneHTMLBuilder):
    """Writes the search page under our name for it."""

    def handle_page(
        self,
        pagename: str,
        addctx: dict[str, Any],
        templatename: str = "page.html",
        **options: Any,
    ) -> None:
        if templatename == "search.html":
            options["outfilename"] = Path(self.outdir, f"{SEARCH}.html")
        super().handle_page(pagename, addctx, templatename, **options)


def _link_to_search_page(
    _app: Sphinx, _page: str, _template: str, context: dict[str, Any], _tree: object
) -> None:
    usual = context["pathto"]

    def pathto(name: str, *arguments: Any, **options: Any) -> Any:
        return usual(SEARCH if name == "search" else name, *arguments, **options)

    context["pathto"] = pathto


def _escape_printed_title(
    _app: Sphinx, _page: str, _template: str, context: dict[str, Any], _tree: object
) -> None:
    """The theme puts this text into the page as it is."""
    context["pagetitle"] = escape(context.get("pagetitle", ""))


def _keep_one_title(_app: Sphinx, tree: nodes.document) -> None:
    """A notebook's later `#` headings become its sections, not entries of the book."""
    sections = [node for node in tree.children if isinstance(node, nodes.section)]
    for section in sections[1:]:
        tree.remove(section)
        sections[0].append(section)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-read", dialect.mark_formulas_in_html)
    app.set_html_assets_policy("always")  # Sphinx does not know of those formulas
    app.add_builder(Builder, override=True)
    app.connect("html-page-context", _link_to_search_page)
    app.connect("html-page-context", _escape_printed_title, priority=900)  # last
    app.connect("doctree-read", _keep_one_title, priority=100)  # before the contents
    return {"parallel_read_safe": True}
