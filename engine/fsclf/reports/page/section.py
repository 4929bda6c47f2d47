"""The parts that the page is made of."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fsclf.reports.plots import as_svg
from fsclf.reports.summaries import Summary


class Check(NamedTuple):
    """A line of the summary at the top of the page."""

    name: str
    passed: bool | None  # None where the data cannot say
    evidence: str


class Picture(NamedTuple):
    title: str
    base64: str  # of an SVG file

    @classmethod
    def of(cls, title: str, draw: Callable[[Any, Any], None], subject: object) -> "Picture":
        return cls(title, b64encode(as_svg(draw, subject)).decode())


@dataclass
class Section:
    """Its parts are shown in this order."""

    title: str
    text: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    formula: str = ""
    pictures: list[Picture] = field(default_factory=list)
    tables: list[Summary] = field(default_factory=list)
    folded: dict[str, list[Summary]] = field(default_factory=dict)  # tables that a click opens
    items: list[str] = field(default_factory=list)  # a numbered list
    checks: list[Check] = field(default_factory=list)
