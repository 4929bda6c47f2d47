"""The entry point: finds the command, and turns every expected failure into a line and an exit status."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fsclf import FsclfError, UsageError, __version__
from fsclf.errors import nearest
from fsclf_cli import imports, process, terminal
from fsclf_cli.command import Command
from fsclf_cli.help import HELP_SETTINGS, write_panels

PANELS = {
    "Build a model": ("split", "select", "train", "predict", "export"),
    "Judge it": ("crossval", "evaluate", "drift"),
    "Search photos": ("index", "search"),
    "Look things up": ("inspect", "methods"),
}
COMMANDS = tuple(name for names in PANELS.values() for name in names)
COMPLETION_VARIABLE = "_FSCLF_COMPLETE"


def find_command(name: str) -> Command:
    if name not in COMMANDS:
        raise UsageError(f"unknown command {name!r}; {nearest(name, COMMANDS)}")
    return import_module(f"fsclf_cli.commands.{name}").run


class _Commands(TyperGroup):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        return find_command(cmd_name).for_typer(cmd_name)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        panels = {title: [(name, find_command(name).summary) for name in names] for title, names in PANELS.items()}
        write_panels(formatter, panels)


app = typer.Typer(
    cls=_Commands, context_settings=HELP_SETTINGS, no_args_is_help=True, add_completion=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"fsclf {__version__}")
        raise typer.Exit


@app.callback()
def fsclf(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """\b
    fsclf select fcbf train.csv | fsclf train stacking | fsclf predict - test.csv | fsclf evaluate

    From a table or a photo folder to a model that can be trusted, one small command at a time.

    \b
    To complete commands in bash (or zsh, fish): eval "$(_FSCLF_COMPLETE=bash_source fsclf)"
    """


def _prepare_completion(request: str) -> None:
    """Load typer's support for the shells. It spells the request `bash_source` as `source_bash`."""
    from typer.completion import completion_init

    completion_init()
    if request.endswith("_source"):
        os.environ[COMPLETION_VARIABLE] = f"source_{request.removesuffix('_source')}"


def run(arguments: list[str]) -> None:
    if request := os.environ.get(COMPLETION_VARIABLE):
        _prepare_completion(request)
    try:
        typer.main.get_command(app)(arguments, prog_name="fsclf")
    except FsclfError as error:
        terminal.fail(str(error), error.status)
    except OSError as error:
        terminal.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        terminal.fail("out of memory; use fewer rows, columns or --jobs", 1)


def main() -> None:
    process.replace_closed_streams()
    process.unwind_on_signals()
    process.share_the_machine()
    process.keep_freed_memory()
    imports.skip_optional_packages()
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    try:
        run(sys.argv[1:])
    finally:
        process.drop_unwritten_output()
        gc.freeze()  # nor is there any need to sweep them up on the way out
