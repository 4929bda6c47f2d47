from typing import Annotated

from typer import Option

from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command


@command()
def run(
    table: Annotated[str, Option(metavar="NAME", help="The table or view that holds the rows to score.")],
    model: shared.ModelFile = "-",
    dialect: Annotated[
        str, Option(metavar="NAME", help="postgres, sqlite, duckdb, or another of sqlglot's.")
    ] = "postgres",
    keep: Annotated[
        list[str] | None,
        Option(metavar="COL", help="Carry this column, in place of those that the model carries; '' for none."),
    ] = None,
    output: shared.Output = None,
) -> None:
    """fsclf export card.joblib --table applications --dialect postgres

    Write a model as one SQL query, which scores a table as predict does.
    For scorecard, linear models, c45, rf, xgboost, their tuned kinds and tsp, after any selection.
    """
    from fsclf.model.model import require_model

    streams.write_text(require_model(streams.model(model)).to_sql(table, dialect, keep=keep), output)
