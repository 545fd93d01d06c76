"""The hidden list of the files that blocknorm wrote into a reports folder."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Self

from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.record import FORMAT, RECORD_FILE, require_known_format

MANIFEST = ".blocknorm.json"
WAY_OUT = (
    "so it is unknown which files there are blocknorm's to replace. The pages still "
    "open, and bn.load_claims still reads the runs. To add runs, copy that file from "
    "the original folder, or choose another --out"
)


def digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


@dataclass
class Manifest:
    root: Path
    files: dict[str, str]  # each file's name within the folder, and its digest
    for_students: bool = False

    @classmethod
    def read(cls, root: Path) -> Self:
        path = root / MANIFEST
        if not path.exists():
            if (root / "claims.json").exists() and any(root.glob(f"*/{RECORD_FILE}")):
                raise Refusal(
                    f"{root} holds a report, but its hidden file {MANIFEST} is missing "
                    f"(a copy made with * leaves it out), {WAY_OUT}"
                )
            return cls(root, {})
        try:
            stored = json.loads(path.read_bytes())
            number = int(stored["format"])
            found = cls(root, dict(stored["files"]), stored.get("for_students", False))
        except ValueError, KeyError, TypeError:
            raise Refusal(f"{path} is damaged, {WAY_OUT}") from None
        require_known_format(path, number)
        return found

    def write(self) -> None:
        """All at once, so that a kill leaves the old list or the new one."""
        stored = {
            "format": FORMAT,
            "files": self.files,
            "for_students": self.for_students,
        }
        draft = self.root / f"{MANIFEST}.draft"
        draft.write_text(json.dumps(stored, indent=1, sort_keys=True))
        draft.replace(self.root / MANIFEST)

    def matching(self, patterns: list[str]) -> list[str]:
        """A pattern is the name of a file, or of a folder if it ends in a slash."""
        folders = tuple(pattern for pattern in patterns if pattern.endswith("/"))
        return [
            name for name in self.files if name in patterns or name.startswith(folders)
        ]

    def is_as_written(self, name: str) -> bool:
        path = self.root / name
        return path.is_file() and digest(path) == self.files.get(name)

    def is_free(self, name: str) -> bool:
        """Whether writing this file would destroy nothing of the user's."""
        return not (self.root / name).exists() or self.is_as_written(name)

    def require_free(self, names: list[str]) -> None:
        for name in names:
            path = self.root / name
            for parent in path.parents:
                if parent.is_file():
                    raise _in_the_way(parent, "is not a folder")
            if self.is_free(name):
                continue
            if name in self.files:
                raise _in_the_way(path, "has changed since blocknorm wrote it")
            raise _in_the_way(path, "was not written by blocknorm")


def _in_the_way(path: Path, why: str) -> Refusal:
    return Refusal(f"{path} is in the way, and {why}: move it or choose another --out")
