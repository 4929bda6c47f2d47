"""The entry point: assembles the commands, and turns every expected failure into a line and an exit status."""

import signal
import sys
from importlib import import_module

import typer

from fsclf import FsclfError, __version__
from fsclf_cli import process, terminal

COMMANDS = (
    "split", "select", "train", "predict", "crossval", "evaluate", "drift", "index", "search", "inspect", "methods",
)  # fmt: skip


def overview(version: bool = typer.Option(False, "--version", help="Show the version and exit.")) -> None:
    """fsclf select fcbf train.csv | fsclf train stacking | fsclf predict - test.csv | fsclf evaluate

    From a table or a photo folder to a model that can be trusted, one small command at a time.
    """
    if version:
        print(f"fsclf {__version__}")
        raise typer.Exit


def application(*names: str) -> typer.Typer:
    """The parser, holding only the named commands if any are given."""
    app = typer.Typer(
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(overview)
    for name in names or COMMANDS:
        run = import_module(f"fsclf_cli.commands.{name}").run
        app.command(name, short_help=run.__doc__.split("\n\n")[1].strip().partition("\n")[0])(run)
    return app


def run(arguments: list[str]) -> None:
    try:
        application(*(name for name in arguments[:1] if name in COMMANDS))(arguments, prog_name="fsclf")
    except FsclfError as error:
        terminal.fail(str(error), error.status)
    except OSError as error:
        terminal.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        terminal.fail("out of memory; use fewer rows, columns or --jobs", 1)


def main() -> None:
    process.share_the_machine()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinds, so no draft is left behind
    run(sys.argv[1:])
