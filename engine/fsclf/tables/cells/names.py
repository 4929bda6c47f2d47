"""The ways in which other programs respell the names of genes and samples."""

import re

_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,})\.\d+")
_NOT_IN_R_NAMES = re.compile(r"[^\w.]")


def spelling_key(name: str) -> str:
    """What a name shares with its respellings: it has no Ensembl version, and is as R's `make.names` writes it."""
    if versioned := _VERSIONED.match(name):
        name = versioned[1] + name[versioned.end() :]
    if not name[:1].isalpha():
        name = f"X{name}"
    return _NOT_IN_R_NAMES.sub(".", name)


def is_respelling(name: str, other: str) -> bool:
    """Whether names of one key are one name. `HLA.A` may be `HLA-A`, but `CD4+` is not `CD4-`."""
    is_as_r_writes = not _NOT_IN_R_NAMES.search(name) or not _NOT_IN_R_NAMES.search(other)
    return is_as_r_writes or name.casefold() == other.casefold()
