from typing import Annotated, Any

from typer import Option

from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command


@command(shared.Reading)
def run(
    model: shared.ModelFile,
    data: shared.Data = "-",
    max_psi: Annotated[
        float | None, Option(metavar="PSI", help="Exit with status 3 on a larger shift that is beyond chance.")
    ] = None,
    format: shared.Format = None,
    output: shared.Output = None,
    allow_missing: shared.AllowMissing = False,
    **options: Any,
) -> None:
    """fsclf drift model.joblib tonight.csv --max-psi 0.25

    Measure how far a table has moved from a model's training rows.
    The population stability index of the score and of each feature, which way each moved, and its new values.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import drift

    found = drift(loaded, source, allow_missing=allow_missing, **options)
    format = shared.chosen_format(format, output)
    header, rows = list(found.columns), found.as_rows()
    if format == "csv":
        streams.write_tables((found, output))
    elif format == "json":
        streams.write_json({"n": found.rows, "results": [dict(zip(header, row)) for row in rows]}, output)
    else:
        streams.write_text(terminal.table(header, rows), output)
    if max_psi is not None:
        found.check(max_psi)
