import sys
from typing import Annotated, Any

from typer import Argument, Option

from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command


class Deciding(shared.Deciding):
    """Probabilities and decisions"""

    min_recall: Annotated[float, Option(metavar="R", help="Set the cost so that this share of positives is caught.")]


class Fitting(shared.Fitting):
    """Fitting"""

    gap: shared.Gap


class Captions:
    """Captioned photos"""

    images: shared.Images
    device: shared.Device


@command(Deciding, Fitting, shared.Roles, shared.Reading, Captions, shared.Cluster)
def run(
    recipe: Annotated[str, Argument(metavar="RECIPE")],
    data: shared.Data = "-",
    output: shared.Output = None,
    **options: Any,
) -> None:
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
