import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fsclf import DataError
from fsclf_cli import streams
from fsclf_cli.options import command, reading
from fsclf_cli.search_options import Device, Images, Index, Split


@command(reading)
def run(
    sources: Annotated[
        list[str] | None,
        Argument(metavar="[SOURCE]...", help="Folders, photos, captions tables or .npz files; - is a list of paths."),
    ] = None,
    index: Index = None,
    encoder: Annotated[str | None, Option(metavar="NAME", help="A SigLIP checkpoint: a hub name or a folder.")] = None,
    model: Annotated[str | None, Option(metavar="FILE", help="Encode with a model from `fsclf train`.")] = None,
    fast: Annotated[bool, Option("--fast", help="Trade a little recall for speed.")] = False,
    device: Device = "auto",
    images: Images = None,
    split: Split = None,
    rebuild: Annotated[bool, Option("--rebuild", help="Start the index afresh.")] = False,
    prune: Annotated[bool, Option("--prune", help="Forget all missing photos, even of unmounted drives.")] = False,
    export: Annotated[Path | None, Option(metavar="FILE", help="Write the vectors as .npz, or as a table.")] = None,
    **options: Any,
) -> None:
    """fsclf index photos/

    Add photos, captions or vectors to an index.

    Run it again at any time: only changes are encoded, and an interrupted run goes on where it stopped.
    """
    import fsclf

    if sources or rebuild or prune or not export:
        paths = []
        for source in sources or ([] if prune else ["-"]):
            paths += _piped_paths() if source == "-" else [source]
        choice = {"encoder": encoder, "model": streams.model(model) if model else None, "fast": fast, "device": device}
        fsclf.index(paths, index, images=images, split=split, rebuild=rebuild, prune=prune, **choice, **options)
    if export:
        fsclf.export(export, index)


def _piped_paths() -> list[str]:
    """The photos and folders among paths that come one a line, or ended by NUL as from `find -print0`."""
    from fsclf.retrieval.photos import is_photo_name

    streams.source("-")
    content = sys.stdin.buffer.read()
    paths = map(os.fsdecode, content.split(b"\0") if b"\0" in content else content.splitlines())
    if wanted := [path for path in paths if is_photo_name(os.path.basename(path)) or os.path.isdir(path)]:
        return wanted
    raise DataError("standard input names no photos" if content.strip() else "standard input is empty")
