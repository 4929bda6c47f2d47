"""Letting a folder of photos stand where a table is expected."""

import os
from typing import TYPE_CHECKING

from fsclf.errors import DataError

if TYPE_CHECKING:
    from fsclf.model.model import Model
    from fsclf.tables.reading import Source


def or_photos(source: "Source", model: "Model | None" = None) -> "Source":
    """A folder as the table of its photos, for training or for this model to score. Anything else is left as it is."""
    if not (isinstance(source, str | os.PathLike) and os.path.isdir(source)):
        return source
    if model and not model.roles.encoder:
        raise DataError(f"{source} is a folder, but the model does not name an encoder of photos; give it a table")
    from fsclf.retrieval.store.class_folders import folder_as_table

    if model is None:
        return folder_as_table(os.fspath(source))
    return folder_as_table(os.fspath(source), model.roles.encoder, model.classes)
