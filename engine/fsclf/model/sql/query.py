"""A query that is built a named value at a time, and written as a chain of steps.

SQL has no variables, and databases limit how deep an expression may be. So a value that is long, or is used more than
once, gets a name, and becomes a column of the first step after those that it needs.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fsclf.errors import DataError
from fsclf.model.sql.dialect import MOST_COLUMNS, Dialect

NAME = re.compile(r"\bv\d+_\w+", re.ASCII)
LONGEST_SUM = 50  # terms; a sum is as deep as it is long, so a longer one goes in brackets


@dataclass(frozen=True)
class Definition:
    sql: str
    needs: set[str]
    step: int


@dataclass
class Query:
    dialect: Dialect
    table: str
    _definitions: dict[str, Definition] = field(default_factory=dict)
    _names: dict[str, str] = field(default_factory=dict)  # by their SQL

    def column(self, name: str) -> str:
        """A column of the table, for a definition that needs no other. Unqualified, SQLite may take it for text."""
        return f"source.{self.dialect.identifier(name)}"

    def define(self, hint: str, sql: str, reads_table: bool = False) -> str:
        """Give a value a name that recalls the hint. A value that nothing uses is left out of the query."""
        if sql in self._definitions:
            return sql
        if sql not in self._names:
            needs = set() if reads_table else self._needs(sql)
            step = 0 if reads_table else 1 + max((self._definitions[need].step for need in needs), default=0)
            name = f"v{len(self._names) + 1}_{re.sub(r'[^a-z0-9]+', '_', hint.lower())[:40] or 'x'}"
            self._names[sql], self._definitions[name] = name, Definition(sql, needs, step)
        return self._names[sql]

    def hint(self, sql: str) -> str:
        """What the first name in an expression recalls."""
        found = NAME.search(sql)
        return found[0].partition("_")[2] if found else "x"

    def select(self, outputs: dict[str, str]) -> str:
        """The whole query, with these columns."""
        needed = set().union(*map(self._needs, outputs.values()))
        steps: list[list[str]] = []
        for step in range(max((self._definitions[name].step for name in needed), default=0), -1, -1):
            names = [name for name in self._definitions if name in needed]
            made = {name for name in names if self._definitions[name].step == step}
            steps.insert(0, [f"{self._definitions[name].sql} AS {name}" if name in made else name for name in names])
            needed = (needed - made).union(*(self._definitions[name].needs for name in made))
        self._check_width(max(map(len, steps)))

        size = sum(len(column) for columns in steps for column in columns)
        sources = [self.dialect.source(self.table, size), *(f"fsclf_step_{at + 1}" for at in range(len(steps)))]
        chain = [
            f"{name} AS {self.dialect.fence}(\n{_select(columns or ['1 AS one'], source)}\n)"
            for name, columns, source in zip(sources[1:], steps, sources)
        ]
        results = [f"{sql} AS {self.dialect.identifier(name)}" for name, sql in outputs.items()]
        return "WITH " + ",\n".join(chain) + "\n" + _select(results, sources[-1])

    def _needs(self, sql: str) -> set[str]:
        return self._definitions.keys() & NAME.findall(sql)

    def _check_width(self, width: int) -> None:
        if width > MOST_COLUMNS.get(self.dialect.name, width):
            raise DataError(
                f"this model needs {width:,} columns at once, and {self.dialect.name} allows "
                f"{MOST_COLUMNS[self.dialect.name]:,}; select fewer features, or use --dialect duckdb"
            )


def total(terms: Sequence[str]) -> str:
    if len(terms) > LONGEST_SUM:
        return total([total(terms[start : start + LONGEST_SUM]) for start in range(0, len(terms), LONGEST_SUM)])
    return "(" + ("\n    + " if sum(map(len, terms)) > 100 else " + ").join(terms or ["0"]) + ")"


def case(branches: Sequence[tuple[str, str]], otherwise: str = "NULL", separator: str = " ") -> str:
    """The value of the first branch whose condition holds."""
    if not branches:
        return otherwise
    lines = [f"WHEN {condition} THEN {value}" for condition, value in branches]
    return separator.join(["CASE", *lines, f"ELSE {otherwise} END"])


def listed_case(branches: Sequence[tuple[str, str]], otherwise: str = "NULL") -> str:
    """The same with a line for each branch, for what a person may want to read."""
    return case(branches, otherwise, "\n    ")


def _select(columns: list[str], source: str) -> str:
    return "SELECT\n  " + ",\n  ".join(columns) + f"\nFROM {source}"
