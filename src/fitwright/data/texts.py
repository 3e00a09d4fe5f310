"""A text file's bytes as UTF-8."""

import codecs

import charset_normalizer

from fitwright.errors import DataError, SettingError
from fitwright.model.decisions import Decision

# Rarer code pages are left to `data.encoding`: offered, they win over the right one on short files.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def as_utf8(content: bytes, name: str, encoding: str | None) -> tuple[bytes, list[Decision]]:
    if encoding is not None:
        try:
            return content.decode(encoding).removeprefix("\ufeff").encode(), []
        except (LookupError, UnicodeError) as error:
            raise SettingError(f"{name} cannot be read as {encoding!r}: {error}.") from None
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # Bytes are seldom valid UTF-8 by chance, however odd the text looks.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None or "\0" in content[:4096].decode(match.encoding, "ignore"):
        raise DataError(
            f"{name} is not a table that fitwright reads, or its encoding is unusual. "
            "Save it as CSV, or name the encoding with data.encoding (--encoding)."
        )
    if match.encoding == "utf_8":
        return content.removeprefix(codecs.BOM_UTF8), []
    what, why = f"Read the file as {match.encoding}", "It is not UTF-8, and this fits best"
    return str(match).encode(), [Decision(what=what, why=why, setting="data.encoding")]
