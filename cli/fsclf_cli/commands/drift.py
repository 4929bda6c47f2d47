from pathlib import Path
from typing import Any

from click import option

from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.options import command


@command(
    shared.model,
    shared.data,
    option("--max-psi", type=float, metavar="PSI", help="Exit with status 3 on a larger shift that is beyond chance."),
    shared.format,
    shared.output,
    shared.allow_missing,
    *shared.READING,
)
def run(model: str, data: str, max_psi: float | None, format: str, output: Path | None, **options: Any) -> None:
    """fsclf drift model.joblib tonight.csv --max-psi 0.25

    Measure how far a table has moved from a model's training rows.
    The population stability index of the score and of each feature, with missing values and new categories.
    """
    loaded, source = streams.model_and_table(model, data)
    from fsclf import drift

    found = drift(loaded, source, **options)
    header, rows = list(found.columns), found.as_rows()
    if format == "csv":
        streams.write_tables((found, output))
    elif format == "json":
        streams.write_json({"n": found.rows, "results": [dict(zip(header, row)) for row in rows]}, output)
    else:
        streams.write_text(terminal.table(header, rows), output)
    if max_psi is not None:
        found.check(max_psi)
