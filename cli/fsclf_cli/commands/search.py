import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import READ, WRITTEN, count_option, file_option


class Bulk(shared.Text):
    """Many queries at once"""

    queries: Annotated[str, Option(metavar="TABLE", help="Search for each caption and image in it."), READ]
    images: shared.Images
    split: shared.Split
    device: shared.Device


@command(Bulk, unlisted=[shared.Reading])
def run(
    text: Annotated[
        list[str] | None, Option(metavar="WORDS", help="What to find. Repeat it; 2:WORDS weighs it.")
    ] = None,
    image: Annotated[list[str] | None, Option(metavar="FILE", help="Find what is like this photo."), READ] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="TERM", help="Words or a photo to steer away from.")
    ] = None,
    among: Annotated[str, Option("--in", metavar="KIND", help="Search images (default) or captions.")] = "images",
    top: Annotated[int | None, count_option("Results; 0 is all. Default: 10, in bulk 50.")] = None,
    index: shared.Index = None,
    paths: Annotated[bool, Option("--paths", help="Print bare paths.")] = False,
    null: Annotated[bool, Option("-0", "--null", help="Print bare paths, each ended by NUL.")] = False,
    html: Annotated[Path | None, file_option(help="Also write a contact sheet."), WRITTEN] = None,
    thumbnails: Annotated[
        str, Option(metavar="HOW", help="At a terminal: auto, kitty, iterm, blocks or none.")
    ] = "auto",
    output: shared.Output = None,
    **options: Any,
) -> None:
    """fsclf search --text "a red car" --not "toy"

    Find photos or captions in an index, by words or by example.
    """
    import fsclf
    from fsclf.retrieval.store.database import is_index

    if any(file and is_index(file) for file in (output, html)):
        raise UsageError("the output would overwrite an index; to choose the index to search, use --index")
    text, image, without = text or [], image or [], without or []
    if (queries := options.pop("queries", None)) is not None:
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

        sys.stdout.writelines(illustrated(terminal.table(hits.header(), hits.rows()), hits, thumbnails))
    else:
        streams.write_tables((hits, output))
