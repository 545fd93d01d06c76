"""Arranging a folder's runs as a book: a chapter for each notebook."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from blocknorm.channels import FRAMES_FOLDER
from blocknorm.claims.claim import COLOURS
from blocknorm.reports import catalogue
from blocknorm.reports.book.highlights import LAST_OF_THE_PAPER, MAIN_FIGURES
from blocknorm.reports.book.links import page_address
from blocknorm.reports.record import CRASHED, RECORD_FILE, Run

THE_PAPER = "The paper"
BEYOND = "Beyond the paper"
YOURS = "Your notebooks"


@dataclass(frozen=True)
class Entry:
    """A stored run, as the pages speak of it."""

    run: Run
    files: list[str]  # the names within its folder
    later_crash: Run | None

    @cached_property
    def figures(self) -> list[str]:
        """Those that `plots.show` saved."""
        stems = [name[:-4] for name in self.files if name.endswith(".png")]
        return [stem for stem in stems if f"{stem}.pdf" in self.files]

    @property
    def other_files(self) -> list[str]:
        """Those that the notebook wrote by itself, such as its coefficients."""
        return [
            name
            for name in self.files
            if name != RECORD_FILE and not name.startswith(f"{FRAMES_FOLDER}/")
            if name.rpartition(".")[0] not in self.figures
        ]

    @property
    def main_figure(self) -> str | None:
        """A bundled notebook's chosen one, or else that of the first claim."""
        chosen = [MAIN_FIGURES.get(self.run.notebook)]
        of_claims = [Path(claim.figure or "").stem for claim in self.run.claims]
        candidates = [*chosen, *of_claims, *self.figures]
        return next((name for name in candidates if name in self.figures), None)

    def address(self, figure: str | None = None) -> str:
        """Of its page, and of a figure there if it got as far as drawing that."""
        return page_address(self.run.name, figure if figure in self.figures else None)

    @property
    def counts(self) -> dict[str, int | None]:
        """The badges that sum it up, and how many claims each stands for."""
        found = Counter(claim.label for claim in self.run.claims)
        counts: dict[str, int | None] = {
            label: found[label] for label in COLOURS if found[label]
        }
        if self.run.error or self.later_crash:
            counts["crashed"] = None
        return counts

    @property
    def settings(self) -> str:
        """The parameters that were changed, as one line."""
        return ", ".join(f"{key} = {text}" for key, text in self.run.changed.items())


@dataclass
class Chapter:
    notebook: str
    title: str
    part: str
    entries: list[Entry] = field(default_factory=list)

    @property
    def main(self) -> Entry | None:
        """The run that has the notebook's own page."""
        return next(
            (one for one in self.entries if one.run.name == self.notebook), None
        )

    @property
    def grid(self) -> list[Entry]:
        main = self.main
        return [
            one
            for one in self.entries
            if one is not main and not one.run.is_beside_a_good_run
        ]

    @property
    def speakers(self) -> list[Entry]:
        """The runs that stand for it on the front page."""
        return [self.main] if self.main else self.grid


def arrange(runs: list[Run], files: list[str]) -> list[Chapter]:
    """The user's own notebooks, and then every bundled one, run or not."""
    chapters = {}
    for path in catalogue.find([]):
        title = catalogue.title(catalogue.read(path), path.stem)
        part = THE_PAPER if path.stem <= LAST_OF_THE_PAPER else BEYOND
        chapters[path.stem] = Chapter(path.stem, title, part)

    in_folder: dict[str, list[str]] = {}
    for name in files:
        folder, _, rest = name.partition("/")
        in_folder.setdefault(folder, []).append(rest)
    by_name = {run.name: run for run in runs}
    for run in sorted(runs, key=_in_natural_order):
        own = [name for name in in_folder.get(run.name, []) if name]
        entry = Entry(run, own, by_name.get(run.name + CRASHED))
        chapter = chapters.setdefault(run.notebook, Chapter(run.notebook, "", YOURS))
        if not chapter.entries:
            chapter.title = run.title
        chapter.entries.append(entry)
    return sorted(chapters.values(), key=lambda chapter: chapter.part != YOURS)


def _in_natural_order(run: Run) -> list[tuple[str, float]]:
    """So that seed=2 comes before seed=10."""
    pieces = re.findall(r"(\D*)(\d+(?:\.\d+)?(?:e[+-]\d+)?)?", run.name)
    return [(text, float(number or -1)) for text, number in pieces]
