import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import fsclf
from fsclf import UsageError
from fsclf_cli import options as shared
from fsclf_cli import streams, terminal
from fsclf_cli.command import command
from fsclf_cli.options import READ, WRITTEN, count_option, file_option


class Filters:
    """Which photos"""

    under: Annotated[
        list[str], Option(metavar="DIR", help="Only in this folder. Default: this one, if the index is above it.")
    ]
    after: Annotated[str, Option(metavar="DATE", help="Taken from the start of 2021, 2021-06 or 2021-06-30 on.")]
    before: Annotated[str, Option(metavar="DATE", help="Taken before the start of this date.")]
    camera: Annotated[str, Option(metavar="TEXT", help="Taken with a camera that has this in its name.")]


class WholeLibrary:
    """In place of a query"""

    duplicates: Annotated[bool, Option("--duplicates", help="List the groups of copies, the best first.")]
    tag: Annotated[list[str], Option(metavar="WORDS", help="Repeat it; each photo gets the tag that fits best.")]


class Bulk(shared.Text):
    """Many queries at once"""

    queries: Annotated[str, Option(metavar="FILE", help="A list with one query a line, or a captions table."), READ]
    images: shared.Images
    split: shared.Split
    device: shared.Device


@command(Filters, WholeLibrary, Bulk, unlisted=[shared.Reading])
def run(
    words: Annotated[list[str] | None, Argument(metavar="[WORDS]...")] = None,
    text: Annotated[
        list[str] | None, Option(metavar="WORDS", help="What to find. Repeat it; 2:WORDS weighs it.")
    ] = None,
    image: Annotated[list[str] | None, Option(metavar="FILE", help="Find what is like this photo."), READ] = None,
    without: Annotated[
        list[str] | None, Option("--not", metavar="TERM", help="Words or a photo to steer away from.")
    ] = None,
    among: Annotated[str, Option("--in", metavar="KIND", help="Search images (default) or captions.")] = "images",
    top: Annotated[int | None, count_option("How many hits; 0 is all. Default: 10, or 50 with --queries.")] = None,
    index: Annotated[
        Path | None, file_option(help="Default: $FSCLF_INDEX, or the nearest fsclf.index here or above."), READ
    ] = None,
    paths: Annotated[bool, Option("--paths", help="Print bare paths.")] = False,
    null: Annotated[bool, Option("-0", "--null", help="Print bare paths, each ended by NUL.")] = False,
    html: Annotated[Path | None, file_option(help="Also write a contact sheet."), WRITTEN] = None,
    copy_to: Annotated[Path | None, file_option(metavar="DIR", help="Also copy the hits here.")] = None,
    thumbnails: Annotated[
        str, Option(metavar="HOW", help="At a terminal: auto, kitty, iterm, blocks or none.")
    ] = "auto",
    output: shared.Output = None,
    **options: Any,
) -> None:
    """fsclf search a red car --not toy --after 2020

    Find photos or captions in an index, by words or by example.
    """
    _protect_photos_and_indexes(output, html)
    text, image, without = [*_as_one_text(words), *(text or [])], image or [], without or []
    filters = {name: options.pop(name) for name in Filters.__annotations__ if name in options}
    queries, tags, duplicates = (options.pop(name, None) for name in ("queries", "tag", "duplicates"))
    limit: dict[str, Any] = {} if top is None else {"top": top}
    of_one_query = {"words": text, "--image": image, "--not": without, "--in": among != "images"}
    of_one_query |= {"--paths": paths, "-0": null, "--copy-to": copy_to}

    if queries is not None:
        _refuse_with("--queries", of_one_query | {"--html": html, "--tag": tags, "--duplicates": duplicates})
        rankings = fsclf.search_table(streams.source(queries), index, **limit, **filters, **options)
        streams.write_tables((rankings, output))
    elif options.keys() & {"split", "images"}:
        raise UsageError("--split and --images are for --queries; to search by a photo, use --image")
    elif tags:
        _refuse_with("--tag", of_one_query | {"--top": limit, "--html": html, "--duplicates": duplicates})
        _show(fsclf.search_tags(tags, index, **filters), output)
    elif duplicates:
        _refuse_with("--duplicates", of_one_query | {"--top": limit})  # bare paths would not say which copy to keep
        groups = fsclf.search_duplicates(index, **filters)
        if html:
            from fsclf_cli.contact_sheet import page_of_duplicates

            streams.write_text(page_of_duplicates(groups, html), html)
        _show(groups, output)
    else:
        hits = fsclf.search(text, image=image, without=without, among=among, index=index, **limit, **filters)
        if html:
            from fsclf_cli.contact_sheet import page_of_hits

            streams.write_text(page_of_hits([*text, *image, *(f"not {term}" for term in without)], hits, html), html)
        if copy_to:
            hits.copy_to(copy_to)
        if paths or null:
            _write_paths(hits, b"\0" if null else b"\n", output)
        elif _is_terminal(output):
            from fsclf_cli.thumbnails import illustrated

            sys.stdout.writelines(illustrated(terminal.table(hits.header(), hits.rows()), hits, thumbnails))
        else:
            streams.write_tables((hits, output))


def _protect_photos_and_indexes(*outputs: Path | None) -> None:
    from fsclf.retrieval.inputs.photos import is_photo_name
    from fsclf.retrieval.store.location import is_index

    for path in filter(None, outputs):
        if is_index(path, to_write=True):
            raise UsageError("the output would overwrite an index; to choose the index to search, use --index")
        if is_photo_name(path.name) and path.exists():
            raise UsageError(f"the photo {path.name} would be overwritten; choose another name")


def _as_one_text(words: list[str] | None) -> list[str]:
    from fsclf.retrieval.inputs.photos import refuse_path_as_words

    for word in words or []:
        refuse_path_as_words(word)
    return [" ".join(words)] if words else []


def _refuse_with(option: str, others: dict[str, Any]) -> None:
    if used := [name for name, value in others.items() if value]:
        raise UsageError(f"{option} does not go with {' or '.join(used)}")


def _is_terminal(output: Path | None) -> bool:
    return output is None and sys.stdout.isatty()


def _show(result: Any, output: Path | None) -> None:
    if _is_terminal(output):
        streams.write_text(terminal.table(result.header(), result.rows()))
    else:
        streams.write_tables((result, output))


def _write_paths(hits: Any, end: bytes, output: Path | None) -> None:
    names = [hit.photo or hit.item for hit in hits]
    if _is_terminal(output):
        names = [terminal.inert(name) for name in names]
    with streams.destination(output) as file:
        file.writelines(os.fsencode(name) + end for name in names)
