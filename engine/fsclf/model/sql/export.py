"""From a model to the query that scores a table as `predict` does."""

import csv
from collections.abc import Sequence

import numpy as np

from fsclf.errors import UsageError
from fsclf.model.model import Model
from fsclf.model.output import refuse_clashes
from fsclf.model.sql.dialect import Dialect
from fsclf.model.sql.query import Query, case, listed_case, total
from fsclf.model.sql.reading import features
from fsclf.model.sql.steps import normalised, translated
from fsclf.tables.roles import NO_BATCHES, YES

SPLITTER = 2**29 + 1  # Veltkamp's, to round a double to the 24 bits of single precision


def to_sql(model: Model, table: str, dialect_name: str, keep: Sequence[str] | None) -> str:
    _refuse_cohort_adjustments(model)
    dialect, anatomy = Dialect.named(dialect_name), model.anatomy
    query = Query(dialect, _table_name(table, dialect))
    carried = _usually_carried(model) if keep is None else [name for name in keep if name]
    refuse_clashes(carried, model.classes, table, anatomy.has_points)
    outputs = {name: query.define(name, query.column(name), reads_table=True) for name in carried}

    steps, columns = (*anatomy.preparation.transforms, *anatomy.core), features(query, model)
    if anatomy.has_points:
        columns, steps = translated(query, steps[:-2], columns), steps[-2:]  # those two turn points into probabilities
    probabilities = translated(query, steps, columns)
    if (model.decision.shift != 1).any():
        shifted = [f"{each} * {dialect.number(shift)}" for each, shift in zip(probabilities, model.decision.shift)]
        probabilities = normalised(query, shifted)

    outputs["predicted"] = _decision(query, model, probabilities)
    outputs |= {f"p_{name}": each for name, each in zip(model.classes, probabilities)}
    if anatomy.has_points:
        (outputs["points"],) = columns
    return query.select(outputs)


def _table_name(table: str, dialect: Dialect) -> str:
    """Points part a schema from its table, unless they stand within double quotes."""
    parts = next(csv.reader([" ".join(table.splitlines())], delimiter="."))
    if not parts or not all(parts):
        raise UsageError(f"--table takes a name such as applications or lending.applications, not {table!r}")
    return ".".join(map(dialect.identifier, parts))


def _refuse_cohort_adjustments(model: Model) -> None:
    """A query sees one row's features, and neither the total of all its genes nor the other rows of its batch."""
    compares_only_genes = model.unit_free and set(model.roles.clinical).isdisjoint(model.columns.names)
    if model.roles.counts == YES and not compares_only_genes:
        raise UsageError(
            "this model normalises counts by the total of all genes, which a query cannot; "
            "train `tsp` on the genes alone, or train on normalised values"
        )
    if model.roles.batch not in (None, NO_BATCHES) and not model.unit_free:
        raise UsageError(
            "this model standardises each batch, which a query cannot; train `tsp`, or train with --batch none"
        )


def _usually_carried(model: Model) -> list[str]:
    """The columns that `predict` carries, but for those that only past cases have."""
    roles = model.roles
    wanted = roles.carried - {roles.weight, roles.follow_up, roles.event}
    return [name for name in dict.fromkeys([*roles.identifiers, *sorted(wanted)]) if name in wanted]


def _decision(query: Query, model: Model, probabilities: list[str]) -> str:
    """The first class of least expected cost. Ties fall as in `predict`, which decides in single precision."""
    dialect, decision = query.dialect, model.decision
    labels = [dialect.string(name) for name in model.classes]
    rounded = [query.define("p", f"{p} * {SPLITTER} - ({p} * {SPLITTER} - {p})") for p in probabilities]
    if decision.threshold is not None:
        return case(
            [(f"{rounded[1]} >= {dialect.operand(float(np.float32(decision.threshold)))}", labels[1])], labels[0]
        )
    costs = [
        query.define("cost", total([f"{p} * {dialect.operand(cost)}" for p, cost in zip(rounded, column) if cost]))
        for column in decision.costs.T
    ]
    is_least = [" AND ".join(f"{cost} <= {later}" for later in costs[at + 1 :]) for at, cost in enumerate(costs[:-1])]
    return listed_case(list(zip(is_least, labels)), labels[-1])
