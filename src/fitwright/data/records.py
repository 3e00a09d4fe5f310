"""JSON and JSON Lines as a table. Nested objects become columns with dotted names."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from fitwright.data.cells import Spelling
from fitwright.data.content import Content
from fitwright.data.frames import from_values
from fitwright.data.limits import check_width
from fitwright.data.table import Table
from fitwright.data.texts import as_utf8
from fitwright.errors import DataError, listed
from fitwright.recipe.settings import Data


def read_json(content: Content, name: str, options: Data) -> Table:
    content, decisions = as_utf8(content, name, options.encoding)
    documents = _documents(str(content, "utf-8", "replace"), name)
    rows = documents if len(documents) > 1 else _rows(documents[0], name)
    columns: dict[str, list[Any]] = {}
    for number, row in enumerate(rows):
        if not isinstance(row, dict):
            raise DataError(
                f'{name}, record {number + 1}: a row must be an object, as in {{"a": 1}}.'
            )
        for key, cell in _flattened(row, ""):
            if key not in columns:
                columns[key] = [None] * len(rows)
                check_width(len(columns), name)
            columns[key][number] = cell
    frame = pl.DataFrame([from_values(key, cells) for key, cells in columns.items()])
    return Table(frame, Spelling.given(options), tuple(decisions), is_text=True)


def _documents(text: str, name: str) -> list[Any]:
    """One document, or one for each line."""
    decoder, documents, at = json.JSONDecoder(), [], 0
    try:
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise DataError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise DataError(
            f"{name} is nested too deeply, or has too long a number, for a table."
        ) from None
    if not documents:
        raise DataError(f"{name} is empty.")
    return documents


def _rows(document: Any, name: str) -> list[Any]:
    """From a list of rows, a wrapped one, or the layouts that pandas writes."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        if any(
            not isinstance(r, list) or len(r) != len(document["columns"]) for r in document["data"]
        ):
            raise DataError(
                f"{name}: a row of 'data' does not have one value for each of 'columns'."
            )
        return [dict(zip(document["columns"], row, strict=True)) for row in document["data"]]
    lists = [
        key
        for key, cell in document.items()
        if isinstance(cell, list) and cell and isinstance(cell[0], dict)
    ]
    if len(lists) > 1:
        raise DataError(f"{name} holds several lists of rows ({listed(lists)}). Save one alone.")
    if lists:
        return list(document[lists[0]])
    if values and all(isinstance(cell, list) and len(cell) == len(values[0]) for cell in values):
        return [dict(zip(document, row, strict=True)) for row in zip(*values, strict=True)]
    if values and all(isinstance(cell, dict) for cell in values):
        if all(key.isdigit() for key in document):
            return values
        if all(key.isdigit() for key in values[0]):
            return list(_turned(document).values())
        if len(values) > 1 and all(cells.keys() == values[0].keys() for cells in values):
            # A column has one type, and a table has more rows than columns.
            ways = document, _turned(document)
            rows = max(
                ways,
                key=lambda way: (
                    sum(len(set(map(type, r.values()))) > 1 for r in way.values()) > 0,
                    len(way),
                ),
            )
            return [{"index": label, **cells} for label, cells in rows.items()]
    return [document]


def _turned(columns: dict[str, Any]) -> dict[str, Any]:
    labels = dict.fromkeys(label for cells in columns.values() for label in cells)
    return {label: {key: cells.get(label) for key, cells in columns.items()} for label in labels}


def _flattened(row: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, cell in row.items():
        if isinstance(cell, dict):
            yield from _flattened(cell, f"{prefix}{key}.")
        else:
            yield (
                f"{prefix}{key}",
                json.dumps(cell, ensure_ascii=False) if isinstance(cell, list) else cell,
            )
