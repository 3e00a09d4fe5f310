"""Open whatever the user gave as a table."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitwright.data.addresses import (
    MASK,
    file_name,
    is_address,
    is_database,
    scheme,
    without_secrets,
)
from fitwright.data.cells import Spelling
from fitwright.data.examples import EXAMPLE_PREFIX, read_example
from fitwright.data.formats import FORMATS, named_format, read_file
from fitwright.data.frames import to_polars
from fitwright.data.images import folder_table, is_image_name
from fitwright.data.limits import check_frame
from fitwright.data.stacking import stacked
from fitwright.data.storage import Place, place_of
from fitwright.data.table import Table
from fitwright.errors import DataError, SettingError, counted, listed
from fitwright.model.decisions import Decision, warn_of
from fitwright.recipe.settings import Data


def open_table(source: Any, options: Data, as_text: Collection[str] = ()) -> Table:
    """`as_text` names columns whose cells must stay as a text file spells them."""
    if isinstance(source, Table):
        return source
    if not is_address(source):
        return Table(to_polars(source), Spelling.given(options))
    table = _read(os.fspath(source), options, as_text)
    table = replace(table, frame=to_polars(table.frame))
    warn_of(table.decisions)
    return table


def _read(address: str, options: Data, as_text: Collection[str]) -> Table:
    spelling = Spelling.given(options)
    if address.startswith(EXAMPLE_PREFIX):
        return Table(read_example(address.removeprefix(EXAMPLE_PREFIX)), spelling)
    if scheme(address) and MASK in address.partition("?")[2]:
        raise DataError(
            f"{without_secrets(address)} has {MASK} for what may be secret. Give the whole address."
        )
    if is_database(address):
        from fitwright.data.databases import read_database

        return read_database(address, options)
    if options.table or options.query:
        raise SettingError(
            "data.table and data.query are for databases. For Excel, use data.sheet."
        )
    place = place_of(address, options.storage_options)
    if options.format == "delta" or place.is_delta():
        from fitwright.data.delta import read_delta

        return Table(read_delta(place), spelling)
    if (files := place.files()) is None:
        if is_image_name(address) and not scheme(address):
            return _of_pictures([place.address], [], place)
        table = _read_file(place, None, options, as_text)
        return table if scheme(address) else replace(table, folder=Path(place.address).parent)
    pictures = [file for file in files if is_image_name(file)]
    if 2 * len(pictures) > len(files) and not scheme(address):
        return _of_pictures(pictures, [file for file in files if not is_image_name(file)], place)
    tables = [file for file in files if named_format(file)[0] in FORMATS] or files
    if not tables:
        raise DataError(f"No file is in or matches {place.name}. Check the path.")
    read = {file: _read_file(place, file, options, as_text) for file in tables}
    table = stacked(read, place.name, as_text)
    if others := [file_name(file) for file in files if file not in read]:
        what, why = f"Passed over {listed(others)}", "Their names do not end as tables' do"
        table = replace(
            table, decisions=(*table.decisions, Decision(what=what, why=why, is_warning=True))
        )
    return table


def _of_pictures(pictures: list[str], others: list[str], place: Place) -> Table:
    root = next(
        path for path in (Path(place.address), *Path(place.address).parents) if path.is_dir()
    )
    frame = folder_table(pictures, root)
    what, why = f"Listed {counted(len(pictures), 'image')}", "Each has its folder's name as a label"
    notes = [Decision(what=what, why=why, rows=len(pictures))]
    if nested := {
        Path(file).parent.parent.name
        for file in pictures
        if root in Path(file).parent.parent.parents
    }:
        what = f"Took no labels from the folders {listed(sorted(nested))}"
        why = "The images are in folders within them"
        notes.append(Decision(what=what, why=why, is_warning=True))
    if others:
        what = f"Passed over {listed(map(file_name, others))}"
        notes.append(Decision(what=what, why="They are not named as images", is_warning=True))
    return Table(frame, Spelling(), tuple(notes))


def _read_file(place: Place, file: str | None, options: Data, as_text: Collection[str]) -> Table:
    name, ending = file or place.name, named_format(file or file_name(place.address))[0]
    table = read_file(place.read(file), name, ending, options, as_text)
    check_frame(to_polars(table.frame), name)
    return table
