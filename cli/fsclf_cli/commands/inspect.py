from collections.abc import Iterator
from typing import Annotated, Any, Literal

from typer import Argument, Option

from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import READ
from fsclf_cli.terms import terms_text

MOST_LISTED = 200


@command()
def run(
    file: Annotated[str, Argument(metavar="[FILE]"), READ] = "-",
    format: Annotated[
        Literal["table", "json", "csv"],
        Option(metavar="table|json|csv", help="json gives every fact; csv gives what a model computes."),
    ] = "table",
) -> None:
    """fsclf inspect model.joblib

    Say what a model or an index is, how it was made, and which columns it needs.
    Shows what a model computes: a scorecard's points, a linear model's coefficients, pairs, or else importances.
    Also shows a C4.5 tree, a tuner's trials and the leaderboard of auto.
    """
    from fsclf.commands.inspect import inspect
    from fsclf.model.model import Model, require_model
    from fsclf.retrieval.store.describing import is_index

    subject = streams.model(file) if file == "-" or not is_index(file) else file
    if format == "csv":
        streams.write_tables((require_model(subject).terms(), None))
    elif format == "json":
        streams.write_json(inspect(subject))
    else:
        terms = [terms_text(subject)] if isinstance(subject, Model) else []
        streams.write_text("\n".join([*_lines(inspect(subject)), *terms]))


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    for name, value in facts.items():
        title = terminal.styled(f"{name.replace('_', ' ')}:", terminal.BOLD)
        match value:
            case [dict() as first, *_]:
                yield f"\n{title}\n{terminal.table(list(first), [list(row.values()) for row in value])}"
            case [*lines] if name == "tree":
                yield "\n".join([f"\n{title}", *map(terminal.inert, lines)])
            case _ if value is not None and (text := _brief(value)):
                yield f"{title} {terminal.inert(text)}"


def _brief(value: Any) -> str:
    match value:
        case dict():
            nested = any(isinstance(item, dict | list | tuple) for item in value.values())
            return _brief(
                [f"{key} ({_brief(item)})" if nested else f"{key} {_brief(item)}" for key, item in value.items()]
            )
        case list() | tuple():
            more = f" and {len(value) - MOST_LISTED:,} more" if len(value) > MOST_LISTED else ""
            return ", ".join(map(_brief, value[:MOST_LISTED])) + more
    return f"{value:.4g}" if isinstance(value, float) else str(value)
