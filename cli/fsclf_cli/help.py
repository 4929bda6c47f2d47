"""Help in titled panels. It is drawn without rich, whose import would take longer than all the rest."""

from typing import Any

import typer
from typer.core import TyperCommand

HELP_SETTINGS: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 116}


class PanelledCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.strip("{}") for piece in super().collect_usage_pieces(ctx)]  # braces would read as a choice

    def format_options(self, ctx: Any, formatter: Any) -> None:
        panels: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            option: Any = parameter
            if option.param_type_name == "option" and not option.hidden:
                title = "Running" if option.name == "help" else option.rich_help_panel or "Options"
                usage = ", ".join(sorted(option.opts, key=len)) + ("" if option.is_flag else f" {option.metavar}")
                panels.setdefault(title, []).append((usage, option.help))
        write_panels(formatter, panels)


def write_panels(formatter: Any, panels: dict[str, list[tuple[str, str]]]) -> None:
    """Write each panel under its title, with the explanations of all panels in one column."""
    width = max(len(term) for rows in panels.values() for term, _ in rows)
    for title, rows in panels.items():
        with formatter.section(typer.style(title, bold=True)):
            formatter.write_dl([(term.ljust(width), explanation) for term, explanation in rows])
