"""Making each link of a page lead somewhere in this report, or making it plain text."""

import posixpath
import re
from collections.abc import Container
from html import escape, unescape
from urllib.parse import quote, unquote

from docutils.nodes import make_id

FIGURE_PREFIX = "fig-"  # of a figure's anchor, or a section "Figure 1" would share it

# Patterns, because an HTML parser would take as long as all the rest of the book.
ANCHOR = re.compile(r' (?:id|name)="([^"]*)"')
TAG = (
    r"(?s)<script.*?</script>"  # matched only to be passed over
    r'|<{name}(?P<before> (?:[^>]*? )?){key}="(?P<address>[^"]*)"(?P<after>[^>]*)>'
)
LINK = re.compile(TAG.format(name="a", key="href"))
PICTURE = re.compile(TAG.format(name="img", key="src"))
LEAVES_THE_BOOK = re.compile(r"[a-zA-Z][\w+.-]*:|//")


def page_address(name: str, figure: str | None = None) -> str:
    anchor = f"#{FIGURE_PREFIX}{quote(figure)}" if figure else ""
    return f"{quote(name)}.html{anchor}"


def mend_links(body: str, page: str, files: Container[str]) -> str:
    """A page's HTML, given the names of all files that the report will have."""
    anchors = {unescape(name) for name in ANCHOR.findall(body)}

    def mend(found: re.Match[str]) -> str:
        if found["address"] is None or LEAVES_THE_BOOK.match(found["address"]):
            return found[0]
        path, mark, anchor = unescape(found["address"]).partition("#")
        if path:
            file = _find_file(unquote(path), page, files)
            address = file and quote(file) + mark + anchor
        else:
            is_a_claim = found["before"] == " "  # Sphinx gives its links a class
            name = _find_anchor(unquote(anchor), anchors, is_a_claim)
            address = name and f"#{quote(name)}"
        if not address:
            return '<a class="leads-nowhere">'
        return f'<a{found["before"]}href="{escape(address)}"{found["after"]}>'

    def mend_picture(found: re.Match[str]) -> str:
        if found["address"] is None or LEAVES_THE_BOOK.match(found["address"]):
            return found[0]
        path = unquote(unescape(found["address"]))
        file = path if path.startswith("_images/") else _find_file(path, page, files)
        if not file:
            return f"<i>[The picture {escape(path)} is not in this report.]</i>"
        return f'<img{found["before"]}src="{quote(file)}"{found["after"]}>'

    return PICTURE.sub(mend_picture, LINK.sub(mend, body))


def _find_file(path: str, page: str, files: Container[str]) -> str | None:
    """A notebook's page stands for it, and its own files lie in its folder."""
    path = posixpath.normpath(path)
    candidates = [path, f"{page}/{path}"]
    if path.endswith(".ipynb") and path != f"{page}.ipynb":
        candidates.insert(0, f"{path.removesuffix('.ipynb')}.html")
    return next((name for name in candidates if name in files), None)


def _find_anchor(name: str, anchors: set[str], is_a_claim: bool) -> str | None:
    """Jupyter spells a heading's anchor as `My-Heading`, and Sphinx as `my-heading`."""
    figure = [FIGURE_PREFIX + name]
    heading = [name, make_id(name)]
    candidates = figure + heading if is_a_claim else heading + figure
    return next((anchor for anchor in candidates if anchor in anchors), None)
