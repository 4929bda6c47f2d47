from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command
from fsclf_cli.options import WRITTEN, file_option


@command(shared.Fitting, shared.Roles, shared.Reading, shared.Cluster)
def run(
    recipe: Annotated[str, Argument(metavar="RECIPE")],
    data: shared.Data = "-",
    output: shared.Output = None,
    report: Annotated[Path | None, file_option(help="Write each feature's score and outcome."), WRITTEN] = None,
    plot: Annotated[Path | None, file_option(help="Draw the kept features by class, as PNG or SVG."), WRITTEN] = None,
    plain: shared.Plain = False,
    **options: Any,
) -> None:
    """fsclf select fcbf train.csv --report genes.csv | fsclf train stacking -o model.joblib

    Write a table without the features that a recipe drops.
    RECIPE is steps that keep columns, such as anova, stable, fcbf or pcorr+bp.
    The other cells are unchanged. To learn how well the selection works, use `fsclf crossval fcbf+svm`.
    """
    source = streams.table(data)
    from fsclf import select

    selected = select(recipe, source, plain=plain, **options)
    if plot:
        selected.save_plot(plot)
    streams.write_tables((selected.table, output), *([(selected.report, report)] if report else []))
