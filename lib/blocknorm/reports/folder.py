"""The reports folder. It replaces and removes only files that are as it wrote them, and only with finished ones."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from blocknorm.reports.catalogue import Refusal

MANIFEST = ".blocknorm.json"


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def written(self) -> dict[str, str]:
        """The name and digest of every file that blocknorm put here."""
        manifest = self.root / MANIFEST
        try:
            return dict(json.loads(manifest.read_text())["files"]) if manifest.exists() else {}
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{manifest} is damaged, so it is unknown whose files these are: use another --out") from None

    def require_free(self, names: list[str]) -> None:
        """Refuse to write where something of the user's stands."""
        ours = self.written()
        for name in names:
            path = next((above for above in (self.root / name).parents if above.is_file()), self.root / name)
            if path.exists() and not (path == self.root / name and path.is_file() and _digest(path) == ours.get(name)):
                why = "has changed since blocknorm wrote it" if name in ours else "was not written by blocknorm"
                raise Refusal(f"{path} is in the way, and {why}: move it or choose another --out")

    def records(self, stage: Path) -> list[dict[str, Any]]:
        """The record of every notebook in the report, as it will be once `stage` is published."""
        paths = {path.parent.name: path for name in self.written() if (path := self.root / name).name == "run.json"}
        paths |= {path.parent.name: path for path in stage.glob("*/run.json")}
        return [json.loads(path.read_text()) for _, path in sorted(paths.items()) if path.exists()]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder whose files move into the report if the block ends well."""
        self.root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-", dir=self.root, ignore_cleanup_errors=True) as scratch:
            yield Path(scratch)
            self._publish(Path(scratch))

    def _publish(self, stage: Path) -> None:
        new = {path.relative_to(stage).as_posix(): _digest(path) for path in stage.rglob("*") if path.is_file()}
        folders = {path for path in stage.iterdir() if path.is_dir()}
        ours = self.written()
        stale = [name for name in ours if name not in new and stage / name.split("/")[0] in folders]
        self.require_free([*new, *stale])
        files = {name: digest for name, digest in (ours | new).items() if name not in stale}
        (stage / MANIFEST).write_text(json.dumps({"format": 1, "files": files}, indent=1, sort_keys=True))
        # The moves take a moment, and belong together.
        handlers = {number: signal.signal(number, signal.SIG_IGN) for number in (signal.SIGINT, signal.SIGTERM)}
        try:
            for name in stale:
                (self.root / name).unlink(missing_ok=True)
            for name in [*new, MANIFEST]:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (stage / name).replace(self.root / name)
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
