"""Tables in any database that SQLAlchemy reaches."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from fitwright.data.addresses import needed, reaching, scheme, without_secrets
from fitwright.data.cells import Spelling
from fitwright.data.frames import from_values
from fitwright.data.names import refuse_repeats
from fitwright.data.table import Table
from fitwright.errors import DataError, OutputError, SettingError, listed, suggestion
from fitwright.recipe.settings import Data

BATCH_ROWS = 50_000


def read_database(address: str, options: Data) -> Table:
    """A query runs in a transaction that is never committed."""
    if options.table and options.query:
        raise SettingError("Give data.table or data.query, not both.")
    sql = needed("sqlalchemy", "sql")
    with reaching(address, {}, "read"), _connected(address, is_reading=True) as connection:
        if options.query:
            result = connection.execution_options(no_parameters=True).exec_driver_sql(options.query)
        else:
            schema, name = _find_table(connection, options.table, address)
            table = sql.table(sql.quoted_name(name, True), schema=schema)
            result = connection.execute(sql.select(sql.text("*")).select_from(table))
        names = list(result.keys())
        refuse_repeats(names)
        batches = [_frame(names, rows) for rows in result.partitions(BATCH_ROWS)]
        # SQLite has no type for dates.
        is_text = connection.dialect.name == "sqlite"
    frame = pl.concat(batches, how="vertical_relaxed") if batches else pl.DataFrame(schema=names)
    return Table(frame, Spelling.given(options), is_text=is_text)


def table_exists(address: str, table: str) -> bool:
    sql = needed("sqlalchemy", "sql")
    with (
        reaching(address, {}, "reach", OutputError),
        _connected(address, is_reading=False) as connection,
    ):
        schema, name = _split(connection, table)
        return bool(sql.inspect(connection).has_table(name, schema))


def write_database(frame: pl.DataFrame, address: str, table: str) -> None:
    """In one transaction, so a failure leaves an earlier table of that name as it was."""
    sql = needed("sqlalchemy", "sql")
    with (
        reaching(address, {}, "write to", OutputError),
        _connected(address, is_reading=False) as connection,
    ):
        schema, name = _split(connection, table)
        columns = [
            sql.Column(c.name, _sql_type(sql, c.dtype), key=f"c{n}") for n, c in enumerate(frame)
        ]
        made = sql.Table(name, sql.MetaData(), *columns, schema=schema)
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")  # its driver would commit the DROP at once
        made.drop(connection, checkfirst=True)
        made.create(connection)
        keyed = pl.DataFrame([values.alias(f"c{n}") for n, values in enumerate(frame)])
        for batch in keyed.iter_slices(BATCH_ROWS):
            connection.execute(made.insert(), batch.to_dicts())
        connection.commit()


@contextmanager
def _connected(address: str, is_reading: bool) -> Iterator[Any]:
    sql = needed("sqlalchemy", "sql")
    if scheme(address):
        url = sql.make_url(address)
    else:
        url = sql.URL.create("sqlite", database=str(Path(address).expanduser()))
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    is_sqlite = url.get_backend_name() == "sqlite"
    if is_reading and is_sqlite and not Path(url.database or "").is_file():
        raise DataError(f"{url.database or address} does not exist. Check the path.")
    try:
        engine = sql.create_engine(url, poolclass=sql.NullPool, hide_parameters=True)
    except (sql.exc.NoSuchModuleError, ImportError) as error:
        raise DataError(
            f"{scheme(address)}:// is no address of a file or of a database whose driver is "
            f"installed ({error}). Correct it, or install the driver."
        ) from None
    with engine.connect() as connection:
        if is_reading and is_sqlite:
            connection.exec_driver_sql("PRAGMA query_only = ON")
        if is_reading and url.get_backend_name() == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        yield connection


def _split(connection: Any, table: str) -> tuple[str | None, str]:
    schema, _, name = table.partition(".")
    known = needed("sqlalchemy", "sql").inspect(connection).get_schema_names() if name else []
    return (schema, name) if schema in known else (None, table)


def _find_table(connection: Any, table: str | None, address: str) -> tuple[str | None, str]:
    schema, name = _split(connection, table or "")
    inspector = needed("sqlalchemy", "sql").inspect(connection)
    known = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
    if table is None and len(known) != 1:
        raise DataError(
            f"{without_secrets(address)} has the tables {listed(known, 15) or '(none)'}. "
            "Name one with data.table (--table), or give data.query (--query)."
        )
    alike = [one for one in known if table is None or one.casefold() == name.casefold()]
    if len(alike) == 1 or inspector.has_table(name, schema):
        return schema, alike[0] if len(alike) == 1 else name
    raise DataError(f"{without_secrets(address)} has no table {table!r}. {suggestion(name, known)}")


def _frame(names: list[str], rows: list[Any]) -> pl.DataFrame:
    columns = zip(names, zip(*rows, strict=True), strict=True)
    made = [from_values(name, cells) for name, cells in columns]
    # A column that is empty so far takes its type from later rows.
    return pl.DataFrame([c if c.count() else pl.Series(c.name, [None] * len(c)) for c in made])


def _sql_type(sql: Any, dtype: pl.DataType) -> Any:
    if isinstance(dtype, pl.Datetime):
        return sql.DateTime(timezone=dtype.time_zone is not None)
    if isinstance(dtype, pl.Decimal):
        return sql.Numeric(dtype.precision, dtype.scale)
    if dtype.is_numeric():
        return sql.BigInteger if dtype.is_integer() else sql.Double
    types = {
        pl.Boolean: sql.Boolean,
        pl.Date: sql.Date,
        pl.Time: sql.Time,
        pl.Duration: sql.Interval,
        pl.Binary: sql.LargeBinary,
    }
    return types.get(type(dtype), sql.UnicodeText)
