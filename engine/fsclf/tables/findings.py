"""What the examination of a table reports, and how a command acts on it."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from fsclf.errors import DataError
from fsclf.runtime.progress import log

LEVEL_NAMES = {logging.ERROR: "stop", logging.WARNING: "warning", logging.INFO: "note"}


class FindingFacts(TypedDict):
    """A finding as `inspect` gives it and as a model stores it."""

    kind: str
    columns: list[str]
    message: str
    stops: bool
    level: str
    """`stop`, `warning` or `note`."""


@dataclass(frozen=True)
class Finding:
    kind: str
    columns: tuple[str, ...]
    message: str  # names the evidence, and the option that settles it
    level: int  # of logging

    @classmethod
    def stop(cls, kind: str, columns: Iterable[str], message: str) -> "Finding":
        """Something that no command may pass over, because a guess could give a wrong answer."""
        return cls(kind, tuple(columns), message, logging.ERROR)

    @classmethod
    def warning(cls, kind: str, columns: Iterable[str], message: str) -> "Finding":
        """A guess or a suspicion, which is reported even without a terminal."""
        return cls(kind, tuple(columns), message, logging.WARNING)

    @classmethod
    def note(cls, kind: str, columns: Iterable[str], message: str) -> "Finding":
        """Something that has been dealt with, and is shown at a terminal."""
        return cls(kind, tuple(columns), message, logging.INFO)

    @property
    def stops(self) -> bool:
        return self.level == logging.ERROR

    def facts(self) -> FindingFacts:
        return {
            "kind": self.kind,
            "columns": list(self.columns),
            "message": self.message,
            "stops": self.stops,
            "level": LEVEL_NAMES[self.level],
        }


def act_on(findings: Sequence[Finding], where: str) -> None:
    """Stop at the first finding that stops a run, or else report them all."""
    for finding in findings:
        if finding.stops:
            raise DataError(f"{where}, {finding.message}")
    for finding in findings:
        log.log(finding.level, f"{where}: {finding.message}")


def quoted(names: Iterable[str]) -> list[str]:
    return [repr(name) for name in names]
