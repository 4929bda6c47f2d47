from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import READ
from fsclf_cli.table_summary import columns_sheet, table_text
from fsclf_cli.terms import terms_text

MOST_LISTED, MOST_NESTED = 200, 12  # items of a list, and of one within another, such as a feature's categories


@command(shared.Roles, shared.Reading, unlisted=[shared.Deciding, shared.Fitting])
def run(
    file: Annotated[str, Argument(metavar="[FILE]"), READ] = "-",
    format: Annotated[
        Literal["table", "json", "csv"],
        Option(metavar="table|json|csv", help="json gives every fact; csv gives the columns, or a model's terms."),
    ] = "table",
    **options: Any,
) -> None:
    """fsclf inspect loans.csv --target status

    Say what a table, a model or an index holds.
    Of a table: each column's role, type, gaps and strength, and the findings that `train` would act on.
    Of a model: how it was made, which columns it needs, and what it computes (a scorecard's points, a linear model's
    coefficients, pairs, or else importances). Also a C4.5 tree, a tuner's trials and the leaderboard of auto.
    """
    subject = _opened(file)
    from fsclf.commands.inspect import inspect
    from fsclf.model.model import Model, require_model

    facts: Any = inspect(subject, **options)
    is_table = facts.get("kind") == "table"
    if format == "json":
        streams.write_json(facts)
    elif format == "csv" and is_table:
        streams.write_tables((columns_sheet(facts), None))
        for finding in facts["findings"]:
            terminal.tell(finding["message"])
    elif format == "csv":
        streams.write_tables((require_model(subject).terms(), None))
    elif is_table:
        streams.write_text(table_text(facts))
    else:
        terms = [terms_text(subject)] if isinstance(subject, Model) else []
        streams.write_text("\n".join([*_lines(facts), *terms]))


def _opened(file: str) -> Any:
    """A model, or what the library should read: a table or an index."""
    source = streams.table(file)
    from fsclf.commands.inspect import MODEL_OPENING, is_table
    from fsclf.retrieval.store.describing import is_index
    from fsclf.runtime import storage

    if isinstance(source, str) and not Path(source).is_fifo():
        return source if is_table(source) or is_index(source) else storage.load(source)
    content = Path(source).read_bytes() if isinstance(source, str) else source.read()  # a pipe can be read only once
    return storage.from_bytes(content, "standard input") if content[:1] == MODEL_OPENING else BytesIO(content)


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    for name, value in facts.items():
        title = terminal.styled(f"{name.replace('_', ' ')}:", terminal.BOLD)
        match value:
            case [*findings] if name == "findings":
                yield from (f"{title} {terminal.inert(finding['message'])}" for finding in findings)
            case [dict() as first, *_]:
                yield f"\n{title}\n{terminal.table(list(first), [list(row.values()) for row in value])}"
            case [*lines] if name == "tree":
                yield "\n".join([f"\n{title}", *map(terminal.inert, lines)])
            case _ if value is not None and (text := _brief(value)):
                yield f"{title} {terminal.inert(text)}"


def _brief(value: Any, most: int = MOST_LISTED) -> str:
    match value:
        case dict():
            nested = any(isinstance(item, dict | list | tuple) for item in value.values())
            pattern = "{} ({})" if nested else "{} {}"
            return _brief([pattern.format(key, _brief(item, MOST_NESTED)) for key, item in value.items()])
        case list() | tuple():
            more = f" and {len(value) - most:,} more" if len(value) > most else ""
            return ", ".join(map(_brief, value[:most])) + more
    return f"{value:.4g}" if isinstance(value, float) else str(value)
