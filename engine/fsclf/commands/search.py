"""`search`: what an index can answer. That is one query, a list of them, its duplicates, or a tag for each photo."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import IO, TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

from fsclf.commands.keywords import ReadingOptions
from fsclf.errors import DataError, UsageError, listing, nearest
from fsclf.retrieval.encoders.encoding import CAPTION, IMAGE
from fsclf.retrieval.encoders.pretrained import ONE_QUERY
from fsclf.retrieval.inputs import photos
from fsclf.retrieval.inputs.paths import from_here
from fsclf.retrieval.metrics import DEPTH
from fsclf.retrieval.ranking.hits import Hit, Hits
from fsclf.retrieval.ranking.queries import Queries, Term, split_weight
from fsclf.retrieval.store import details, neighbours
from fsclf.retrieval.store.database import Store, opened
from fsclf.retrieval.store.location import find_index
from fsclf.retrieval.store.scope import Scope, moment
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log

if TYPE_CHECKING:
    from fsclf.retrieval.ranking.duplicates import Duplicates
    from fsclf.retrieval.ranking.rankings import Rankings
    from fsclf.retrieval.ranking.tags import Tagged

Terms: TypeAlias = PathLike | Iterable[PathLike]

KINDS = {"images": IMAGE, "captions": CAPTION}
NOT_WEIGHT = 0.5


class Filters(TypedDict, total=False):
    """Which photos are searched. They are chosen before the best are taken."""

    under: Terms
    """Folders. If the index was found above the working folder, the default is the working folder."""
    after: str | int | date
    """Taken at or after the start of this year, month or day, as in `2021`, `2021-06` or `2021-06-30`."""
    before: str | int | date
    """Taken before the start of this year, month or day."""
    camera: str
    """Words that are all in the name of the camera, in either letter case."""


class BulkOptions(Filters, ReadingOptions, total=False):
    """Which photos are searched, and how the file of queries is saved."""


def search(
    text: Terms = (),
    *,
    image: Terms = (),
    without: Terms = (),
    among: str = "images",
    top: int = 10,
    index: PathLike | None = None,
    **filters: Unpack[Filters],
) -> Hits:
    """The items most like a weighted sum of texts and photos. A term may start with its weight, as in `2:sunset`.

    Args:
        text: Words to find.
        image: Photos to find the like of.
        without: Words or photos to steer away from, at half weight unless they have their own.
        among: `images` or `captions`.
        top: How many hits to give; 0 gives all.
        index: The index file. By default it is `$FSCLF_INDEX`, or else the nearest `fsclf.index` here or above.
    """
    if among not in KINDS:
        raise UsageError(f"cannot search in {among!r}; {nearest(among, KINDS)}")
    terms = [Term(CAPTION, *split_weight(term)) for term in _several(text)]
    for term in terms:
        photos.refuse_path_as_words(term.content)
    terms += [Term(IMAGE, *split_weight(term)) for term in _several(image)]
    if not terms or not all(term.content.strip() for term in terms):
        raise UsageError("the query is empty; give some words, --image FILE or --queries FILE")
    for weight, content in (split_weight(term, NOT_WEIGHT) for term in _several(without)):
        terms.append(Term(IMAGE if photos.is_photo_name(content) else CAPTION, -weight, content))

    with _searching(index, filters) as (store, scope):
        queries = Queries(store, ONE_QUERY)
        query = queries.weighted_sum(terms)
        with store.transaction():
            queries.require_same_space()
            found = neighbours.nearest(store, KINDS[among], query, top, scope)
    if not found:
        _explain_nothing(store, scope, among)
    return Hits(
        Hit(rank, score, item.shown, item.photo and from_here(item.photo))
        for rank, (item, score) in enumerate(found, 1)
    )


def search_table(
    queries: PathLike | IO[bytes],
    index: PathLike | None = None,
    *,
    top: int = DEPTH,
    images: PathLike | None = None,
    split: str | None = None,
    device: str = "auto",
    **options: Unpack[BulkOptions],
) -> "Rankings":
    """Rank the index's images for each of many texts, and its captions for each of many images. Always exact.

    Args:
        queries: A plain list with one query a line, or a captions file.
        index: The index file, as for `search`.
        top: How many results to give for each query; 0 gives all.
        images: The folder of a captions file's images.
        split: Take only this split of a captions file.
        device: `auto`, `cpu`, or a PyTorch device such as `cuda`.
    """
    from fsclf.retrieval.inputs.query_lists import read_queries
    from fsclf.retrieval.ranking.rankings import rank_table

    reading: dict[str, Any] = dict(options)
    filters: Any = {name: reading.pop(name) for name in Filters.__annotations__ if name in reading}
    table = read_queries(queries, **reading).located(images)
    with _searching(index, filters) as (store, scope):
        return rank_table(Queries(store, device), table, split, top, scope)


def search_duplicates(index: PathLike | None = None, **filters: Unpack[Filters]) -> "Duplicates":
    """The photos that are copies of each other, though resized, compressed again or cropped by up to 5% a side.

    The best copy of each group comes first. No file is changed or deleted.
    """
    from fsclf.retrieval.ranking.duplicates import find_duplicates

    with _searching(index, filters, needs_details=True) as (store, scope):
        return find_duplicates(store, scope)


def search_tags(tags: Iterable[str], index: PathLike | None = None, **filters: Unpack[Filters]) -> "Tagged":
    """For each photo, which of two or more tags fits it best, and each tag's probability among these."""
    from fsclf.retrieval.ranking.tags import tag_photos

    words = [tag.strip() for tag in _several(tags)]
    if len(words) < 2 or len({word.casefold() for word in words if word}) < len(words):
        raise UsageError("--tag chooses among two or more different tags, as in --tag cat --tag 'something else'")
    with _searching(index, filters) as (store, scope):
        tagged = tag_photos(Queries(store, ONE_QUERY), words, scope)
    if not tagged.photos:
        _explain_nothing(store, scope, "images")
    return tagged


@contextmanager
def _searching(index: PathLike | None, filters: Filters, needs_details: bool = False) -> Iterator[tuple[Store, Scope]]:
    """The open index, and the part of it to search."""
    for name in filters.keys() - Filters.__annotations__:
        raise UsageError(f"unknown option {name!r}; {nearest(name, Filters.__annotations__)}")
    path, found_above = find_index(index)
    folders = _several(filters.get("under") or ([os.curdir] if found_above else []))
    after, before = moment(filters.get("after"), "--after"), moment(filters.get("before"), "--before")
    if after and before and after >= before:
        raise UsageError("--before must be later than --after; each means the start of its year, month or day")
    scope = Scope(tuple(map(os.path.realpath, folders)), after, before, (filters.get("camera") or "").strip())
    with opened(path) as store:
        with store.transaction():
            store.required_space()
            absent = [folder for folder in scope.under if not os.path.isdir(folder)]  # its drive may be unmounted
            if unknown := [folder for folder in absent if not len(Scope((folder,)).vector_ids(store, IMAGE))]:
                raise DataError(f"--under takes a folder, and there is no folder {from_here(unknown[0])}")
        if needs_details or scope.needs_details:
            details.require(store)
        yield store, scope


def _explain_nothing(store: Store, scope: Scope, among: str) -> None:
    """A filter may rightly leave nothing, but an index that has nothing to search is a mistake."""
    if not scope:
        raise DataError(f"{store.path} holds no {among}; add a folder or a captions table with `fsclf index`")
    where = f" under {listing([from_here(folder) for folder in scope.under])}" if scope.under else ""
    which = " with such a date or camera (`fsclf inspect` shows those it has)" if scope.needs_details else ""
    log.warning(f"{store.path} holds no {among}{where}{which}")


def _several(terms: Terms) -> list[str]:
    return [os.fspath(term) for term in ([terms] if isinstance(terms, str | os.PathLike) else terms)]
