"""A text file's bytes as UTF-8."""

import codecs

import charset_normalizer
import numpy as np

from fitwright.data.content import Content
from fitwright.errors import DataError
from fitwright.model.decisions import Decision

BLOCK_BYTES = 1_000_000
ADVICE = "Name its encoding with data.encoding (--encoding), or save it as UTF-8."
# Rarer code pages are left to `data.encoding`: offered, they win over the right one on short files.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp932", "gb18030"]


def as_utf8(content: Content, name: str, encoding: str | None) -> tuple[Content, list[Decision]]:
    decisions = []
    if encoding is None:
        encoding = _likeliest_encoding(content, name)
        if encoding == "utf_8" and content[:3] != codecs.BOM_UTF8:
            return content, []
        if encoding != "utf_8":
            what, why = f"Read the file as {encoding}", "It is not UTF-8, and this fits best"
            is_guess = not encoding.startswith("utf")
            decisions.append(
                Decision(what=what, why=why, setting="data.encoding", is_warning=is_guess)
            )
    try:
        return str(content, encoding).removeprefix("\ufeff").encode(), decisions
    except (LookupError, UnicodeError) as error:
        raise DataError(f"{name} cannot be read as {encoding!r}: {error}. {ADVICE}") from None


def _likeliest_encoding(content: Content, name: str) -> str:
    sample = _telling_part(content)
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    # Bytes are seldom valid UTF-8 by chance, however odd the text looks.
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None or "\0" in content[:4096].decode(match.encoding, "ignore"):
        raise DataError(f"{name} is not a table that fitwright reads: it has binary data. {ADVICE}")
    return match.encoding


def _telling_part(content: Content) -> bytes:
    """Of a large file, the lines from where it first leaves ASCII."""
    if len(content) <= 2 * BLOCK_BYTES or b"\0" in content[:4]:
        return content[:]
    data = np.frombuffer(content, np.uint8)
    starts = range(0, len(data), BLOCK_BYTES)
    start = next((at for at in starts if data[at : at + BLOCK_BYTES].max() > 127), 0)
    return content[start : content.find(b"\n", start + BLOCK_BYTES) + 1 or None]
