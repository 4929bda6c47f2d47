import json
from typing import Annotated, Any

from typer import Option

from fsclf_cli import streams, terminal
from fsclf_cli.options import AllowMissing, Data, Format, ModelFile, Output, command, reading


@command(reading)
def run(
    model: ModelFile,
    data: Data = "-",
    max_psi: Annotated[
        float | None, Option(min=0, metavar="PSI", help="Exit with status 3 on a larger shift that is beyond chance.")
    ] = None,
    format: Format = "table",
    output: Output = None,
    allow_missing: AllowMissing = False,
    **options: Any,
) -> None:
    """fsclf drift model.joblib tonight.csv --max-psi 0.25

    Measure how far a table has moved from a model's training rows.
    The population stability index of the score and of each feature, with missing values and new categories.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import drift

    found = drift(loaded, source, allow_missing=allow_missing, **options)
    header, rows = list(found.columns), found.as_rows()
    if format == "csv" or (output and format == "table" and output.suffix != ".txt"):
        streams.write_tables((found, output))
    elif format == "json":
        streams.write_text(json.dumps({"n": found.rows, "results": [dict(zip(header, r)) for r in rows]}, indent=2), output)
    else:
        streams.write_text(terminal.table(header, rows), output)
    if max_psi is not None:
        found.check(max_psi)
