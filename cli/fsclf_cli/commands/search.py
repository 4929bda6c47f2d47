import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fsclf import UsageError
from fsclf_cli import streams, terminal
from fsclf_cli.options import Output, command, reading
from fsclf_cli.search_options import Device, Images, Index, Split

COLUMNS = ("rank", "score", "item")


@command(reading)
def run(
    text: Annotated[
        list[str] | None, Option(metavar="WORDS", help="What to find. Repeat it; 2:WORDS weighs it.")
    ] = None,
    image: Annotated[list[str] | None, Option(metavar="FILE", help="Find what is like this photo.")] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="TERM", help="Words or a photo to steer away from.")
    ] = None,
    queries: Annotated[str | None, Option(metavar="TABLE", help="Search for each caption and image in it.")] = None,
    among: Annotated[str, Option("--in", metavar="KIND", help="Search images or captions.")] = "images",
    top: Annotated[
        int | None, Option(min=0, max=2**31, metavar="K", help="Results; 0 is all. Default: 10, in bulk 50.")
    ] = None,
    index: Index = None,
    paths: Annotated[bool, Option("--paths", help="Print bare paths.")] = False,
    null: Annotated[bool, Option("-0", "--null", help="Print bare paths, each ended by NUL.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a contact sheet.")] = None,
    thumbnails: Annotated[
        str, Option(metavar="HOW", help="At a terminal: auto, kitty, iterm, blocks or none.")
    ] = "auto",
    images: Images = None,
    split: Split = None,
    device: Device = "auto",
    output: Output = None,
    **options: Any,
) -> None:
    """fsclf search --text "a red car" --not "toy"

    Find photos or captions in an index, by words or by example.
    """
    import fsclf
    from fsclf.retrieval import results
    from fsclf.retrieval.store import is_index

    if any(file and is_index(file) for file in (output, html)):
        raise UsageError("the output would overwrite an index; to choose the index to search, use --index")
    if queries is not None:
        if text or image or without or paths or null or html or among != "images":
            raise UsageError("--queries does not go with --text, --image, --not, --in, --paths, -0 or --html")
        from fsclf.retrieval.metrics import DEPTH

        depth = DEPTH if top is None else top
        found = fsclf.search_table(
            streams.source(queries), index, top=depth, images=images, split=split, device=device, **options
        )
        with streams.destination(output) as file:
            found.write(file, output)
        return

    if split or images:
        raise UsageError("--split and --images are for --queries; to search by a photo, use --image")
    terms = {"image": image or (), "without": without or ()}
    hits = fsclf.search(text or (), **terms, among=among, top=10 if top is None else top, index=index)
    if html:
        from fsclf_cli.contact_sheet import page

        streams.write_text(
            page([*(text or ()), *(image or ()), *(f"not {term}" for term in without or ())], hits), html
        )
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
