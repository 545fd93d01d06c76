"""The record of one notebook's run, and its file, run.json."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from blocknorm.claims.claim import Claim

RECORD_FILE = "run.json"
FORMAT = 1


@dataclass(frozen=True)
class Run:
    notebook: str
    title: str
    error: str | None  # why the notebook stopped early
    parameters: dict[str, str]
    finished: str
    seconds: float
    versions: dict[str, str]
    claims: list[Claim]  # a figure is the path of its PNG within the report

    def problems(self) -> list[str]:
        """What should make the command exit with a failure."""
        failed = [claim for claim in self.claims if claim.verdict == "fails"]
        problems = [f"fails: {claim.claim}" for claim in failed]
        if self.error:
            problems.append(f"stopped: {self.error}")
        return problems

    def claims_and_crash(self) -> list[Claim]:
        """A crash is listed as a failed claim, so that no reader can miss it."""
        if not self.error:
            return self.claims
        crash = Claim(
            id=f"{self.notebook}.runs",
            claim="The notebook runs to its end",
            source="ours",
            predicted=None,
            measured=None,
            interval=[None, None],
            allowance=[None, None],
            figure=None,
            verdict="fails",
            reason=self.error,
        )
        return [*self.claims, crash]

    def as_stored(self, claim: Claim) -> dict[str, object]:
        """One of this run's claims, as run.json and claims.json hold it."""
        return asdict(claim) | {"notebook": self.notebook}

    def write(self, folder: Path) -> None:
        stored = {"format": FORMAT} | asdict(self)
        stored["claims"] = [self.as_stored(claim) for claim in self.claims]
        (folder / RECORD_FILE).write_text(json.dumps(stored, indent=1, allow_nan=False))


def read_run(path: Path) -> Run:
    stored = json.loads(path.read_text())
    known = {field.name for field in fields(Claim)}  # a stored claim may have no rival
    stored["claims"] = [
        Claim(**{name: claim[name] for name in known & claim.keys()})
        for claim in stored["claims"]
    ]
    return Run(**{field.name: stored[field.name] for field in fields(Run)})
