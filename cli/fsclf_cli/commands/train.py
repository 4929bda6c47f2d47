import sys
from pathlib import Path
from typing import Any

from click import argument, option

from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import command


@command(
    argument("recipe"),
    shared.data,
    shared.output,
    *shared.DECIDING,
    option("--min-recall", type=float, metavar="R", help="Set the cost so that this share of positives is caught."),
    *shared.FITTING,
    *shared.ROLES,
    *shared.READING,
    shared.images,
    shared.device,
    shared.scheduler,
)
def run(recipe: str, data: str, output: Path | None, **options: Any) -> None:
    """fsclf train fcbf+stacking train.csv -o model.joblib

    Fit a recipe and write the model.
    DATA is a labelled table or, for cae, siglip+cae and siglip+cca, a table of captions.
    `fsclf methods` lists the steps.
    """
    if output is None and sys.stdout.isatty():
        raise UsageError("a model cannot go to a terminal; pass -o model.joblib, or pipe it to `fsclf predict -`")
    source = streams.table(data)
    from fsclf import train

    with streams.destination(output) as file:  # opened first, so that a bad path costs no training
        file.write(train(recipe, source, **options).to_bytes())
