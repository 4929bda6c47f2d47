from pathlib import Path
from typing import Any

from click import option

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import command, count


@command(
    shared.model,
    shared.data,
    shared.output,
    option("--explain", **count(), help="Add each row's N strongest reasons."),
    shared.allow_missing,
    *shared.CARRYING,
    *shared.READING,
)
def run(model: str, data: str, output: Path | None, **options: Any) -> None:
    """fsclf predict model.joblib new.csv --explain 3 -o scores.csv

    Score a table with a model.
    A row per input row: the carried columns, actual if there is a label, predicted, and a probability per class.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import predict

    streams.write_tables((predict(loaded, source, **options), output))
