"""Bytes from and to a disk, a web server or cloud storage."""

import glob
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fitwright.data.addresses import CLOUDS, WEB, needed, reaching, scheme, without_secrets
from fitwright.data.content import Content, local_content
from fitwright.errors import DataError, OutputError, suggestion
from fitwright.model.atomic import replacing

WEB_SECONDS = 60
AZURE_SCOPE = "https://storage.azure.com/.default"
DELTA_LOG = "_delta_log"


class Place:
    """A file, a folder or a pattern of files."""

    def __init__(self, address: str, options: Mapping[str, Any]) -> None:
        self.address, self.options = address, options
        self.name = without_secrets(address)

    def exists(self) -> bool:
        raise NotImplementedError

    def is_delta(self) -> bool:
        raise NotImplementedError

    def files(self) -> list[str] | None:
        """The files of a folder or pattern, in order, or None for a single file."""
        raise NotImplementedError

    def read(self, file: str | None = None) -> Content:
        raise NotImplementedError

    @contextmanager
    def writing(self) -> Iterator[Any]:
        """A binary file, which takes the place of any other only once it is whole."""
        raise OutputError(f"Cannot write to {self.name}. Choose a file, a bucket or a database.")
        yield


class _Local(Place):
    def __init__(self, address: str, options: Mapping[str, Any]) -> None:
        super().__init__(os.path.expanduser(address.removeprefix("file://")), options)  # noqa: PTH111
        self.path = Path(self.address)

    def exists(self) -> bool:
        return self.path.exists()

    def is_delta(self) -> bool:
        return (self.path / DELTA_LOG).is_dir()

    def files(self) -> list[str] | None:
        if self.path.is_dir():
            found = [file for file in self.path.rglob("*") if file.is_file()]
            return _in_order([str(file) for file in found], str(self.path))
        if self.exists():
            return None
        if not _is_pattern(self.address):
            siblings = os.listdir(self.path.parent) if self.path.parent.is_dir() else []  # noqa: PTH208
            near = suggestion(self.path.name, siblings)
            raise DataError(
                f"{self.path} does not exist. {near if near.endswith('?') else 'Check the path.'}"
            )
        matches = glob.glob(self.address, recursive=True)  # noqa: PTH207
        return _in_order([file for file in matches if Path(file).is_file()])

    def read(self, file: str | None = None) -> Content:
        with reaching(file or self.address, {}, "read"):
            return local_content(Path(file or self.address))

    @contextmanager
    def writing(self) -> Iterator[Any]:
        with replacing(self.path) as draft, draft.open("wb") as file:
            yield file


class _Web(Place):
    def exists(self) -> bool:
        return False

    def is_delta(self) -> bool:
        return False

    def files(self) -> None:
        return None

    def read(self, file: str | None = None) -> Content:
        import httpx

        with reaching(self.address, self.options, "read"):
            reply = httpx.get(self.address, follow_redirects=True, timeout=WEB_SECONDS)
        if not reply.is_success:
            raise DataError(f"{self.name} answers {reply.status_code} {reply.reason_phrase}.")
        return reply.content


class _Cloud(Place):
    def __init__(self, address: str, options: Mapping[str, Any]) -> None:
        super().__init__(address, options)
        needed(CLOUDS[scheme(address)], "cloud")
        import fsspec.asyn

        with reaching(address, options, "reach"):
            self.system, self.path = fsspec.url_to_fs(address, skip_instance_cache=True, **options)
            # Azure's client would retry a wrong secret for over a minute.
            if getattr(self.system, "client_secret", None) and hasattr(
                self.system.credential, "get_token"
            ):
                fsspec.asyn.sync(self.system.loop, self.system.credential.get_token, AZURE_SCOPE)

    def exists(self) -> bool:
        with reaching(self.address, self.options, "reach"):
            return bool(self.system.exists(self.path))

    def is_delta(self) -> bool:
        with reaching(self.address, self.options, "read"):
            return not _is_pattern(self.path) and self.system.isdir(
                f"{self.path.rstrip('/')}/{DELTA_LOG}"
            )

    def files(self) -> list[str] | None:
        with reaching(self.address, self.options, "read"):
            if _is_pattern(self.path):
                found = self.system.glob(self.path, detail=True)
                return _in_order([name for name in found if found[name]["type"] == "file"])
            try:
                is_file = self.system.info(self.path)["type"] == "file"
            except FileNotFoundError:
                raise DataError(f"{self.name} does not exist. Check the address.") from None
            return None if is_file else _in_order(self.system.find(self.path), self.path)

    def read(self, file: str | None = None) -> Content:
        with reaching(self.address, self.options, "read"):
            return self.system.cat_file(file or self.path)

    @contextmanager
    def writing(self) -> Iterator[Any]:
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                yield file
            with reaching(self.address, self.options, "write", OutputError):
                self.system.put_file(str(draft), self.path)


def place_of(address: str, options: Mapping[str, Any]) -> Place:
    kind = _Web if scheme(address) in WEB else _Cloud if scheme(address) in CLOUDS else _Local
    return kind(address, options)


def _is_pattern(path: str) -> bool:
    return any(mark in path for mark in "*?[")


def _in_order(files: list[str], folder: str | None = None) -> list[str]:
    """With 2 before 10. In a folder, hidden files, markers and lock files are passed over."""
    if folder is not None:
        files = [f for f in files if not re.search(r"(^|[/\\])(\.|_|~\$)", f.removeprefix(folder))]
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file))
