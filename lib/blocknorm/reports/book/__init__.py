"""The pages of a report: a book that Sphinx builds from the stored runs."""

FRONT = "index"
VERDICTS = "_verdicts"
SEARCH = "_search"  # Sphinx's own name, `search`, could be a notebook's

OWN_FILES = [
    f"{FRONT}.html",
    f"{VERDICTS}.html",
    f"{SEARCH}.html",
    "searchindex.js",
    "claims.json",
    "mathjax/MathJax.js",
]
OWN_FOLDERS = ["_static/", "_images/", "mathjax/"]
RESERVED_NAMES = [FRONT, VERDICTS, SEARCH, *(name[:-1] for name in OWN_FOLDERS)]
