"""A checkpoint's weights, read one array at a time so that preparing a large one needs little memory."""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import safe_open

ROWS_AT_ONCE = 8_192


class Weights:
    """The arrays of a safetensors file, in float32.

    The file is opened anew for each read, because what has been read counts as memory in use until it is closed.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with safe_open(path, "np") as file:
            self.names = set(file.keys())

    def __getitem__(self, name: str) -> np.ndarray:
        with safe_open(self.path, "np") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def copy_matrix(self, name: str, path: Path) -> None:
        """Save a matrix as a `.npy` file, without ever holding all of it."""
        with safe_open(self.path, "np") as file:
            rows, columns = file.get_slice(name).get_shape()
        with path.open("wb") as copy:
            header = {"descr": "<f4", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(copy, header)
            for start in range(0, rows, ROWS_AT_ONCE):
                with safe_open(self.path, "np") as file:
                    copy.write(file.get_slice(name)[start : min(start + ROWS_AT_ONCE, rows)].astype("<f4").tobytes())
