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
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Keep such files or folders out, from now on.")
    ] = None,
    include: Annotated[list[str] | None, Option(metavar="PATTERN", help="Undo an --exclude.")] = None,
    rebuild: Annotated[bool, Option("--rebuild", help="Start the index afresh.")] = False,
    prune: Annotated[bool, Option("--prune", help="Forget all missing photos, even of unmounted drives.")] = False,
    export: Annotated[Path | None, file_option(help="Write their vectors: .npz, or a table."), WRITTEN] = None,
    **options: Any,
) -> None:
    """fsclf index photos/

    Add photos, captions or vectors to an index.

    A SOURCE is a folder, a photo, a captions table or an .npz file; - is a list of paths on standard input.
    Run it again at any time: only changes are encoded, and an interrupted run goes on where it stopped.
    """
    import fsclf

    changes = None
    needs_no_source = prune or exclude or include
    if sources or rebuild or needs_no_source or not export:
        paths: list[str] = []
        for source in sources or ([] if needs_no_source else ["-"]):
            paths += _piped_paths() if source == "-" else [source]
        if "model" in options:
            options["model"] = streams.model(options["model"])
        done = fsclf.index(
            paths, index, rebuild=rebuild, prune=prune, exclude=exclude or (), include=include or (), **options
        )
        changes = done if paths else None
    if str(export) == "-":
        with streams.destination(export) as stream:
            fsclf.export(stream, index, only=changes)
    elif export:
        fsclf.export(export, index, only=changes)


def _piped_paths() -> list[str]:
    """Paths that come one a line, or ended by NUL as from `find -print0`."""
    from fsclf.retrieval.inputs.photos import is_photo_name
    from fsclf.retrieval.inputs.walking import Listed

    streams.source("-")
    content = sys.stdin.buffer.read()
    lines = content.split(b"\0") if b"\0" in content else content.splitlines()
    paths: list[str] = [Listed(os.fsdecode(line)) for line in lines if line.strip()]
    if not any(is_photo_name(path) or os.path.isdir(path) for path in paths):
        raise DataError("standard input names no photos" if paths else "standard input is empty")
    return paths
