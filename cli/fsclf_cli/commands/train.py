import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf import UsageError
from fsclf_cli import process, streams
from fsclf_cli.options import Data, Output, cluster, carrying, command, deciding, fitting, reading, roles


def training(
    min_recall: Annotated[
        float | None, Option(metavar="R", help="Set the cost so that this share of positives is caught.")
    ] = None,
    images: Annotated[Path | None, Option(metavar="DIR", help="Where a captions table's images are.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="For images: auto (default), cpu or cuda.")] = None,
) -> None: ...


@command(deciding, training, fitting, carrying, roles, reading, cluster)
def run(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="Such as fcbf+stacking; `fsclf methods` lists the steps.")],
    data: Data = "-",
    output: Output = None,
    **options: Any,
) -> None:
    """fsclf train fcbf+stacking train.csv -o model.joblib

    Fit a recipe and write the model.
    DATA is a labelled table or, for cae, siglip+cae and siglip+cca, a table of captions.
    """
    if output is None and sys.stdout.isatty():
        raise UsageError("a model is not for reading at a terminal; pass -o model.joblib, or pipe it to `fsclf predict -`")
    source = streams.table(data)
    if "xgboost" in recipe:
        process.start_xgboost()
    from fsclf import train

    with streams.destination(output) as file:  # opened first, so that a bad path costs no training
        file.write(train(recipe, source, **options).to_bytes())
