"""`model.fw`: a zip of a JSON manifest, NumPy arrays and learners' own formats. No pickle."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from fitwright.errors import FitwrightError, ModelFileError, OutputError
from fitwright.model.atomic import replacing
from fitwright.model.own_code import OwnCode, Unsaveable
from fitwright.model.protocol import State, Storable

FORMAT = "fitwright-model"
FORMAT_VERSION = 1
FILE_NAME = "model.fw"
MANIFEST = "manifest.json"
PART = "$part"
CODE = "$code"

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

T = TypeVar("T")
M = TypeVar("M", bound=Storable)


def save_model(model: Storable, path: str | os.PathLike[str]) -> None:
    file = Path(path).expanduser()
    if file.is_file() and file.stat().st_size and file.suffix != ".fw" and not _is_model(file):
        raise OutputError(f"{file} already exists, and is not a model. Choose another name.")
    with replacing(path) as draft:
        write_state(draft, model.kind, model.to_state())


def load_model(
    path: str | os.PathLike[str], kinds: Mapping[str, type[M]], trust: bool = False
) -> M:
    file = Path(path).expanduser()
    if (file / FILE_NAME).is_file():
        file /= FILE_NAME
    if not file.is_file():
        problem = "is a folder" if file.is_dir() else "does not exist"
        raise ModelFileError(f"{file} {problem}. Give the path of a model.fw file.")
    return read_state(file, {kind: one.from_state for kind, one in kinds.items()}, trust)


def write_state(file: Path | IO[bytes], kind: str, state: State, is_packed: bool = True) -> None:
    parts: dict[bytes, str] = {}
    manifest = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "written_by": _version(),
        "kind": kind,
        "model": _pack(state, parts),
    }
    method = zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, allow_nan=False))
        for content, name in parts.items():
            archive.writestr(name, content, compresslevel=3)


def read_state(file: Path, kinds: Mapping[str, Callable[[State], T]], trust: bool) -> T:
    """`kinds` builds the result from the state. Only with `trust` is a user's code imported."""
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
            return kinds[manifest["kind"]](_unpack(manifest["model"], archive, trust))
    except FitwrightError:
        raise
    except PermissionError:
        raise ModelFileError(f"{file} cannot be opened: permission denied.") from None
    except _DAMAGE as error:
        raise ModelFileError(
            f"{file} is damaged or is not a fitwright model ({error}). "
            "Copy it again from its source, or train again."
        ) from None


def saved_bytes(state: State) -> int:
    """The size of a file that holds this state."""
    file = io.BytesIO()
    write_state(file, "", state)
    return file.tell()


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


@cache
def _version() -> str:
    return version("fitwright")


def _pack(value: Any, parts: dict[bytes, str]) -> Any:
    """Equal arrays are stored once."""
    if isinstance(value, dict):
        return {key: _pack(item, parts) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_pack(item, parts) for item in value]
    if isinstance(value, OwnCode):
        return {CODE: value.importable_path()}
    if isinstance(value, Unsaveable):
        raise OutputError(value.reason)
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return {PART: parts.setdefault(buffer.getvalue(), f"arrays/{len(parts)}.npy")}
    if isinstance(value, bytes):
        return {PART: parts.setdefault(value, f"blobs/{len(parts)}.bin")}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(value: Any, archive: zipfile.ZipFile, trust: bool) -> Any:
    if isinstance(value, list):
        return [_unpack(item, archive, trust) for item in value]
    if not isinstance(value, dict):
        return value
    if CODE in value:
        return OwnCode.imported(value[CODE], trust, ModelFileError)
    if PART not in value:
        return {key: _unpack(item, archive, trust) for key, item in value.items()}
    content = archive.read(value[PART])
    if value[PART].endswith(".npy"):
        return np.load(io.BytesIO(content), allow_pickle=False)
    return content
