"""A file's bytes. Those of a large local file are mapped, so they are never copied."""

import mmap
from pathlib import Path

LEAST_MAPPED_BYTES = 4_000_000


class Mapped(mmap.mmap):
    path: Path


Content = bytes | Mapped


def local_content(path: Path) -> Content:
    if path.stat().st_size < LEAST_MAPPED_BYTES:
        return path.read_bytes()
    with path.open("rb") as file:
        content = Mapped(file.fileno(), 0, access=mmap.ACCESS_READ)
    content.path = path
    return content


def for_polars(content: Content) -> bytes | Path:
    return content.path if isinstance(content, Mapped) else content
