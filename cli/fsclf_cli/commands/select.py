from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf_cli import streams
from fsclf_cli.options import Data, Output, Plain, carrying, command, fitting, reading, roles


@command(fitting, carrying, roles, reading)
def run(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="Steps that keep columns, such as fcbf or pcorr+bp.")],
    data: Data = "-",
    output: Output = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write each feature's score and outcome.")] = None,
    plain: Plain = False,
    **options: Any,
) -> None:
    """fsclf select fcbf train.csv --report genes.csv | fsclf train stacking -o model.joblib

    Write a table without the features that a recipe drops.
    The other cells are unchanged. To learn how well the selection works, use `fsclf crossval fcbf+svm`.
    """
    source = streams.table(data)
    from fsclf import select

    selected = select(recipe, source, plain=plain, **options)
    streams.write_tables((selected.table, output), *([(selected.report, report)] if report else []))
