"""What every command does around its own work, and how a function and some panels of options become one."""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args, get_type_hints

import typer

from fsclf import UsageError
from fsclf.runtime.parallel import workers
from fsclf_cli import overwriting, process, terminal
from fsclf_cli.help import HELP_SETTINGS, PanelledCommand
from fsclf_cli.options import READ, WRITTEN, Running


class _StrictCommand(PanelledCommand):
    """Refuses two different values for an option that takes one, of which the parser would keep only the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        parameters: list[Any] = self.params
        single = [p for p in parameters if p.param_type_name == "option" and not (p.multiple or p.is_flag)]
        parser = self.make_parser(ctx)
        for option in map(copy, single):
            option.multiple = True
            option.add_to_parser(parser, ctx)
        values = parser.parse_args(list(args))[0]
        for option in single:
            if len(distinct := list(dict.fromkeys(values.get(option.name, ())))) > 1:
                name = max(option.opts, key=len)
                raise UsageError(f"{name} takes one value, but was given {distinct[0]!r} and {distinct[1]!r}")
        return super().parse_args(ctx, args)


@dataclass(frozen=True)
class Command:
    """A function whose docstring is an example, a summary and any more help.

    The function gets the parameters that it names, and as `**options` those of its panels that the user gave, so
    that their defaults are the library's own.
    """

    function: Callable[..., None]
    panels: tuple[type, ...]
    unlisted: Sequence[type]  # panels whose other options are accepted, but seldom apply and so are not in the help

    @property
    def summary(self) -> str:
        return self._docstring.split("\n")[2]

    @property
    def _docstring(self) -> str:
        return inspect.getdoc(self.function) or ""

    def for_typer(self, name: str) -> Any:
        """The parser of this command. Only the one that is run is ever built."""
        signature = inspect.signature(self.function)
        own = {key: each for key, each in signature.parameters.items() if each.kind is not each.VAR_KEYWORD}
        parameters = dict(own)
        for panel in (*self.panels, Running, *self.unlisted):
            for parameter in _parameters_of(panel, hidden=panel in self.unlisted):
                parameters.setdefault(parameter.name, parameter)

        def callback(**values: Any) -> None:
            with overwriting.refused(_files(READ, parameters, values), _files(WRITTEN, parameters, values)):
                self._run(**{key: value for key, value in values.items() if key in own or value is not None})

        callback.__signature__ = signature.replace(parameters=list(parameters.values()))  # type: ignore[attr-defined]
        callback.__annotations__ = {key: parameter.annotation for key, parameter in parameters.items()}
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        unwrapped = f"\b\n{self._docstring}"  # so that the example stays on one line
        app.command(name, cls=_StrictCommand, help=unwrapped, context_settings=HELP_SETTINGS)(callback)
        return typer.main.get_command(app)

    def _run(
        self,
        jobs: int | None = None,
        verbose: bool = False,
        quiet: bool = False,
        scheduler: str | None = None,
        **values: Any,
    ) -> None:
        terminal.listen(verbose, quiet)
        if jobs:
            process.cap_threads(jobs)
        with workers(jobs, scheduler):
            self.function(**values)


def command(*panels: type, unlisted: Sequence[type] = ()) -> Callable[[Callable[..., None]], Command]:
    """Make a command of a function, with these panels of options."""
    return lambda function: Command(function, panels, unlisted)


def _parameters_of(panel: type, hidden: bool) -> Iterator[inspect.Parameter]:
    """A panel's options as the keywords of a function, each None unless the user gives it."""
    for name, annotation in get_type_hints(panel, include_extras=True).items():
        kind, shared_option, *marks = get_args(annotation)
        option = copy(shared_option)
        option.rich_help_panel, option.hidden = panel.__doc__, hidden
        optional = Annotated[kind | None, option, *marks]  # type: ignore[valid-type]
        yield inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=optional)


def _files(mark: str, parameters: dict[str, inspect.Parameter], values: dict[str, Any]) -> list[Path]:
    """The real paths of the files that the command is to read, or to write."""
    stream = "/dev/stdout" if mark == WRITTEN else "/dev/stdin"
    paths = []
    for key, value in values.items():
        if value and mark in get_args(parameters[key].annotation):
            names = map(str, value if isinstance(value, list) else [value])
            paths += [Path(os.path.realpath(stream if name == "-" else name)) for name in names]
    return paths
