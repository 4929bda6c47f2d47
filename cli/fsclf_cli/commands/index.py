import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf import DataError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.command import command
from fsclf_cli.options import READ, WRITTEN, file_option


class Encoding:
    """Encoding"""

    encoder: Annotated[str, Option(metavar="NAME", help="A SigLIP checkpoint: a hub name or a folder.")]
    model: Annotated[str, Option(metavar="FILE", help="Encode with a model from `fsclf train`."), READ]
    fast: Annotated[bool, Option("--fast", help="Trade a little recall for speed.")]
    device: shared.Device


class Captions(shared.Text):
    """A table of captions"""

    images: shared.Images
    split: shared.Split


@command(Encoding, Captions, unlisted=[shared.Reading])
def run(
    sources: Annotated[list[str] | None, Argument(metavar="[SOURCE]..."), READ] = None,
    index: shared.Index = None,
    rebuild: Annotated[bool, Option("--rebuild", help="Start the index afresh.")] = False,
    prune: Annotated[bool, Option("--prune", help="Forget all missing photos, even of unmounted drives.")] = False,
    export: Annotated[Path | None, file_option(help="Write the vectors as .npz, or as a table."), WRITTEN] = None,
    **options: Any,
) -> None:
    """fsclf index photos/

    Add photos, captions or vectors to an index.

    A SOURCE is a folder, a photo, a captions table or an .npz file; - is a list of paths on standard input.
    Run it again at any time: only changes are encoded, and an interrupted run goes on where it stopped.
    """
    import fsclf

    if sources or rebuild or prune or not export:
        paths = []
        for source in sources or ([] if prune else ["-"]):
            paths += _piped_paths() if source == "-" else [source]
        if "model" in options:
            options["model"] = streams.model(options["model"])
        fsclf.index(paths, index, rebuild=rebuild, prune=prune, **options)
    if export:
        fsclf.export(export, index)


def _piped_paths() -> list[str]:
    """The photos and folders among paths that come one a line, or ended by NUL as from `find -print0`."""
    from fsclf.retrieval.inputs.photos import is_photo_name

    streams.source("-")
    content = sys.stdin.buffer.read()
    paths = map(os.fsdecode, content.split(b"\0") if b"\0" in content else content.splitlines())
    if wanted := [path for path in paths if is_photo_name(os.path.basename(path)) or os.path.isdir(path)]:
        return wanted
    raise DataError("standard input names no photos" if content.strip() else "standard input is empty")
