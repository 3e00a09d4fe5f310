"""What kind of place an address names, and how to mention it without its secrets."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any, TypeGuard
from urllib.parse import unquote

from fitwright.errors import DataError, FitwrightError

MASK = "***"
WEB = ("http", "https")
# The package that reaches each kind of cloud storage.
CLOUDS = {"s3": "s3fs", "s3a": "s3fs", "az": "adlfs", "abfs": "adlfs", "abfss": "adlfs"}
_SQLITE_ENDINGS = (".db", ".sqlite", ".sqlite3")
_SCHEME = re.compile(r"([A-Za-z][\w+.-]+)://")
# Query keys that say what to read. Any other may be a key or a signature.
_HARMLESS_KEYS = {"driver", "sslmode", "http_path", "catalog", "schema", "format", "charset"}


def is_address(source: Any) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(source, str | os.PathLike)


def scheme(address: str) -> str:
    """Empty for a local path."""
    return match[1].lower() if (match := _SCHEME.match(address)) else ""


def is_database(address: str) -> bool:
    if not scheme(address):
        return address.lower().endswith(_SQLITE_ENDINGS)
    return scheme(address) not in (*WEB, *CLOUDS, "file")


def file_name(address: str) -> str:
    path = unquote(_parts(address)[2]) if scheme(address) else address.replace(os.sep, "/")
    return PurePosixPath(path).name


def without_secrets(address: str) -> str:
    if not scheme(address):
        return address
    start, login, place, query = _parts(address)
    user, has_password, _ = login.partition(":")
    # On the web, a lone user name is often a token.
    user = f"{user}@" if user and (has_password or scheme(address) not in WEB) else ""
    kept = "&".join(map(_masked, query))
    return f"{start}{user}{place}" + (f"?{kept}" if kept else "")


@contextmanager
def reaching(
    address: str, secrets: Mapping[str, Any], verb: str, kind: type[FitwrightError] = DataError
) -> Iterator[None]:
    """Turn whatever a client library raises into our error, with no secret in it."""
    try:
        yield
    except FitwrightError:
        raise
    except Exception as error:
        cause = str(getattr(error, "orig", None) or error).strip() or type(error).__name__
        cause = " ".join(_scrubbed(cause, address, secrets).split())[:400].rstrip(".")
        raise kind(f"Cannot {verb} {without_secrets(address)}: {cause}.") from None


def needed(package: str, extra: str) -> Any:
    try:
        return import_module(package)
    except ImportError:
        raise DataError(f"That needs {package}. Run: pip install 'fitwright[{extra}]'") from None


def _masked(pair: str) -> str:
    key, has_value, _ = pair.partition("=")
    return pair if key in _HARMLESS_KEYS else f"{key}={MASK}" if has_value else MASK


def _parts(address: str) -> tuple[str, str, str, list[str]]:
    """The scheme, login, place and query. A password may hold any character, escaped or not."""
    start, _, rest = address.partition("://")
    login = ""
    # On the web, a port and then a path with an @ in it is likelier than such a password.
    unless_port = r"(?!\d+/)" if start.lower() in WEB else ""
    if match := re.match(rf"([^:/@]*:{unless_port}(?:[^?]*|.*)|[^/?]*)@", rest, re.DOTALL):
        login, rest = match[1], rest[match.end() :]
    place, _, query = rest.partition("?")
    return f"{start}://", login, place, re.split("[&;]", query) if query else []


def _scrubbed(text: str, address: str, secrets: Mapping[str, Any]) -> str:
    _, login, _, query = _parts(address) if scheme(address) else ("", "", "", [])
    password = login.partition(":")[2] or (login if scheme(address) in WEB else "")
    values = [p.partition("=")[2] for p in query if p.partition("=")[0] not in _HARMLESS_KEYS]
    values += [str(value) for value in secrets.values()]
    hidden = [password, *password.split("@"), *(value for value in values if len(value) > 5)]
    for secret in sorted({*hidden, *map(unquote, hidden)} - {""}, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return text
