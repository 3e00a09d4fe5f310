"""Pictures in a table: as paths, as bytes, or as a folder for each class."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from fitwright.data.cells import GAP_WORDS_AMONG_VALUES, category_key
from fitwright.data.frames import is_gap
from fitwright.errors import ColumnError, listed

ENDINGS = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp")
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")
INLINE = "data:image/"
SAMPLE = 20


def is_image_name(name: str) -> bool:
    return name.rstrip().lower().endswith(ENDINGS)


def folder_table(files: Sequence[str], folder: Path) -> pl.DataFrame:
    """Each picture's path and, as its label, the folder that it is in, below `folder`."""
    labels = [None if (own := Path(file).parent) == folder else own.name for file in files]
    frame = pl.DataFrame(
        {"image": files, "label": labels}, {"image": pl.String, "label": pl.String}
    )
    return frame if any(labels) else frame.drop("label")


def holds_images(cells: pl.Series) -> bool:
    """Whether most of the first cells are pictures, or are named like them."""
    if cells.dtype not in (pl.String, pl.Binary):
        return False
    sample = [cell for cell in cells.drop_nulls().head(SAMPLE) if not _is_absent(cell)]
    return 2 * sum(map(_is_image, sample)) > len(sample)


def has_files(cells: pl.Series, folder: Path) -> bool:
    sample = cells.drop_nulls().head(SAMPLE)
    return any(
        isinstance(cell, bytes) or cell.startswith(INLINE) or _path(cell, folder).is_file()
        for cell in sample
    )


def open_image(cell: Any, folder: Path | None, column: str) -> Any:
    """An upright RGB picture, or None for a gap. With no `folder`, no path is opened."""
    from PIL import Image, ImageOps

    if isinstance(cell, Image.Image):
        return _rgb(cell)
    cell = bytes(cell) if isinstance(cell, bytes | bytearray | memoryview) else cell
    if _is_absent(cell):
        return None
    cell = cell if isinstance(cell, bytes) else str(cell).strip()
    is_path = isinstance(cell, str) and not cell.startswith(INLINE)
    if is_path and folder is None:
        raise ColumnError(
            column, "names a file, and this model opens none. Give the image's bytes or a data URL."
        )
    try:
        if isinstance(cell, str) and not is_path:
            cell = base64.b64decode(cell.partition(",")[2])
        source = _path(cell, folder) if is_path and folder else io.BytesIO(cell)
        with Image.open(source, formats=FORMATS) as image:
            return _rgb(ImageOps.exif_transpose(image))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, too large or of another format"
        shown = f"the image {listed([cell])}" if is_path else "an image"
        raise ColumnError(column, f"has {shown}, which cannot be read: {cause}.") from None


def _is_absent(cell: Any) -> bool:
    if isinstance(cell, bytes) or is_gap(cell):
        return is_gap(cell) or not cell
    return len(text := str(cell)) < 20 and category_key(text) in ("", *GAP_WORDS_AMONG_VALUES)


def _is_image(cell: str | bytes) -> bool:
    if isinstance(cell, str):
        return is_image_name(cell) or cell.startswith(INLINE)
    try:
        return open_image(cell, None, "") is not None
    except ColumnError:
        return False


def _rgb(image: Any) -> Any:
    from PIL import Image

    if image.mode.startswith("I"):  # a plain conversion would clip 16 bits to 8
        return image.convert("I").point(lambda value: value / 257).convert("RGB")
    if image.mode == "F" and image.getextrema()[1] <= 1:
        return image.point(lambda value: value * 255).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")


def _path(cell: str, folder: Path) -> Path:
    """Beside the table's own file if it is there, and else in the working folder."""
    path = Path(os.path.expanduser(cell.strip().replace("\\", "/")))  # noqa: PTH111
    return folder / path if (folder / path).exists() else path
