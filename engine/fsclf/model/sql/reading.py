"""From a table's columns to the model's features, as `Match` reads them from a file.

A column may have a type of its own, or be text as it was imported. A cell that cannot be read stops the query.
"""

from collections.abc import Iterable, Iterator, Sequence
from unicodedata import normalize

import numpy as np

from fsclf.model.model import Model
from fsclf.model.sql.dates import days
from fsclf.model.sql.query import Query, case, listed_case
from fsclf.runtime.progress import log
from fsclf.tables.cells.labels import truth_key
from fsclf.tables.cells.numbers import LARGEST, is_plain, missing_spellings
from fsclf.tables.columns.categories import NEW, CategoryFinder
from fsclf.tables.columns.codes import Codes, as_numbers
from fsclf.tables.dataset import special_value
from fsclf.tables.table import Table

DECORATIONS = {"%": "e-2", "$": "", "€": "", "£": ""}  # of a number in a cell of text


def features(query: Query, model: Model) -> list[str]:
    """An expression for each column of X, after blanks have been filled in."""
    columns, roles, number = model.columns, model.roles, query.dialect.number
    header = Table("the model", list(columns.names), list).with_roles(checked=roles.na + roles.special)
    na, special = Codes.of(header, roles.na, "--na"), Codes.of(header, roles.special, "--special")
    if roles.decimal == ",":
        log.warning("the query takes a point for the decimal mark, so give numeric columns a numeric type")

    values = []
    for at, name in enumerate(columns.names):
        if model.profile.missing_shares[at] == 1:  # `predict` does not read it either
            value = query.dialect.cast("NULL", "double")
        elif name in columns.categories:
            value = _category(query, name, CategoryFinder(columns.categories[name], na.for_column(name)))
        else:
            unseen_codes = [code for code in special.for_column(name) if code not in columns.specials.get(name, ())]
            value = _number_or_date(query, model, name, (*na.for_column(name), *unseen_codes))
        if model.neutral is not None and not np.isnan(model.neutral[at]):
            value = f"COALESCE({value}, {number(model.neutral[at])})"
        values.append(query.define(name, value))
    return values


def _number_or_date(query: Query, model: Model, name: str, blanks: Sequence[str]) -> str:
    dialect, columns, is_date = query.dialect, model.columns, name in model.columns.dates
    decorations = {} if is_date else DECORATIONS | ({",": ""} if model.roles.decimal == "." else {})
    cell = _cell(query, name, decorations)

    def is_among(words: Iterable[str]) -> str:
        spellings = {each.translate(str.maketrans(decorations)) for word in words for each in _in_lower_case(word)}
        return dialect.one_of(cell, list(map(dialect.string, sorted(spellings))))

    codes = {code: dialect.number(special_value(at)) for at, code in enumerate(columns.specials.get(name, ()))}
    words = [(is_among([code]), value) for code, value in codes.items() if is_date or not is_plain(code)]
    words.append((is_among(missing_spellings(blanks, among_numbers=True)), "NULL"))
    if is_date:
        date = days(dialect, cell, columns.dates[name], name)
        if (period := columns.dates_before) is not None:
            now = query.define(period, days(dialect, _cell(query, period, {}), columns.period_order, period))
            date = f"{now} - {date}"
        return listed_case(words, date)

    words += [(is_among(["true"]), "1"), (is_among(["false"]), "0")]
    read = query.define(name, listed_case(words, dialect.to_number(cell, f"{name} as a number")))
    numbers = [
        (f"{read} = {dialect.operand(float(code)) if is_plain(code) else value}", value)
        for code, value in codes.items()
    ]
    numbers += [(f"{read} = {dialect.operand(code)}", "NULL") for code in as_numbers(blanks)]
    return case([*numbers, (f"ABS({read}) > {dialect.number(LARGEST)}", "NULL")], read)


def _cell(query: Query, name: str, replacements: dict[str, str]) -> str:
    return query.define(name, query.dialect.cell(query.column(name), replacements), reads_table=True)


def _in_lower_case(word: str) -> list[str]:
    """What LOWER may make of a word. In SQLite it knows only the letters from A to Z."""
    return sorted({word.lower(), word.encode().lower().decode(), word.upper().encode().lower().decode()})


def _category(query: Query, name: str, finder: CategoryFinder) -> str:
    """The position that the finder gives to each likely spelling. Most can be compared in lower case."""
    dialect = query.dialect
    trimmed = dialect.call("TRIM", dialect.cast(query.column(name), "text"))
    exact = query.define(name, trimmed, reads_table=True)
    lower = query.define(name, dialect.call("LOWER", trimmed), reads_table=True)

    def position(found: float) -> str:
        return "NULL" if np.isnan(found) or found == NEW else str(int(found))

    unseen = position(finder.unseen)
    spellings: dict[str, dict[str, list[str]]] = {exact: {}, lower: {}}
    for spelling in dict.fromkeys(
        each for known in (*finder.exact, *sorted(finder.missing)) for each in _likely(known)
    ):
        found = position(finder.find(spelling))
        if found != position(finder.find(spelling.lower())) or (
            spelling != spelling.lower() and not spelling.isascii()
        ):
            spellings[exact].setdefault(found, []).append(dialect.string(spelling))
        elif spelling == spelling.lower() and found != unseen:
            spellings[lower].setdefault(found, []).append(dialect.string(spelling))
    branches = [
        (dialect.one_of(cell, texts), found) for cell, lists in spellings.items() for found, texts in lists.items()
    ]
    return dialect.cast(listed_case([(f"{lower} IS NULL", "NULL"), *branches], unseen), "int")


def _likely(category: str) -> Iterator[str]:
    """How a database may spell a category: in another case or form of accent, or as a number or a truth value."""
    category = category.replace("\0", "")  # no query can hold this character
    yield from (category, category.lower(), category.upper(), category.title(), normalize("NFD", category))
    if is_plain(key := truth_key(category)):
        yield from (key, f"{key}.0", f"{key}.00", {"1": "true", "0": "false"}.get(key, key))
