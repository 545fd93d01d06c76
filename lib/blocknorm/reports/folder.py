"""The reports folder. It replaces and removes only files that it wrote itself, and only with finished ones."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from .catalogue import Refusal

MANIFEST = ".blocknorm.json"


class ReportFolder:
    def __init__(self, root: Path) -> None:
        self.root = root

    def written(self) -> set[str]:
        manifest = self.root / MANIFEST
        return set(json.loads(manifest.read_text())["files"]) if manifest.exists() else set()

    def require_free(self, names: list[str]) -> None:
        """Refuse to write where something of the user's stands."""
        ours = self.written()
        for name in names:
            blocked = [path for path in (self.root / name).parents if path.is_file()]
            if blocked or ((self.root / name).exists() and name not in ours):
                path = blocked[0] if blocked else self.root / name
                raise Refusal(f"{path} is in the way, and blocknorm did not write it: move it or choose another --out")

    def records(self, stage: Path) -> list[dict[str, Any]]:
        """The record of every notebook in the report, as it will be once `stage` is published."""
        paths = {path.parent.name: path for name in self.written() if (path := self.root / name).name == "run.json"}
        paths |= {path.parent.name: path for path in stage.glob("*/run.json")}
        return [json.loads(path.read_text()) for _, path in sorted(paths.items()) if path.exists()]

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A scratch folder whose files move into the report if the block ends well."""
        self.root.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-", dir=self.root) as scratch:
            yield Path(scratch)
            self._publish(Path(scratch))

    def _publish(self, stage: Path) -> None:
        new = sorted(path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file())
        self.require_free(new)
        ours = self.written()
        stale = {name for name in ours - set(new) if "/" in name and (stage / name.split("/")[0]).is_dir()}
        interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the moves take a moment, and belong together
        try:
            for name in stale:
                (self.root / name).unlink(missing_ok=True)
            (stage / MANIFEST).write_text(json.dumps({"format": 1, "files": sorted(ours - stale | set(new))}, indent=1))
            for name in [MANIFEST, *new]:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                (stage / name).replace(self.root / name)
        finally:
            signal.signal(signal.SIGINT, interrupt)
