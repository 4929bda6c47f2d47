"""The entry point: finds the command, and turns every expected failure into a line and an exit status."""

import gc
import signal
import sys
from importlib import import_module

import click

from fsclf import FsclfError, UsageError, __version__
from fsclf.errors import nearest
from fsclf_cli import process, terminal

COMMANDS = (
    "split", "select", "train", "predict", "crossval", "evaluate", "drift", "index", "search", "inspect", "methods",
)  # fmt: skip


class _Commands(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        if name not in COMMANDS:
            raise UsageError(f"unknown command {name!r}; {nearest(name, COMMANDS)}")
        return import_module(f"fsclf_cli.commands.{name}").run


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 116})
@click.version_option(__version__, message="fsclf %(version)s")
def fsclf() -> None:
    """\b
    fsclf select fcbf train.csv | fsclf train stacking | fsclf predict - test.csv | fsclf evaluate

    From a table or a photo folder to a model that can be trusted, one small command at a time.

    \b
    To complete commands in bash (or zsh, fish): eval "$(_FSCLF_COMPLETE=bash_source fsclf)"
    """


def run(arguments: list[str]) -> None:
    try:
        fsclf(arguments, prog_name="fsclf")
    except FsclfError as error:
        terminal.fail(str(error), error.status)
    except OSError as error:
        terminal.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        terminal.fail("out of memory; use fewer rows, columns or --jobs", 1)


def main() -> None:
    process.share_the_machine()
    process.keep_freed_memory()
    process.skip_needless_imports()
    for number in (signal.SIGINT, signal.SIGTERM):  # end quietly, but unwind, so that no draft is left behind
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(100_000)  # importing makes many objects and no garbage
    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # nor is there any need to sweep them up on the way out
