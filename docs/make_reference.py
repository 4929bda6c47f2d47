"""Print reference.md from the parser and the table of steps. `make reference` writes it."""

import click

import fsclf
from fsclf_cli import main


def reference() -> str:
    root = click.Context(main.fsclf, info_name="fsclf", terminal_width=116, help_option_names=["-h", "--help"])
    parts = ["# Reference", "Generated from the commands' own help by `make reference`.", "## Commands"]
    for name in main.COMMANDS:
        command = main.fsclf.get_command(root, name)
        parts += [f"### {name}", f"```text\n{command.get_help(click.Context(command, root, name))}\n```"]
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
