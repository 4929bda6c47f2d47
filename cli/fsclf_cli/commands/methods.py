from typing import Annotated

from typer import Argument

from fsclf_cli import streams, terminal
from fsclf_cli.command import command


@command()
def run(step: Annotated[str | None, Argument(metavar="[STEP]")] = None) -> None:
    """fsclf methods stacking

    List the steps, or one step's settings and defaults.
    A recipe joins steps by +, each with optional settings, as in fcbf:top=20+stacking:meta=knn.
    """
    from fsclf import methods

    found = methods(step)
    if step is None:
        text = terminal.table(["step", "kind", "what it does"], [[m["step"], m["kind"], m["summary"]] for m in found])
    else:
        rows = [
            [
                s["setting"],
                "-" if s["default"] is None else str(s["default"]).lower(),
                _meaning(s["help"], s["choices"]),
            ]
            for s in found[0]["settings"]
        ]
        text = f"{found[0]['step']}: {found[0]['summary']}\n\n{terminal.table(['setting', 'default', 'meaning'], rows)}"
    streams.write_text(text)


def _meaning(help: str, choices: tuple[str, ...]) -> str:
    return f"{help}: {', '.join(choices)}" if choices else help
