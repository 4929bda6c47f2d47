import os
import sys
from pathlib import Path
from typing import Any

from click import option

from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.options import INPUT, WRITTEN, command, count

COLUMNS = ("rank", "score", "item")


@command(
    option("--text", metavar="WORDS", multiple=True, help="What to find. Repeat it; 2:WORDS weighs it."),
    option("--image", type=INPUT, metavar="FILE", multiple=True, help="Find what is like this photo."),
    option("--not", "without", metavar="TERM", multiple=True, help="Words or a photo to steer away from."),
    option("--queries", type=INPUT, metavar="TABLE", help="Search for each caption and image in it."),
    option("--in", "among", metavar="KIND", default="images", help="Search images (default) or captions."),
    option("--top", **count(), help="Results; 0 is all. Default: 10, in bulk 50."),
    shared.index,
    option("--paths", is_flag=True, help="Print bare paths."),
    option("-0", "--null", is_flag=True, help="Print bare paths, each ended by NUL."),
    option("--html", **WRITTEN, help="Also write a contact sheet."),
    option("--thumbnails", metavar="HOW", default="auto", help="At a terminal: auto, kitty, iterm, blocks or none."),
    shared.images,
    shared.split,
    shared.device,
    shared.output,
    *shared.READING,
)
def run(
    text: tuple[str, ...],
    image: tuple[str, ...],
    without: tuple[str, ...],
    queries: str | None,
    among: str,
    top: int | None,
    index: Path | None,
    paths: bool,
    null: bool,
    html: Path | None,
    thumbnails: str,
    output: Path | None,
    **options: Any,
) -> None:
    """fsclf search --text "a red car" --not "toy"

    Find photos or captions in an index, by words or by example.
    """
    import fsclf
    from fsclf.retrieval.ranking import results
    from fsclf.retrieval.store.database import is_index

    if any(file and is_index(file) for file in (output, html)):
        raise UsageError("the output would overwrite an index; to choose the index to search, use --index")
    if queries is not None:
        if text or image or without or paths or null or html or among != "images":
            raise UsageError("--queries does not go with --text, --image, --not, --in, --paths, -0 or --html")
        from fsclf.retrieval.metrics import DEPTH

        depth = DEPTH if top is None else top
        found = fsclf.search_table(streams.source(queries), index, top=depth, **options)
        with streams.destination(output) as file:
            found.write(file, output)
        return

    if options.keys() & {"split", "images"}:
        raise UsageError("--split and --images are for --queries; to search by a photo, use --image")
    hits = fsclf.search(text, image=image, without=without, among=among, top=10 if top is None else top, index=index)
    if html:
        from fsclf_cli.contact_sheet import page

        streams.write_text(page([*text, *image, *(f"not {term}" for term in without)], hits), html)
    at_terminal = output is None and sys.stdout.isatty()
    if paths or null:
        names = [terminal.inert(name) if at_terminal else name for name in (hit.photo or hit.item for hit in hits)]
        with streams.destination(output) as file:
            file.writelines(os.fsencode(name) + (b"\0" if null else b"\n") for name in names)
    elif at_terminal:
        from fsclf_cli.thumbnails import illustrated

        sys.stdout.writelines(illustrated(terminal.table(COLUMNS, [hit[:3] for hit in hits]), hits, thumbnails))
    else:
        with streams.destination(output) as file:
            results.write(file, COLUMNS, [hit[:3] for hit in hits], output)
