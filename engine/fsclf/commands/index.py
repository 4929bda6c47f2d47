"""`index`: photos, captions and vectors into an index."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

from fsclf.commands.keywords import ReadingOptions
from fsclf.errors import DataError, require_extra
from fsclf.retrieval.store import embeddings
from fsclf.retrieval.store.database import index_path, opened
from fsclf.retrieval.store.sources import Sources, gather
from fsclf.retrieval.store.space import Space
from fsclf.retrieval.store.update import Changes, Update, one_writer
from fsclf.runtime.files import PathLike
from fsclf.runtime.progress import log

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher


def index(
    sources: PathLike | Iterable[PathLike],
    index: PathLike | None = None,
    *,
    encoder: str | None = None,
    model: "Matcher | PathLike | None" = None,
    fast: bool = False,
    device: str = "auto",
    images: PathLike | None = None,
    split: str | None = None,
    rebuild: bool = False,
    prune: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Changes:
    """Add folders, photos, captions tables and embedding files to an index, and drop what has gone from them.

    An index keeps its encoder, so `encoder`, `model` and `fast` are needed only the first time.
    `prune` also drops missing photos whose drive may merely be unmounted.
    """
    require_extra("search", "filelock", "PIL", "onnxruntime", "tokenizers")
    path = index_path(index)
    found = gather([sources] if isinstance(sources, str | os.PathLike) else sources, images, split, **reading)
    with opened(path, create=bool(found.wanted or found.files)) as store, one_writer(path):
        current = None
        if path.exists():
            with store.transaction():
                current = store.space()
        kept = None if rebuild else current
        space = _choose_space(kept, found, encoder, model, fast)
        if kept and not kept.holds(space.label, space.weights):
            raise DataError(f"{path} was built with {kept.label}, not {space.label}; use --rebuild, or another --index")
        update = Update(store, space, afresh=kept is None)
        update.add(found, device)
        update.finish(found, prune)
    done = update.changes
    counts = ", ".join(
        f"{n:,} {what}"
        for what in ("encoded", "reused", "unchanged", "removed", "skipped")
        if (n := getattr(done, what))
    )
    log.info(f"{path} has {done.images:,} images and {done.captions:,} captions ({counts or 'no change'})")
    return done


def export(file: PathLike, index: PathLike | None = None) -> None:
    """Write all vectors to a `.npz`; or the photos' vectors to a table, labelled by their captions table or folder."""
    embeddings.export(file, index)


def _choose_space(kept: Space | None, found: Sources, encoder: str | None, model: Any, fast: bool) -> Space:
    if model is not None:
        from fsclf.retrieval.matchers.matcher import as_matcher

        space = Space.chosen(encoder, fast, as_matcher(model))
    elif kept and (encoder or fast > kept.fast):
        space = Space.chosen(encoder or kept.encoder, fast or kept.fast, kept.matcher)
    elif kept:
        space = kept
    elif found.files and not (encoder or fast):
        space = Space.labelled(found.files[0].encoder, found.files[0].weights)
    else:
        space = Space.chosen(encoder, fast, None)
    for file in found.files:
        if not space.holds(file.encoder, file.weights):
            raise DataError(
                f"{file.name} was made with {file.encoder}, not {space.label}; give it an --index of its own"
            )
    return space
