"""A trained classifier of table rows."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from fsclf.errors import DataError
from fsclf.fitted.composite import Chain
from fsclf.learning.decision import Decision
from fsclf.model.checks import Watch
from fsclf.model.profile import Profile
from fsclf.runtime.progress import track
from fsclf.runtime.storage import FORMAT, Storable, load
from fsclf.tables.dataset import Columns
from fsclf.tables.matching import Match
from fsclf.tables.reading import Source, read
from fsclf.tables.roles import Roles
from fsclf.tables.table import Block, Table

R = TypeVar("R")


@dataclass(frozen=True, repr=False)
class Model(Storable):
    recipe: str
    columns: Columns  # only those that it needs
    classes: tuple[str, ...]  # the positive one last
    roles: Roles
    chain: Chain
    decision: Decision
    profile: Profile
    origin: dict[str, Any]  # how it was made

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

    def predict_proba(self, data: Source, allow_missing: bool = False) -> np.ndarray:
        """A row of probabilities for each row of a DataFrame or a file."""
        match = self.match(read(data), allow_missing)
        return np.vstack(list(self.score_blocks(match, lambda block, X, probabilities: probabilities)), dtype=float)

    def predict(self, data: Source, allow_missing: bool = False) -> np.ndarray:
        """The class of least expected cost for each row."""
        return self.classes_[self.decision.decide(self.predict_proba(data, allow_missing))]

    def match(self, table: Table, allow_missing: bool) -> Match:
        empty = [self.columns.names[at] for at in np.flatnonzero(~self.profile.counts[:, :-1].any(axis=1))]
        return Match.of(table, self.columns, self.roles, allow_missing, empty)

    def score_blocks(self, match: Match, finish: Callable[[Block, np.ndarray, np.ndarray], R]) -> Iterator[R]:
        """What `finish` makes of each block, its features and their probabilities. Warnings follow the last."""
        watch = Watch(self.profile, match)

        def score(block: Block) -> tuple[R, np.ndarray, Counter[str]]:
            X, new = match.read(block)
            return finish(block, X, self.score_features(X)), X, new

        for result, X, new in track(match.table.map(score), "scoring: blocks"):
            watch.see(X, new)
            yield result
        watch.warn()

    def score_features(self, X: np.ndarray) -> np.ndarray:
        return self.decision.probabilities(self.chain.predict_proba(X))

    def describe(self) -> dict[str, Any]:
        """What `fsclf inspect` shows."""
        costs = {name: dict(zip(self.classes, row.tolist())) for name, row in zip(self.classes, self.decision.costs)}
        return {
            "kind": "model",
            "format": FORMAT,
            "recipe": self.recipe,
            "target": self.roles.target,
            "positive": self.classes[-1] if len(self.classes) == 2 else self.roles.positive,
            **self.origin,
            "digest": f"{self.profile.digest:x}",
            "costs": costs,
            "carried": sorted(self.roles.carried),
            "columns": list(self.columns.names),
            "categories": self.columns.categories,
            **self.chain.notes,
        }


def require_model(given: object) -> Model:
    """A model of tables, opened first if it is given as a path."""
    loaded = load(given) if isinstance(given, str | os.PathLike) else given
    if not isinstance(loaded, Model):
        raise DataError("this model matches images with text, so it scores no table; use it with `fsclf index --model`")
    return loaded
