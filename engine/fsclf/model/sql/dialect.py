"""The words of one database: names, text, numbers and functions. Every method gives a piece of SQL."""

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, reduce

from sqlglot import exp
from sqlglot.dialects import DIALECT_MODULE_NAMES

from fsclf.errors import UsageError, nearest
from fsclf.runtime.progress import log

TESTED = ("postgres", "sqlite", "duckdb")
MOST_COLUMNS = {"postgres": 1_600, "sqlite": 2_000}
PLAIN_OPERANDS = 1_000
LARGE_QUERY = 50_000  # characters
SECONDS_A_DAY = 24 * 60 * 60


@dataclass
class Dialect:
    name: str
    _operands: int = 0  # written so far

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
        return "MATERIALIZED " if self.name in TESTED else ""

    def source(self, table: str, query_size: int) -> str:
        """What the first step selects from.

        If it expects many rows, PostgreSQL compiles a query to machine code, which takes minutes for a forest. It
        expects one row in 200 to pass each equality that it cannot see through.
        """
        if self.name != "postgres" or query_size < LARGE_QUERY:
            return f"{table} AS source"
        always = " AND ".join(f"SIGN(RANDOM() + {number}) = 1" for number in (1, 2, 3))
        return f"{table} AS source\nWHERE {always} /* always true; it keeps the JIT compiler off */"

    def identifier(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def string(self, text: str) -> str:
        return exp.Literal.string(text).sql(self.name)

    def number(self, value: float) -> str:
        """A double. DuckDB reads a number without an exponent as a decimal, which rounds and overflows."""
        text = repr(float(value))
        return f"{text}e0" if self.name == "duckdb" and "e" not in text else text

    def operand(self, value: float) -> str:
        """A double to compare or calculate with, which must be right to its last bit.

        SQLite needs two detours. It misreads about one long number in 5,000. And it compares each constant operand
        with all earlier ones, which takes minutes for a forest, unless something in the operand is not constant.
        """
        text = self.number(value)
        if self.name != "sqlite":
            return text
        if not _sqlite_reads(float(value)):
            fraction, exponent = math.frexp(value)
            text = f"({int(fraction * 2**53)} * POWER(2, {exponent - 53}))"
        self._operands += 1
        return text if self._operands <= PLAIN_OPERANDS else f"IFNULL({text}, CHANGES())"

    def call(self, function: str, *arguments: str) -> str:
        return exp.func(function, *map(exp.var, arguments)).sql(self.name)

    def cast(self, value: str, kind: str) -> str:
        return exp.cast(exp.var(value), kind).sql(self.name)

    def joined(self, *texts: str) -> str:
        parts: list[exp.Expr] = [exp.var(text) for text in texts]
        return reduce(lambda left, right: exp.DPipe(this=left, expression=right), parts).sql(self.name)

    def one_of(self, value: str, choices: Sequence[str]) -> str:
        if len(choices) == 1:
            return f"{value} = {choices[0]}"
        if self.name == "duckdb":  # which would plan a join for each long IN
            return f"LIST_CONTAINS([{', '.join(choices)}], {value})"
        return f"{value} IN ({', '.join(choices)})"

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


def _sqlite_reads(value: float) -> bool:
    return _sqlite().execute(f"SELECT {value!r}").fetchone()[0] == value


@cache
def _sqlite() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)
