"""An evaluation: the result of each contender on each data set, the tests between them, and the ways to show them."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fsclf.runtime.files import PathLike
from fsclf.tables.writing import Sheet
from fsclf.validation import requirements
from fsclf.validation.comparing import Test
from fsclf.validation.metrics.scoring import METRICS
from fsclf.validation.predictions.reading import Entry
from fsclf.validation.results import Result

if TYPE_CHECKING:
    from fsclf.model.model import Model


@dataclass(frozen=True)
class Evaluation:
    results: list[Result]
    """One for each data set and contender, with the best contender first."""
    tests: list[Test]
    metric: str
    """What the contenders are ranked and tested by."""
    entries: list[Entry]
    """The predictions behind the results, in the order in which they were given."""
    cutoffs: Sheet | None = None
    """If asked for: what each cut-off approves, catches and costs."""
    fairness: Sheet | None = None
    """If asked for: the approvals, errors and calibration of each group."""
    model: "Model | None" = None
    cost: str | float | None = None

    def __repr__(self) -> str:
        return f"<fsclf evaluation: {len(self.results)} results, ranked by {self.metric}>"

    def check(self, *require: str) -> None:
        """Raise `CheckFailed` unless every result meets every limit, such as `roc_auc=0.8`."""
        requirements.check(self.results, require)

    @property
    def table(self) -> Sheet:
        """The results as a flat table."""
        metrics = [*METRICS]
        columns = self._columns("dataset", "recipe", "positive", "n", *metrics) | self._ends(metrics)
        columns |= self._columns("observed_rate", "mean_probability")
        if any("concordance" in result for result in self.results):
            columns |= self._columns("concordance") | self._ends(["concordance"])
        return Sheet(columns, report=True)

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --format json` writes."""
        sheets = {"cutoffs": self.cutoffs, "fairness": self.fairness}
        asked_for = {name: records(sheet) for name, sheet in sheets.items() if sheet is not None}
        return {"results": self.results, "tests": self.tests, **asked_for}

    def to_html(self) -> str:
        """The validation report, as one self-contained page."""
        from fsclf.reports.page.rendering import render

        return render(self)

    def save_plot(self, path: PathLike) -> None:
        """Draw the curves into a PNG or SVG file."""
        from fsclf.reports.plots import save_curves

        save_curves([self.entry_of(result) for result in self.results], self.results, path)

    def entry_of(self, result: Result) -> Entry:
        """The predictions behind a result."""
        key = result["dataset"], result["recipe"]
        return next(entry for entry in self.entries if (entry.dataset, entry.recipe) == key)

    def _columns(self, *names: str) -> dict[str, list[Any]]:
        return {name: [result.get(name) for result in self.results] for name in names}

    def _ends(self, metrics: list[str]) -> dict[str, list[Any]]:
        columns = {}
        for name in metrics:
            ends = [result["intervals"].get(name) or (None, None) for result in self.results]
            columns[f"{name}_low"], columns[f"{name}_high"] = map(list, zip(*ends))
        return columns


def records(sheet: Sheet, entry: Entry | None = None) -> list[dict[str, Any]]:
    """The rows of a table, or those of one entry, each as a dictionary."""
    rows = [dict(zip(sheet.columns, row)) for row in sheet.as_rows()]
    return [row for row in rows if entry is None or (row["dataset"], row["recipe"]) == (entry.dataset, entry.recipe)]
