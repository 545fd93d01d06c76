"""The record of one run of a notebook, and its file, run.json."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from blocknorm.claims.claim import Claim
from blocknorm.notebook.values import literal
from blocknorm.reports import catalogue
from blocknorm.reports.catalogue import Refusal
from blocknorm.reports.parameters import defaults_of, value_of

RECORD_FILE = "run.json"
FORMAT = 2
CRASHED = "--crashed"  # ends the name of a crash that is kept beside a good run
NO_CRASH = "The notebook runs to its end"


@dataclass(frozen=True)
class Run:
    name: str  # of its files: the notebook's, and in a grid also its values
    notebook: str
    title: str
    error: str | None  # why the notebook stopped early
    parameters: dict[str, str]
    defaults: dict[str, str]  # as source code
    grid: list[str]  # the parameters that were set by --grid
    finished: str
    seconds: float
    versions: dict[str, str]
    claims: list[Claim]  # a figure is the path of its PNG within the report

    @property
    def is_beside_a_good_run(self) -> bool:
        return self.name != self.notebook and self.name.endswith(CRASHED)

    @property
    def good_name(self) -> str:
        return self.name.removesuffix(CRASHED)

    @property
    def values(self) -> dict[str, object]:
        """The parameters as numbers, lists and so on."""
        return {key: self._read(key, text) for key, text in self.parameters.items()}

    @property
    def changed(self) -> dict[str, str]:
        """The parameters that belong to a grid, or are not at their defaults."""
        values = self.values
        return {
            key: self.parameters[key]
            for key, default in self.defaults.items()
            if key in values
            if key in self.grid or values[key] != self._read(key, str(literal(default)))
        }

    def _read(self, key: str, text: str) -> object:
        try:
            return value_of(key, text, self.defaults.get(key, "None"))
        except ValueError:  # plain papermill passes on anything
            return text

    def problems(self) -> list[str]:
        """What should make the command exit with a failure."""
        failed = [claim for claim in self.claims if claim.verdict == "fails"]
        problems = [f"fails: {claim.claim}" for claim in failed]
        if self.error:
            problems.append(f"stopped: {self.error}")
        return problems

    def listed_claims(self) -> list[Claim]:
        """What the report's tables hold of this run.

        A crash is listed as a failed claim, so that no reader can miss it. Beside a
        good run, it adds only what went wrong.
        """
        claims = self.claims
        if self.is_beside_a_good_run:
            claims = [claim for claim in claims if claim.verdict == "fails"]
        return [*claims, self.crash()] if self.error else claims

    def crash(self) -> Claim:
        return Claim(
            id=f"{self.notebook}.runs",
            claim=NO_CRASH,
            source="ours",
            predicted=None,
            measured=None,
            interval=[None, None],
            allowance=[None, None],
            figure=None,
            verdict="fails",
            reason=self.error,
        )

    def as_stored(self, claim: Claim) -> dict[str, object]:
        """One of this run's claims, as run.json and claims.json hold it."""
        return asdict(claim) | {"notebook": self.notebook, "run": self.name}

    def write(self, folder: Path) -> None:
        stored = {"format": FORMAT} | asdict(self)
        del stored["name"]  # it is the folder's
        stored["claims"] = [self.as_stored(claim) for claim in self.claims]
        (folder / RECORD_FILE).write_text(json.dumps(stored, indent=1, allow_nan=False))


def require_known_format(path: Path, number: int) -> None:
    if number > FORMAT:
        raise Refusal(
            f"{path} is in format {number}, from a later blocknorm than this one, "
            f"which reads up to {FORMAT}: upgrade blocknorm"
        )


def read_run(path: Path) -> Run:
    try:
        return _decode(path)
    except Refusal:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise Refusal(
            f"{path} is damaged ({cause}): restore it from a copy, or delete it and "
            "run that notebook again"
        ) from None


def _decode(path: Path) -> Run:
    stored = json.loads(path.read_bytes())
    require_known_format(path, stored["format"])
    if stored["format"] == 1:
        stored |= {"grid": [], "defaults": _defaults_in_format_1(path)}
    stored["name"] = path.parent.name
    stored["claims"] = [Claim.from_stored(claim) for claim in stored["claims"]]
    _require_texts(stored)
    return Run(**{field.name: stored[field.name] for field in fields(Run)})


def _defaults_in_format_1(record: Path) -> dict[str, str]:
    """That format has them only in the executed notebook, if it is still there."""
    with suppress(Refusal, OSError):
        return defaults_of(catalogue.parameters(Path(f"{record.parent}.ipynb")))
    return {}


def _require_texts(stored: dict[str, Any]) -> None:
    texts = [stored["notebook"], stored["title"], stored["error"] or ""]
    texts += [*stored["grid"]]
    for key in ("parameters", "defaults", "versions"):
        texts += stored[key].values()
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(f"{text!r} should be text")
