"""The pages that speak of the whole report: the front page, and every verdict."""

from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup
from nbformat import NotebookNode

from blocknorm.claims.claim import Claim, html_row, html_table
from blocknorm.claims.judging import BEST_TO_WORST
from blocknorm.reports.book import FRONT, VERDICTS, cells, chapters, highlights
from blocknorm.reports.book.cells import parts
from blocknorm.reports.book.contents import Chapter, Entry
from blocknorm.reports.book.highlights import Highlight

TITLE = "When does it pay to fit regressions together?"


class Standing(NamedTuple):
    """How one of the front page's statements fared in this report."""

    highlight: Highlight
    chapter: Chapter
    label: str | None  # None if it was not tested
    entry: Entry | None  # the run that did worst


def standing_of(highlight: Highlight, chapter: Chapter) -> Standing:
    """The worst verdict of its claims. A crash may have kept some from being tested."""
    tested = [
        (claim.verdict, entry)
        for entry in chapter.speakers
        for claim in entry.run.claims
        if claim.id in highlight.claims
    ]
    crashed = [entry for entry in chapter.speakers if entry.run.error]
    worst = max(tested, key=lambda pair: BEST_TO_WORST.index(pair[0]), default=None)
    if crashed and (worst is None or worst[0] != "fails"):
        return Standing(highlight, chapter, "crashed", crashed[0])
    return Standing(highlight, chapter, *(worst or (None, None)))


def _claims_of(entry: Entry) -> list[tuple[Claim, str, str]]:
    """Each listed claim, with its link and the word on its badge."""
    found = []
    for claim in entry.run.listed_claims():
        link = entry.address(claim.figure and Path(claim.figure).stem)
        is_crash = entry.run.error and claim == entry.run.crash()
        found.append((claim, link, "crashed" if is_crash else claim.label))
    return found


def front_page(book: list[Chapter]) -> NotebookNode:
    by_name = {chapter.notebook: chapter for chapter in book}
    entries = [entry for chapter in book for entry in chapter.entries]
    troubles = [
        (entry, claim, link, label)
        for entry in entries
        for claim, link, label in _claims_of(entry)
        if claim.verdict == "fails"
    ]
    results, findings = (
        [standing_of(one, by_name[one.notebook]) for one in listed]
        for listed in (highlights.RESULTS, highlights.FINDINGS)
    )
    findings = [finding for finding in findings if finding.label]
    notebook, figure = highlights.FIGURE_1
    drawn = [one for one in by_name[notebook].speakers if figure in one.figures]

    body = [cells.heading(TITLE)]
    if troubles:
        body.append(cells.html(parts.troubles(troubles)))
    if not drawn:  # then the reader has come for something else
        body.append(cells.html(parts.what_was_run(book)))
    body.append(cells.html(parts.the_paper(drawn[:1], figure, results)))
    if findings:
        body.append(cells.markdown("## What we found beyond the paper"))
        body.append(cells.html(parts.findings(findings)))
    body.append(cells.markdown("## The notebooks"))
    body.append(cells.html(parts.notebooks(book)))
    return cells.page([*body, *_contents(book)], is_wide=True)


def _contents(book: list[Chapter]) -> list[NotebookNode]:
    contents = [cells.sidebar([(FRONT, "Overview"), (VERDICTS, "All verdicts")])]
    for part in dict.fromkeys(chapter.part for chapter in book):
        labels = [
            (chapter.notebook, chapters.label_of(chapter))
            for chapter in book
            if chapter.part == part
        ]
        contents.append(cells.sidebar(labels, caption=part))
    return contents


def verdicts_page(book: list[Chapter]) -> NotebookNode:
    body = [cells.heading("All verdicts"), cells.html(parts.key())]
    for chapter in book:
        if chapter.entries:
            body.append(cells.heading(chapter.title, level=2))
        for entry in chapter.entries:
            rows = [html_row(*listed) for listed in _claims_of(entry)]
            table = Markup(html_table(rows)) if rows else ""
            body.append(cells.html(parts.verdicts(entry, table)))
    return cells.page(body)
