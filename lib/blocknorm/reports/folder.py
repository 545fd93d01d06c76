"""The reports folder, which several commands may share and any may die in.

Files are made in a scratch folder, `.unfinished-*`. One rename then turns them into a
delivery, `.waiting-*`, whose files are moved into place. A kill before the rename
changes nothing. After it, the next command takes up the moves where they stopped.
"""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from blocknorm.reports.manifest import Manifest, digest
from blocknorm.reports.record import RECORD_FILE, Run, read_run

LOCK = ".blocknorm.lock"  # the system releases a lock when its holder dies
PLAN = ".plan.json"  # in a delivery: its files, and those that they replace


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads and commands out. Every change is made under this."""
        self.root.mkdir(parents=True, exist_ok=True)
        with FileLock(self.root / LOCK):
            yield

    def manifest(self) -> Manifest:
        return Manifest.read(self.root)

    def runs(self) -> list[Run]:
        """In order of name."""
        listed = [self.root / name for name in self.manifest().files]
        return [
            read_run(path)
            for path in sorted(listed)
            if path.name == RECORD_FILE and path.parent.parent == self.root
            if path.exists()
        ]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder to work in. Its own lock tells `sweep` that it is still in use."""
        with ExitStack() as stack:
            with self.locked():
                made = TemporaryDirectory(
                    prefix=".unfinished-", dir=self.root, ignore_cleanup_errors=True
                )
                path = Path(stack.enter_context(made)).resolve()
                stack.enter_context(FileLock(path / LOCK))
            yield path

    def sweep(self) -> None:
        """Remove the scratch folders of commands that were killed."""
        for path in self.root.glob(".unfinished-*"):
            with suppress(Timeout, OSError):
                with FileLock(path / LOCK, timeout=0):
                    pass
                shutil.rmtree(path)

    def send(self, files: Path, replaces: list[str]) -> None:
        """Make a delivery of a finished folder of files.

        Earlier files that match `replaces`, and are not among these, will be removed.
        """
        plan = {"files": list_files(files), "replaces": replaces}
        (files / PLAN).write_text(json.dumps(plan))
        files.rename(self.root / f".waiting-{time.time_ns()}")

    def deliveries(self) -> list[Path]:
        return sorted(self.root.glob(".waiting-*"))

    def deliver(self) -> None:
        """Move in every delivery, oldest first. One that is refused goes on waiting."""
        for delivery in self.deliveries():
            if (delivery / PLAN).exists():
                self._move_in(delivery)
                (delivery / PLAN).unlink()
            shutil.rmtree(delivery)

    def _move_in(self, delivery: Path) -> None:
        """Each step can be made again, so it is safe to stop after any."""
        plan = json.loads((delivery / PLAN).read_text())
        manifest = self.manifest()
        unmoved = [name for name in plan["files"] if (delivery / name).exists()]
        manifest.require_free(unmoved)

        for name in unmoved:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (delivery / name).replace(self.root / name)
        for name in manifest.matching(plan["replaces"]):
            if name in plan["files"]:
                continue
            if manifest.is_as_written(name):
                (self.root / name).unlink()
            self._remove_empty_folders(name)
            del manifest.files[name]
        manifest.files |= plan["files"]
        manifest.write()

    def _remove_empty_folders(self, name: str) -> None:
        for folder in Path(name).parents[:-1]:
            with suppress(OSError):
                (self.root / folder).rmdir()


def list_files(folder: Path) -> dict[str, str]:
    """The name and digest of every file within a folder."""
    return {
        path.relative_to(folder).as_posix(): digest(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
