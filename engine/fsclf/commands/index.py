"""`index`: photos, captions and vectors into an index, and the vectors out again."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING, Unpack

from fsclf.commands.keywords import OneOrMore, ReadingOptions
from fsclf.errors import DataError, UsageError, nearest, require_extra
from fsclf.retrieval.inputs.exclusions import Exclusions, from_home
from fsclf.retrieval.store import exporting
from fsclf.retrieval.store.database import Store, opened
from fsclf.retrieval.store.location import find_index, index_path
from fsclf.retrieval.store.sources import Sources, gather
from fsclf.retrieval.store.space import Space
from fsclf.retrieval.store.update import Changes, Update, one_writer
from fsclf.runtime.files import PathLike, replacing
from fsclf.runtime.progress import log

if TYPE_CHECKING:
    from fsclf.retrieval.matchers.matcher import Matcher


def index(
    sources: PathLike | Iterable[PathLike],
    index: PathLike | None = None,
    *,
    exclude: OneOrMore = (),
    include: OneOrMore = (),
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
    """Add to an index, and drop what has gone from the sources. The result counts what was done.

    An index remembers `exclude`, `encoder`, `model` and `fast`, so they are needed only once.

    Args:
        sources: Folders, photos, captions files and embedding files.
        index: The index file. By default it is `$FSCLF_INDEX`, or else `fsclf.index` in the working folder.
        exclude: Shell-style patterns of files and folders to keep out of the index.
        include: Patterns that are no longer to be excluded.
        encoder: A SigLIP checkpoint, by its name on the Hugging Face hub or by its folder.
        model: A trained matcher, or its file, to encode with.
        fast: Read photos at a lower resolution.
        device: `auto`, `cpu`, or a PyTorch device such as `cuda`.
        images: The folder of a captions file's images. The keywords of `ReadingOptions` say how that file is saved.
        split: Take only this split of a captions file.
        rebuild: Start afresh, keeping only the exclusions.
        prune: Also drop the missing photos whose drive may merely be unmounted.
    """
    require_extra("search", "filelock", "PIL", "onnxruntime", "tokenizers")
    paths = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    nearest_index, is_above = find_index(index)
    if is_above:
        log.warning(
            f"this does not use {nearest_index} or its exclusions, and an index made here hides it from `search`; "
            "to change that one, name it with --index"
        )
    with opened(index_path(index), create=bool(paths)) as store, ExitStack() as lock:
        exclusions = _change_exclusions(_settings_of(store)[1], exclude, include, store.home.folder)
        found = gather(paths, exclusions.matches, images, split, **reading)
        excluded = exclusions.matched
        lock.enter_context(one_writer(store.path))  # only now, so that a mistyped source leaves no file behind
        current, remembered = _settings_of(store)  # another run may have changed them meanwhile
        exclusions = _change_exclusions(remembered, exclude, include, store.home.folder)
        kept = None if rebuild else current
        space = _choose_space(kept, found, encoder, model, fast)
        if kept and not kept.holds(space.label, space.weights):
            raise DataError(
                f"{store.path} was built with {kept.label}, not {space.label}; use --rebuild, or another --index"
            )
        if added := [pattern for pattern in exclusions.patterns if pattern not in remembered]:
            held = _photos_of(store) if current else []
            _warn_of_idle_patterns(added, [*excluded, *held], store.home.folder)
        update = Update(store, space, exclusions.patterns, afresh=kept is None)
        update.add(found, device)
        update.finish(found, prune)
    log.info(f"{store.path} has {update.changes}")
    return update.changes


def export(file: PathLike | IO[bytes], index: PathLike | None = None, *, only: Changes | None = None) -> None:
    """Write the vectors of an index.

    Args:
        file: A `.npz` gets photos and captions. Any other name, or a stream, gets a table of the photos.
        index: The index file, as for `index`.
        only: What a call of `index` returned, to write just the items of that call's sources.
    """
    keys = only.named if only else None
    with opened(index_path(index)) as store:
        if not isinstance(file, str | os.PathLike):
            exporting.write_table(store, keys, file, None)
            return
        if os.path.realpath(file) == os.path.realpath(store.path):
            raise UsageError(f"--export would overwrite the index {store.path}; name another file")
        with replacing(file) as stream:
            if os.fspath(file).lower().endswith(".npz"):
                exporting.write_embeddings(store, keys, stream)
            else:
                exporting.write_table(store, keys, stream, file)


def _settings_of(store: Store) -> tuple[Space | None, list[str]]:
    """The encoder and the exclusions of the index, if there is one yet."""
    if not store.path.is_file():
        return None, []
    with store.transaction():
        space = store.space()
        return space, store.exclusions() if space else []


def _change_exclusions(remembered: list[str], exclude: OneOrMore, include: OneOrMore, home: str) -> Exclusions:
    added, dropped = ([patterns] if isinstance(patterns, str) else patterns for patterns in (exclude, include))
    patterns = list(remembered)
    for pattern in dropped:
        if (kept_as := pattern if pattern in patterns else from_home(pattern, home)) not in patterns:
            raise UsageError(f"--include undoes an --exclude, and {pattern!r} is none; {nearest(pattern, patterns)}")
        patterns.remove(kept_as)
    return Exclusions([*patterns, *(from_home(pattern, home) for pattern in added)], home)


def _photos_of(store: Store) -> list[str]:
    with store.transaction():
        return [item.photo for item in store.items() if item.photo]


def _warn_of_idle_patterns(patterns: list[str], paths: list[str], home: str) -> None:
    """A mistyped pattern would leave in the index what was meant to be private."""
    for pattern in patterns:
        if not any(map(Exclusions([pattern], home).matches, paths)):
            log.warning(f"--exclude {pattern!r} matches nothing so far; a pattern takes whole names, or wildcards")


def _choose_space(
    kept: Space | None, found: Sources, encoder: str | None, model: "Matcher | PathLike | None", fast: bool
) -> Space:
    """What the user asked for; failing that, what the index or the embedding files were made with."""
    if model is not None:
        from fsclf.retrieval.matchers.matcher import as_matcher

        space = Space.chosen(encoder, fast, as_matcher(model))
    elif kept and (encoder or (fast and not kept.fast)):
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
