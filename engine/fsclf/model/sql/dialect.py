"""The words of one database: names, text, numbers and functions. Every method gives a piece of SQL."""

import math
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cache, reduce

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES

from fsclf.errors import UsageError, nearest
from fsclf.runtime.progress import log

TESTED = ("postgres", "sqlite", "duckdb")
MOST_COLUMNS = {"postgres": 1_600, "sqlite": 2_000}
SECONDS_A_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Dialect:
    name: str

    @classmethod
    def named(cls, name: str) -> "Dialect":
        name = name.lower().replace("postgresql", "postgres")
        if name not in DIALECT_MODULE_NAMES:
            raise UsageError(f"--dialect cannot be {name!r}; {nearest(name, [*TESTED, *sorted(DIALECT_MODULE_NAMES)])}")
        if name not in TESTED:
            log.warning(f"queries are tested in {', '.join(TESTED)}, not in {name}; compare this one with `predict`")
        return cls(name)

    @property
    def fence(self) -> str:
        """What stops the planner from pasting a step's expressions into each of their uses, which multiplies them."""
        return "MATERIALIZED " if self.name in ("postgres", "sqlite") else ""

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def string(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.name)

    def number(self, value: float) -> str:
        """A double. DuckDB reads a number without an exponent as a decimal, which rounds and overflows."""
        text = repr(float(value))
        return f"{text}e0" if self.name == "duckdb" and "e" not in text else text

    def threshold(self, value: float) -> str:
        """A double that must be right to its last bit. SQLite misreads about one long number in 5,000."""
        if self.name != "sqlite" or _sqlite_reads(float(value)):
            return self.number(value)
        fraction, exponent = math.frexp(value)
        return f"{int(fraction * 2**53)} * POWER(2, {exponent - 53})"

    def call(self, function: str, *arguments: str) -> str:
        return exp.func(function, *map(exp.var, arguments)).sql(self.name)

    def cast(self, value: str, kind: str) -> str:
        return exp.cast(exp.var(value), kind).sql(self.name)

    def joined(self, *texts: str) -> str:
        parts: list[exp.Expr] = [exp.var(text) for text in texts]
        return reduce(lambda left, right: exp.DPipe(this=left, expression=right), parts).sql(self.name)

    def greatest(self, *values: str) -> str:
        """Of values that are never NULL."""
        return exp.Greatest(this=exp.var(values[0]), expressions=list(map(exp.var, values[1:]))).sql(self.name)

    def cell(self, column: str, replacements: dict[str, str]) -> str:
        """A column of any type as lower-case text. SQLite's doubles stay as they are, since its text rounds them."""
        text = self.call("LOWER", self.call("TRIM", self.cast(column, "text")))
        for old, new in replacements.items():
            text = self.call("REPLACE", text, self.string(old), self.string(new))
        if self.name == "sqlite":
            return f"CASE WHEN TYPEOF({column}) = 'real' AND ABS({column}) < 1e300 THEN {column} ELSE {text} END"
        return text

    def to_number(self, text: str, complaint: str) -> str:
        """Text as a double. A word stops the query, even in SQLite, which would make it 0."""
        number = self.cast(text, "double")
        if self.name != "sqlite":
            return number
        is_word = " OR ".join(f"{text} GLOB '{pattern}'" for pattern in ("*[^0-9.e+-]*", "*[0-9][+-]*", "*.*.*"))
        return f"CASE WHEN {is_word} THEN {self.failure(complaint, text)} ELSE {number} END"

    def to_days(self, iso_date: str) -> str:
        if self.name == "sqlite":
            return f"STRFTIME('%s', {iso_date}) / {self.number(SECONDS_A_DAY)}"
        seconds = self.call("TIME_TO_UNIX", self.cast(iso_date, "timestamp"))
        return f"{seconds} / {self.number(SECONDS_A_DAY)}"

    def failure(self, complaint: str, cell: str) -> str:
        """What stands for a double but stops the query, with an error that quotes the complaint and the cell."""
        message = self.joined(self.string(f"cannot read {complaint}: "), cell)
        return f"JSON_EXTRACT('0', {message})" if self.name == "sqlite" else self.cast(message, "double")


@cache
def _sqlite_reads(value: float) -> bool:
    with closing(sqlite3.connect(":memory:")) as database:
        return database.execute(f"SELECT {value!r}").fetchone()[0] == value
