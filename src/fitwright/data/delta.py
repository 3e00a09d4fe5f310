"""Delta Lake tables."""

import polars as pl

from fitwright.data.addresses import needed, reaching
from fitwright.data.storage import Place
from fitwright.errors import OutputError

# fsspec's names for the options that deltalake calls otherwise.
_OPTION_NAMES = {"key": "aws_access_key_id", "secret": "aws_secret_access_key"}


def read_delta(place: Place) -> pl.DataFrame:
    deltalake = needed("deltalake", "cloud")
    with reaching(place.address, place.options, "read"):
        table = deltalake.DeltaTable(place.address, storage_options=_options(place))
        reader = deltalake.QueryBuilder().register("whole", table).execute("SELECT * FROM whole")
        return pl.DataFrame(reader.read_all())


def write_delta(frame: pl.DataFrame, place: Place) -> None:
    """An earlier table stays in the history, as an older version."""
    deltalake = needed("deltalake", "cloud")
    with reaching(place.address, place.options, "write", OutputError):
        deltalake.write_deltalake(
            place.address,
            frame,
            mode="overwrite",
            schema_mode="overwrite",
            storage_options=_options(place),
        )


def _options(place: Place) -> dict[str, str]:
    return {_OPTION_NAMES.get(name, name): str(value) for name, value in place.options.items()}
