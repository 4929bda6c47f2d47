"""`select`: a table without the features that a recipe drops, and the reason for each."""

from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, Unpack

import numpy as np

from fsclf.commands.keywords import FittingOptions
from fsclf.commands.training_set import set_up
from fsclf.learning.recipe import Recipe
from fsclf.learning.stages import NothingSignificant, Stage
from fsclf.learning.trust import passed_on_trust, trust_in
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log
from fsclf.steps.parsing import parse
from fsclf.tables.reading import Source
from fsclf.tables.results import Writable
from fsclf.tables.writing import Excerpt, Sheet

if TYPE_CHECKING:
    import pandas as pd

MOST_SUMMARY_LINES = 25


@dataclass(frozen=True)
class Selected(Writable):
    """The narrower table, and how it came about."""

    table: Excerpt
    features: tuple[str, ...]  # those kept
    recipe: Recipe
    stage: Stage
    offered: tuple[str, ...]

    def write(self, file: IO[bytes], name: PathLike | None = None) -> None:
        self.table.write(file, name)

    def to_frame(self) -> "pd.DataFrame":
        return self.table.to_frame()

    def save_plot(self, path: PathLike) -> None:
        """Draw the kept features as a heat map by class, into a PNG or SVG file."""
        from fsclf.reports.heat_map import save_heat_map

        save_heat_map(self.stage.data, self.recipe.text, path)

    @property
    def report(self) -> Sheet:
        """A row for every input feature, from the step that dropped it, or else from the last."""
        count = len(self.offered)
        columns: dict[str, Any] = {"feature": self.offered, "selected": np.isin(np.arange(count), self.stage.kept)}
        for step, (seen, outcome) in zip(self.recipe.names, self.stage.selections):
            facts = {"step": step, "score": outcome.scores, "reason": outcome.reasons, **outcome.details}
            for name, values in facts.items():
                columns.setdefault(name, np.full(count, None))[seen] = values
        if descriptions := self.table.table.descriptions:
            columns["description"] = [descriptions.get(name) for name in self.offered]
        return Sheet(columns, report=True)


def select(recipe: str, data: Source, *, plain: bool = False, **options: Unpack[FittingOptions]) -> Selected:
    """Choose features by a recipe of selection steps, such as `fcbf:top=20`.

    With `plain`, the table that results lacks the `_fsclf` column, which passes the roles on.
    """
    parsed = parse(recipe).require_selection()
    labelled, training = set_up([parsed], data, **options)
    try:
        stage = training.stage(parsed.leading_steps)
    except NothingSignificant as empty:
        stage = empty.stage
    summarise(parsed, stage)
    table, offered, kept = labelled.table, labelled.data.columns.names, stage.data.columns.names
    biased_by, trust = table.roles.selected, passed_on_trust(table)
    if any(step.sees_labels for step in parsed.steps):
        biased_by = f"{biased_by}+{recipe}" if biased_by else recipe
        trust *= trust_in(stage.data, len(offered)) if kept else 1
    excerpt = labelled.excerpt(kept, None, plain, selected=biased_by, trust=f"{trust:.2g}" if trust < 1 else None)
    return Selected(excerpt, kept, parsed, stage, offered)


def summarise(recipe: Recipe, stage: Stage) -> None:
    for step, (seen, outcome) in zip(recipe.names, stage.selections):
        log.info(f"{step} kept {outcome.selected.sum():,} of {len(seen):,} features")
        for line in outcome.summary[:MOST_SUMMARY_LINES]:
            log.info(f"  {line}")
        if len(outcome.summary) > MOST_SUMMARY_LINES:
            log.info("  (the other groups are in the report of `select`)")
        if outcome.warning:
            log.warning(f"{step}: {outcome.warning}")
