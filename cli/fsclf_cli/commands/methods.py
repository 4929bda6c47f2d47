from typing import Annotated, Any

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

    steps = methods(step)
    if step is None:
        rows = [[each["step"], each["kind"], each["summary"]] for each in steps]
        streams.write_text(terminal.table(["step", "kind", "what it does"], rows))
    else:
        settings = terminal.table(["setting", "default", "meaning"], map(_setting_row, steps[0]["settings"]))
        streams.write_text(f"{steps[0]['step']}: {steps[0]['summary']}\n\n{settings}")


def _setting_row(setting: dict[str, Any]) -> list[str]:
    default = "-" if setting["default"] is None else str(setting["default"]).lower()
    meaning = f"{setting['help']}: {', '.join(setting['choices'])}" if setting["choices"] else setting["help"]
    return [setting["setting"], default, meaning]
