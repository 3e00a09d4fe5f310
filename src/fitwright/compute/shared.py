"""Arrays that workers map from a temporary file, so that the data is held once."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitwright.errors import OutputError


@dataclass(frozen=True)
class SharedArray:
    path: Path
    dtype: str
    shape: tuple[int, ...]

    @classmethod
    def of(cls, path: Path, dtype: str, values: NDArray[Any]) -> "SharedArray":
        array = cls(path, dtype, values.shape)
        array.append(values)
        return array

    def append(self, rows: NDArray[Any]) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(np.ascontiguousarray(rows, self.dtype).data)
        except OSError as error:
            raise OutputError(
                f"Cannot write working data to {self.path.parent}: {error.strerror}. "
                "Free some space there, or point TMPDIR at a larger disk."
            ) from None

    def open(self) -> NDArray[Any]:
        return np.asarray(np.memmap(self.path, self.dtype, "r", shape=self.shape))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = tempfile.mkdtemp(prefix="fitwright-")
    try:
        yield Path(folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
