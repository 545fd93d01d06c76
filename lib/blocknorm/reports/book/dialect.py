"""Reading a notebook's Markdown as Jupyter does, where Sphinx's MyST would differ."""

import re
from urllib.parse import quote

from docutils import nodes
from nbformat import NotebookNode

DIRECTIVE = re.compile(r"^([ >\t]*(?:`{3,}|~{3,}))[ \t]*\{([\w-]*).*", re.MULTILINE)
FORMULA = re.compile(
    r"<(pre|code|script|style)\b.*?</\1>|<\w[^>]*>"  # matched only to be passed over
    r"|\$\$(?P<display>.+?)\$\$|(?<!\\)\$(?P<inline>[^$]+)\$",
    re.DOTALL,
)


def without_directives(text: str) -> str:
    """A block that is fenced as ```{python} is code to show, and no order to Sphinx."""
    return DIRECTIVE.sub(r"\1\2", text)


def text_of(cell: NotebookNode) -> str:
    """A Markdown cell's text, with the pictures that were pasted into it."""
    text = without_directives(cell.source)
    for name, bundle in cell.get("attachments", {}).items():
        for kind, data in bundle.items():
            address = f"data:{kind};base64,{''.join(data.split())}"
            for spelling in (name, quote(name)):
                text = text.replace(f"attachment:{spelling}", address)
    return text


def mark_formulas_in_html(_app: object, tree: nodes.document) -> None:
    """MyST passes over a block of HTML in Markdown, such as a coloured box."""
    for raw in list(tree.findall(nodes.raw)):
        is_from_markdown = "text_html" not in raw["classes"]
        if is_from_markdown and "$" in raw.astext():
            raw[:] = [nodes.Text(FORMULA.sub(_marked, raw.astext()))]


def _marked(found: re.Match[str]) -> str:
    if found["display"]:
        return rf'<div class="math notranslate">\[{found["display"]}\]</div>'
    if found["inline"]:
        return rf'<span class="math notranslate">\({found["inline"]}\)</span>'
    return found[0]
