"""The reports folder.

It replaces and removes only files that are as it wrote them, and only with finished
ones.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.record import FORMAT, RECORD_FILE, Run, read_run

MANIFEST = ".blocknorm.json"


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def written(self) -> dict[str, str]:
        """The name and digest of every file that blocknorm put here."""
        manifest = self.root / MANIFEST
        if not manifest.exists():
            return {}
        try:
            return dict(json.loads(manifest.read_text())["files"])
        except ValueError, KeyError, TypeError:
            raise Refusal(
                f"{manifest} is damaged, so it is unknown whose files these are: "
                "use another --out"
            ) from None

    def require_free(self, names: list[str]) -> None:
        """Refuse to write where something of the user's stands."""
        ours = self.written()
        for name in names:
            obstacle = self._obstacle(self.root / name, ours.get(name))
            if obstacle is None:
                continue
            why = "was not written by blocknorm"
            if name in ours:
                why = "has changed since blocknorm wrote it"
            raise Refusal(
                f"{obstacle} is in the way, and {why}: move it or choose another --out"
            )

    @staticmethod
    def _obstacle(path: Path, our_digest: str | None) -> Path | None:
        """A file where a folder must go, or anything at `path` that is not ours."""
        for parent in path.parents:
            if parent.is_file():
                return parent
        is_ours = path.is_file() and _digest(path) == our_digest
        return path if path.exists() and not is_ours else None

    def runs(self, stage: Path) -> list[Run]:
        """Every notebook's record, as it will be once `stage` is published."""
        earlier = [self.root / name for name in self.written()]
        by_notebook = {}
        for path in [*earlier, *stage.glob(f"*/{RECORD_FILE}")]:
            if path.name == RECORD_FILE and path.exists():
                by_notebook[path.parent.name] = path
        return [read_run(by_notebook[name]) for name in sorted(by_notebook)]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder for files that `publish` will move into the report."""
        self.root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(
            prefix=".unfinished-", dir=self.root, ignore_cleanup_errors=True
        ) as scratch:
            yield Path(scratch)

    def publish(self, stage: Path) -> None:
        """Move the staged files in. The moves belong together: do not interrupt."""
        new = {
            path.relative_to(stage).as_posix(): _digest(path)
            for path in stage.rglob("*")
            if path.is_file()
        }
        ours = self.written()
        renewed_folders = {path.name for path in stage.iterdir() if path.is_dir()}
        stale = [
            name
            for name in ours
            if name not in new and name.split("/")[0] in renewed_folders
        ]
        self.require_free([*new, *stale])

        kept = {name: digest for name, digest in ours.items() if name not in stale}
        manifest = {"format": FORMAT, "files": kept | new}
        (stage / MANIFEST).write_text(json.dumps(manifest, indent=1, sort_keys=True))
        for name in stale:
            (self.root / name).unlink(missing_ok=True)
        for name in [*new, MANIFEST]:
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (stage / name).replace(self.root / name)
