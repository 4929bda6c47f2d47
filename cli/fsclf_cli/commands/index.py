import os
import sys
from pathlib import Path
from typing import Any

from click import argument, option

from fsclf import DataError
from fsclf_cli import options as shared
from fsclf_cli import streams
from fsclf_cli.options import INPUT, WRITTEN, command


@command(
    argument("sources", type=INPUT, nargs=-1, metavar="[SOURCE]..."),
    shared.index,
    option("--encoder", metavar="NAME", help="A SigLIP checkpoint: a hub name or a folder."),
    option("--model", type=INPUT, metavar="FILE", help="Encode with a model from `fsclf train`."),
    option("--fast", is_flag=True, help="Trade a little recall for speed."),
    shared.device,
    shared.images,
    shared.split,
    option("--rebuild", is_flag=True, help="Start the index afresh."),
    option("--prune", is_flag=True, help="Forget all missing photos, even of unmounted drives."),
    option("--export", **WRITTEN, help="Write the vectors as .npz, or as a table."),
    *shared.READING,
)
def run(
    sources: tuple[str, ...],
    index: Path | None,
    model: str | None,
    rebuild: bool,
    prune: bool,
    export: Path | None,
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
        matcher = streams.model(model) if model else None
        fsclf.index(paths, index, model=matcher, rebuild=rebuild, prune=prune, **options)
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
