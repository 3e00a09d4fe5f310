"""`model.fw`: a zip of a JSON manifest, NumPy arrays and learners' own formats. No pickle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from fitwright.errors import ModelFileError, OutputError
from fitwright.model.atomic import replacing
from fitwright.model.protocol import Storable

FORMAT = "fitwright-model"
FORMAT_VERSION = 1
FILE_NAME = "model.fw"
MANIFEST = "manifest.json"
PART = "$part"

# What a cut or altered archive, or a manifest of another shape, can raise.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
)

M = TypeVar("M", bound=Storable)


def save_model(model: Storable, path: str | os.PathLike[str]) -> None:
    file = Path(path).expanduser()
    if file.is_file() and file.stat().st_size and file.suffix != ".fw" and not _is_model(file):
        raise OutputError(f"{file} already exists, and is not a model. Choose another name.")
    parts: dict[str, bytes] = {}
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": version("fitwright"),
        "kind": model.kind,
        "model": _pack(model.to_state(), parts),
    }
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, allow_nan=False))
        for name, content in parts.items():
            archive.writestr(name, content, compresslevel=3)


def load_model(path: str | os.PathLike[str], kinds: Mapping[str, type[M]]) -> M:
    file = Path(path).expanduser()
    if (file / FILE_NAME).is_file():
        file /= FILE_NAME
    if not file.is_file():
        problem = "is a folder" if file.is_dir() else "does not exist"
        raise ModelFileError(f"{file} {problem}. Give the path of a model.fw file.")
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError(f"its format is {manifest['format']!r}")
            if manifest["format_version"] > FORMAT_VERSION or manifest["kind"] not in kinds:
                raise ModelFileError(
                    f"{file} was written by a newer fitwright ({manifest['written_by']}, format "
                    f"{manifest['format_version']}). This one reads format {FORMAT_VERSION}. "
                    "Upgrade fitwright."
                )
            return kinds[manifest["kind"]].from_state(_unpack(manifest["model"], archive))
    except PermissionError:
        raise ModelFileError(f"{file} cannot be opened: permission denied.") from None
    except _DAMAGE as error:
        raise ModelFileError(
            f"{file} is damaged or is not a fitwright model ({error}). "
            "Copy it again from its source, or train again."
        ) from None


def stored_bytes(value: Any) -> int:
    """The size of a state's arrays and blobs before compression."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, bytes):
        return len(value)
    if isinstance(value, dict):
        return stored_bytes(list(value.values()))
    return sum(map(stored_bytes, value)) if isinstance(value, list | tuple) else 0


def _is_model(file: Path) -> bool:
    return zipfile.is_zipfile(file) and zipfile.Path(file, MANIFEST).exists()


def _pack(value: Any, parts: dict[str, bytes]) -> Any:
    if isinstance(value, dict):
        return {key: _pack(item, parts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, parts) for item in value]
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        name, content = f"arrays/{len(parts)}.npy", buffer.getvalue()
    elif isinstance(value, bytes):
        name, content = f"blobs/{len(parts)}.bin", value
    else:
        return value.item() if isinstance(value, np.generic) else value
    parts[name] = content
    return {PART: name}


def _unpack(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_unpack(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if PART not in value:
        return {key: _unpack(item, archive) for key, item in value.items()}
    content = archive.read(value[PART])
    if value[PART].endswith(".npy"):
        return np.load(io.BytesIO(content), allow_pickle=False)
    return content
