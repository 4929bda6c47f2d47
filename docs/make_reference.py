"""Print reference.md from the parser and the table of steps. `make reference` writes it."""

import re

import typer

import fsclf
from fsclf_cli import main
from fsclf_cli.help import HELP_SETTINGS


def reference() -> str:
    parts = ["# Reference", "Generated from the commands' own help by `make reference`.", "## Commands"]
    for name in main.COMMANDS:
        command = main.find_command(name).for_typer(name)
        context = typer.Context(command, info_name=f"fsclf {name}", terminal_width=116, **HELP_SETTINGS)
        page = re.sub(r"\x1b\[\d+m", "", command.get_help(context))  # without the bold type
        parts += [f"### {name}", f"```text\n{page}\n```"]
    parts += ["## Steps", "Every classifier also takes `cost`, its own `--cost`, as in `nb:cost=equal`."]
    for step in fsclf.methods():
        rows = [
            f"| `{s['setting']}` | {'' if s['default'] is None else str(s['default']).lower()} | {s['help']}"
            f"{': ' * bool(s['choices'])}{', '.join(s['choices'])} |"
            for s in step["settings"]
            if s["setting"] != "cost"
        ]
        parts += [f"### {step['step']}", step["summary"]]
        parts += ["\n".join(["| setting | default | meaning |", "|---|---|---|", *rows])] if rows else []
    return "\n\n".join(parts)


if __name__ == "__main__":
    print(reference())
