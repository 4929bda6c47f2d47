"""A trained classifier of table rows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fsclf.errors import DataError, UsageError
from fsclf.fitted.composite import Chain
from fsclf.learning.blanks import fill_blanks
from fsclf.learning.decision import Decision, cost_matrix
from fsclf.model.profile import Profile
from fsclf.model.scoring import Scoring
from fsclf.runtime.files import PathLike
from fsclf.runtime.storage import FORMAT, Storable, load
from fsclf.tables.cohorts.reference import Reference, adjusted
from fsclf.tables.dataset import Columns
from fsclf.tables.matching import Match
from fsclf.tables.reading import Source, read
from fsclf.tables.reshaping import lying_as, with_sorted_namesakes
from fsclf.tables.roles import NO_BATCHES, YES, Roles
from fsclf.tables.table import Table
from fsclf.tables.writing import Sheet

if TYPE_CHECKING:
    from fsclf.model.anatomy import Anatomy


@dataclass(frozen=True, repr=False)
class Model(Storable):
    """What `train` gives and `load` opens: all that is needed to score rows, and to check them."""

    recipe: str
    columns: Columns  # only those that it needs
    classes: tuple[str, ...]  # the positive one last
    roles: Roles
    chain: Chain
    decision: Decision
    profile: Profile
    origin: dict[str, Any]  # how it was made
    neutral: np.ndarray | None = None  # what each feature's blanks are scored as; NaN where they stay blank
    unit_free: bool = False  # whether it only compares features within a row, so that their units do not matter
    reference: Reference | None = None  # the scale to which counts and batches are brought; format 1 has none

    def __repr__(self) -> str:
        return f"<fsclf model {self.recipe}: {len(self.columns.names):,} features, classes {list(self.classes)}>"

    @property
    def classes_(self) -> np.ndarray:
        """The labels in the order of `predict_proba`'s columns, as numbers or booleans where they are written so."""
        if {name.lower() for name in self.classes} == {"true", "false"}:
            return np.array([name.lower() == "true" for name in self.classes])
        if all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in self.classes):
            return np.array([int(name) for name in self.classes])
        return np.array(self.classes, dtype=object)

    @property
    def digest(self) -> str:
        """The SHA-256 of the file that `save` writes."""
        from hashlib import sha256

        return sha256(self.to_bytes()).hexdigest()

    def predict_proba(self, data: Source, allow_missing: bool = False, *, allow_shift: bool = False) -> np.ndarray:
        """The probabilities for a DataFrame or a file, as rows by classes in the order of `classes_`.

        Args:
            data: A table with the model's columns.
            allow_missing: Impute the columns that the table lacks or leaves empty.
            allow_shift: Score a table that looks to be in other units.
        """
        scoring = Scoring(self, self.match(read(data), allow_missing), allow_missing, allow_shift)
        return np.vstack(list(scoring.map(lambda block, X, probabilities: probabilities)), dtype=float)

    def predict(
        self,
        data: Source,
        allow_missing: bool = False,
        *,
        allow_shift: bool = False,
        cost: str | float | PathLike | None = None,
        threshold: float | None = None,
    ) -> np.ndarray:
        """The class of least expected cost for each row. See `predict_proba` and `with_decision` for the keywords."""
        decision = self.with_decision(cost=cost, threshold=threshold).decision
        return self.classes_[decision.decide(self.predict_proba(data, allow_missing, allow_shift=allow_shift))]

    def with_decision(self, *, cost: str | float | PathLike | None = None, threshold: float | None = None) -> "Model":
        """A model with the same probabilities and another decision. With neither keyword, it is this one.

        Args:
            cost: `balanced`, `equal`, the cost of a miss against a false alarm, or the file of a matrix.
            threshold: Of two classes, predict the positive one wherever its probability is at least this.
        """
        if cost is None and threshold is None:
            return self
        if threshold is None:
            costs = cost_matrix(str(cost), self.classes, self._population_shares())
        elif cost is not None or not 0 <= threshold <= 1:
            raise UsageError("--threshold is a probability from 0 to 1, such as 0.2, and takes the place of --cost")
        elif len(self.classes) > 2:
            raise UsageError(f"--threshold needs two classes, and this model has {len(self.classes)}; use --cost")
        else:
            costs = np.array([[0, threshold], [1 - threshold, 0]], dtype=float)  # those that imply the threshold
        rule = {"cost": None if cost is None else str(cost), "threshold": threshold, "min_recall": None}
        decision = replace(self.decision, costs=costs, threshold=threshold)
        return replace(self, decision=decision, origin=self.origin | rule)

    def terms(self) -> Sheet:
        """What the model computes: a scorecard's points, a linear model's coefficients, pairs, or else importances."""
        from fsclf.model.terms import terms

        return terms(self)

    def to_sql(self, table: str, dialect: str = "postgres", *, keep: str | Sequence[str] | None = None) -> str:
        """One SELECT that scores the rows of a table or view, with the columns that `predict` gives.

        Args:
            table: Its name, after that of its schema and a point if need be.
            dialect: `postgres`, `sqlite`, `duckdb`, or another of sqlglot's.
            keep: The columns to carry, in place of the model's identifiers, kept columns, group and period.
        """
        from fsclf.model.sql.export import to_sql

        return to_sql(self, table, dialect, [keep] if isinstance(keep, str) else keep)

    @cached_property
    def anatomy(self) -> "Anatomy":
        from fsclf.model.anatomy import Anatomy

        return Anatomy.of(self.chain, len(self.columns.names))

    def match(self, table: Table, allow_missing: bool) -> Match:
        """Find the model's features in a table. Those that had no values in training are not looked for."""
        unused = [self.columns.names[feature] for feature in np.flatnonzero(self.profile.missing_shares == 1)]
        table = lying_as(table, self.columns.names)
        if self.reference is None:
            if table.roles.batch not in (None, NO_BATCHES):
                raise UsageError("--batch needs a model from this version of fsclf; train it again")
            return Match.of(table, self.columns, self.roles, allow_missing, unused)
        match = Match.of(with_sorted_namesakes(table), self.columns, self.roles, allow_missing, unused)
        return adjusted(match, self.reference, self.roles, self.unit_free)

    def fill_blanks(self, X: np.ndarray) -> np.ndarray:
        """The features as the chain gets them. Nothing else happens to a row between reading and the chain."""
        return fill_blanks(X, self.neutral)

    def score_features(self, X: np.ndarray) -> np.ndarray:
        """The probabilities as they are printed, for features that have been read."""
        return self.decision.probabilities(self.chain.predict_proba(self.fill_blanks(X)))

    def describe(self) -> dict[str, Any]:
        """What `fsclf inspect` shows."""
        costs = {name: dict(zip(self.classes, row.tolist())) for name, row in zip(self.classes, self.decision.costs)}
        return {
            "kind": "model",
            "format": FORMAT,
            "recipe": self.recipe,
            "target": self.roles.target,
            "positive": self.classes[-1] if len(self.classes) == 2 else next(iter(self.roles.positive), None),
            **self.origin,
            "digest": self.digest,
            "data_digest": f"{self.profile.digest:x}",
            "costs": costs,
            "counts": self.roles.counts == YES,
            "batch": self.roles.named_batch,
            "follow_up": self.roles.follow_up,
            "within": self.roles.within and float(self.roles.within),
            "carried": sorted(self.roles.carried),
            "columns": list(self.columns.names),
            "categories": self.columns.categories,
            **self.chain.notes,
        }

    def _population_shares(self) -> np.ndarray:
        if self.decision.shares is not None:
            return self.decision.shares
        counts = np.array([self.origin["classes"][name] for name in self.classes])  # a model of format 1
        return counts / counts.sum() * self.decision.shift


def require_model(model: object) -> Model:
    """A model of tables, opened first if it is given as a path."""
    loaded = load(model) if isinstance(model, str | os.PathLike) else model
    if not isinstance(loaded, Model):
        raise DataError("this model matches images with text, so it scores no table; use it with `fsclf index --model`")
    return loaded
