"""The most that fsclf reads. Each is well above real use, and is checked before the memory is spent."""

from fsclf.errors import DataError

COLUMNS = 2_000_000
CLASSES = 1_000
CELL_CHARACTERS = 131_072  # the csv module's own limit
LINE_CHARACTERS = 64 << 20
UNPACKED_BYTES = 32 << 30
PACKING_RATIO = 500
ANY_RATIO_BYTES = 128 << 20
WHOLE_CELLS = 200_000_000  # of a format that is held whole: a sheet, an ARFF file


def check(count: int, limit: int, what: str, where: str) -> None:
    if count > limit:
        raise DataError(f"{where}: more than {limit:,} {what}, which is the limit")


def check_unpacked(unpacked: int, packed: int, where: str) -> None:
    check(unpacked, min(UNPACKED_BYTES, max(ANY_RATIO_BYTES, packed * PACKING_RATIO)), "bytes when unpacked", where)
