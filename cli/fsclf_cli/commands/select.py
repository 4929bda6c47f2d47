from pathlib import Path
from typing import Any

from click import argument, option

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import WRITTEN, command


@command(
    argument("recipe"),
    shared.data,
    shared.output,
    option("--report", **WRITTEN, help="Write each feature's score and outcome."),
    shared.plain,
    *shared.FITTING,
    *shared.ROLES,
    *shared.READING,
)
def run(recipe: str, data: str, output: Path | None, report: Path | None, **options: Any) -> None:
    """fsclf select fcbf train.csv --report genes.csv | fsclf train stacking -o model.joblib

    Write a table without the features that a recipe drops.
    RECIPE is steps that keep columns, such as fcbf or pcorr+bp. The other cells are unchanged.
    To learn how well the selection works, use `fsclf crossval fcbf+svm`.
    """
    source = streams.table(data)
    from fsclf import select

    selected = select(recipe, source, **options)
    streams.write_tables((selected.table, output), *([(selected.report, report)] if report else []))
