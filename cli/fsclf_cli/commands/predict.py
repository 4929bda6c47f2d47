from typing import Annotated, Any

from typer import Option

from fsclf_cli import streams
from fsclf_cli.options import AllowMissing, Data, ModelFile, Output, carrying, command, reading


@command(carrying, reading)
def run(
    model: ModelFile,
    data: Data = "-",
    output: Output = None,
    explain: Annotated[int, Option(min=0, metavar="K", help="Add each row's K strongest reasons.")] = 0,
    allow_missing: AllowMissing = False,
    **options: Any,
) -> None:
    """fsclf predict model.joblib new.csv --explain 3 -o scores.csv

    Score a table with a model.
    A row per input row: the carried columns, actual if there is a label, predicted, and a probability per class.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import predict

    streams.write_tables((predict(loaded, source, explain=explain, allow_missing=allow_missing, **options), output))
