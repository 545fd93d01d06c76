"""Putting a run into the reports folder, without losing the last good one."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import nbformat

from blocknorm.claims.claim import Claim
from blocknorm.reports import book
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.folder import ReportFolder
from blocknorm.reports.jobs import Job
from blocknorm.reports.manifest import MANIFEST
from blocknorm.reports.record import CRASHED, RECORD_FILE, Run, read_run


def get_ready(folder: ReportFolder, jobs: list[Job], for_students: bool) -> bool:
    """Refuse now, and not after the work, if the folder cannot take these runs.

    Returns whether it is a students' book, which a folder stays once it is one.
    """
    for job in jobs:
        if job.name in book.RESERVED_NAMES or job.source.stem.endswith(CRASHED):
            raise Refusal(
                f"the report uses the name {job.name!r} itself: rename {job.source}"
            )
    if not (folder.root / MANIFEST).exists():
        _require_room(folder, jobs)  # before even a lock is made there

    with folder.locked():
        folder.sweep()
        folder.deliver()
        folder.runs()  # to find a damaged record
        _require_room(folder, jobs)
        manifest = folder.manifest()
        if not (folder.root / MANIFEST).exists():  # the first command decides
            manifest.for_students = for_students
            manifest.write()
        if for_students and not manifest.for_students:
            raise Refusal(
                f"{folder.root} is for runs with their solutions: "
                "choose another --out for the students"
            )
    return manifest.for_students


def _files_of(name: str) -> list[str]:
    return [f"{name}.ipynb", f"{name}.html", f"{name}/"]


def _require_room(folder: ReportFolder, jobs: list[Job]) -> None:
    manifest = folder.manifest()
    names = [*book.OWN_FILES, *manifest.matching(book.OWN_FOLDERS)]
    for job in jobs:
        names += [f"{job.name}.ipynb", f"{job.name}.html", f"{job.name}/{RECORD_FILE}"]
        names += manifest.matching(_files_of(job.name) + _files_of(job.name + CRASHED))
    manifest.require_free(names)


def store(
    folder: ReportFolder, run: Run, notebook: nbformat.NotebookNode, files: Path
) -> Run:
    """Move a run in, with the folder of files that it wrote. Returns it as stored."""
    delivery = files.with_name("delivery")
    delivery.mkdir()
    with folder.locked():
        replaces = _files_of(run.name + CRASHED)
        if run.error and _has_a_good_run(folder, run.name):
            run = replace(run, name=run.name + CRASHED)
        else:
            replaces += _files_of(run.name)
        claims = [_with_figure_path(claim, run.name) for claim in run.claims]
        run = replace(run, claims=claims)

        run.write(files)
        files.rename(delivery / run.name)
        nbformat.write(notebook, delivery / f"{run.name}.ipynb")
        # The old page stays until the book has a new one, so that no link is dead.
        replaces.remove(f"{run.name}.html")
        folder.send(delivery, replaces)
        with suppress(Refusal):  # it waits, and the end of the command says why
            folder.deliver()
    return run


def _has_a_good_run(folder: ReportFolder, name: str) -> bool:
    """In its place, or on its way there."""
    places = [folder.root, *folder.deliveries()]
    records = [place / name / RECORD_FILE for place in places]
    return any(path.exists() and not read_run(path).error for path in records)


def _with_figure_path(claim: Claim, folder: str) -> Claim:
    if not claim.figure:
        return claim
    return replace(claim, figure=f"{folder}/{claim.figure}.png")
