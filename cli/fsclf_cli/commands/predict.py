from typing import Annotated, Any

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command
from fsclf_cli.options import count_option


@command(shared.Carrying, shared.Reading)
def run(
    model: shared.ModelFile,
    data: shared.Data = "-",
    output: shared.Output = None,
    explain: Annotated[int, count_option("Add each row's N strongest reasons.")] = 0,
    allow_missing: shared.AllowMissing = False,
    **options: Any,
) -> None:
    """fsclf predict model.joblib new.csv --explain 3 -o scores.csv

    Score a table with a model.
    A row per input row: the carried columns, actual if there is a label, predicted, and a probability per class.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import predict

    predictions = predict(loaded, source, explain=explain, allow_missing=allow_missing, **options)
    streams.write_tables((predictions, output))
