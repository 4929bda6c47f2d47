"""Sorting the columns that no option names into features, identifiers and carried columns."""

from dataclasses import dataclass, replace

import numpy as np

from fsclf.tables.casting import number_groups
from fsclf.tables.cells.numbers import missing_spellings
from fsclf.tables.columns.categories import categorise
from fsclf.tables.columns.codes import Codes
from fsclf.tables.columns.features import Features, is_nearly_unique
from fsclf.tables.columns.text import Text
from fsclf.tables.dataset import Dataset
from fsclf.tables.examination import genes, identifiers
from fsclf.tables.examination.copies import rows_without_copies
from fsclf.tables.examination.counters import find_counters, whole_number_columns
from fsclf.tables.examination.identifiers import Identifier
from fsclf.tables.examination.resemblance import Resemblance
from fsclf.tables.findings import Finding
from fsclf.tables.roles import Roles, identifiers_among

FIRST_ROWS = 12


@dataclass(frozen=True)
class Sorted:
    data: Dataset  # every row, with only the features and with the groups
    roles: Roles
    group_column: str | None
    findings: list[Finding]


def sort_columns(data: Dataset, features: Features, roles: Roles, na: Codes) -> Sorted:
    """Take counters, identifiers and columns unlike the genes out of the features, and find the groups."""
    texts = features.texts
    whole = whole_number_columns(data)
    numberings = _possible_numberings(data, whole, roles)
    distinct_rows = rows_without_copies(data) if len(numberings) else None
    findings = [] if distinct_rows is None else find_counters(data, numberings, distinct_rows)
    counters = [finding.columns[0] for finding in findings]
    numberings = np.array([at for at in numberings if data.columns.names[at] not in counters], int)

    resemblance = Resemblance(data, ignored=frozenset([*counters, *features.unique_texts]))
    found, categories = _judge_texts(data, features, roles, resemblance)
    if roles.group_by is None and not any(each.evidence for each in found):
        found += identifiers.numbered_groups(data, numberings, replace(resemblance, among=distinct_rows))
    group, doubts = identifiers.choose_group(found) if roles.group_by is None else (None, [])
    for each in found:
        findings += identifiers.describe(each, each is group, roles)

    all_identifiers = [*roles.identifiers, *counters, *(each.name for each in found)]
    unlike = genes.unlike_the_genes(data, whole, {*roles.named_features, *all_identifiers})
    carried = [name for finding in unlike for name in finding.columns]
    data = data.without({*all_identifiers, *carried})
    if genes.is_wide(data) and not data.columns.categories:
        categories = []  # a category would be unlike the genes, so these stay carried
    data = _with_categories(data, {name: categorise(texts[name], na.for_column(name)) for name in categories})

    roles = replace(
        roles.overridden(keep=carried, categorical=categories),
        identifiers=tuple(name for name in dict.fromkeys(all_identifiers) if name not in categories),
    )
    group_column, groups = (group.name, group.groups) if group else (roles.named_group, None)
    if named := roles.named_group:
        groups = number_groups(texts[named].codes, texts[named].cells)
    return Sorted(replace(data, groups=groups), roles, group_column, doubts + findings + unlike)


def _possible_numberings(data: Dataset, whole: np.ndarray, roles: Roles) -> np.ndarray:
    """The columns of whole numbers. Among thousands, only those at the edges or in order are worth a closer look."""
    if genes.is_wide(data):
        steps = np.diff(data.X[:FIRST_ROWS, whole], axis=0)
        whole = whole[genes.at_the_edges(data)[whole] | ((steps >= 0).all(axis=0) & (steps > 0).any(axis=0))]
    return np.array([at for at in whole if data.columns.names[at] not in roles.named_features], int)


def _judge_texts(
    data: Dataset, features: Features, roles: Roles, resemblance: Resemblance
) -> tuple[list[Identifier], list[str]]:
    """The identifiers among the columns of text, and the columns that are named as identifiers but are categories."""
    kept_words = [name for name in roles.keep if _has_words(features.texts[name])]
    names = dict.fromkeys([*roles.identifiers, *kept_words, *features.unique_texts, *data.columns.categories])
    found, categories = [], []
    for name in names:
        if name in roles.named_features or name in roles.categorical:
            continue
        text = features.texts[name]
        if len(text.cells) == len(text.codes) and name in roles.carried:
            continue
        values = _shared_values(text)
        if identifier := identifiers.as_identifier(name, values, resemblance):
            found.append(identifier)
        elif name not in roles.keep and identifiers_among([name]) and name.strip() and not is_nearly_unique(text):
            categories.append(name)
        elif name in roles.identifiers or name in features.unique_texts:
            found.append(Identifier(name, values))
    return found, categories


def _shared_values(text: Text) -> np.ndarray:
    """A number for each row, equal where the text is, whatever its case. NaN for a blank."""
    if len(text.cells) == len(text.codes):
        return text.codes.astype(float)
    missing, numbers = missing_spellings(()), dict[str, int]()
    keys = [cell.strip().casefold() for cell in text.cells]
    return np.array([np.nan if key in missing else numbers.setdefault(key, len(numbers)) for key in keys])[text.codes]


def _has_words(text: Text) -> bool:
    """Whether a carried column could be a name. Numbers, dates and amounts are only carried."""
    missing = missing_spellings((), among_numbers=True)
    cells = [cell for cell in text.cells[:200] if cell.strip().casefold() not in missing]
    return any(character.isalpha() for cell in cells for character in cell.replace("e-", "").replace("e+", ""))


def _with_categories(data: Dataset, added: dict[str, tuple[np.ndarray, tuple[str, ...]]]) -> Dataset:
    if not added:
        return data
    categories = data.columns.categories | {name: levels for name, (_, levels) in added.items()}
    columns = replace(data.columns, names=(*data.columns.names, *added), categories=categories)
    return replace(data, X=np.column_stack([data.X, *(values for values, _ in added.values())]), columns=columns)
