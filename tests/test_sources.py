"""Every place and format, written and read."""

import json
import sqlite3
import zipfile
from datetime import date, datetime

import openpyxl
import polars as pl
import psycopg
import pytest
from polars.testing import assert_frame_equal
from servers import PASSWORD

import fitwright as fw
from fitwright.data.addresses import without_secrets

TABLE = pl.DataFrame(
    {
        "code": ["007", "012", None],
        'odd "name" %s; --': ["Köln", "it's", "None"],
        "count": [1, None, 3],
        "share": [0.1 + 0.025, 1e-12, None],
        "flag": [True, False, None],
        "day": [date(2024, 2, 1), None, date(1999, 12, 31)],
        "moment": [datetime(2024, 2, 1, 8, 30), datetime(2024, 2, 2), None],
    }
)
ENDINGS = [
    "csv",
    "tsv",
    "csv.gz",
    "tsv.bz2",
    "csv.xz",
    "parquet",
    "xlsx",
    "json",
    "jsonl",
    "jsonl.gz",
    "delta",
]


@pytest.fixture(params=["disk", "s3", "azure"])
def root(request, tmp_path):
    return str(tmp_path) if request.param == "disk" else request.getfixturevalue(request.param)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_written_table_reads_back_and_is_not_overwritten_unasked(root, ending):
    address = f"{root}/out/table.{ending}"
    fw.write(TABLE[:1], address)
    with pytest.raises(fw.OutputError, match="already exists"):
        fw.write(TABLE, address)
    fw.write(TABLE, address, overwrite=True)
    assert_frame_equal(fw.read(address), TABLE, check_exact=True)


def test_a_folder_and_a_pattern_are_stacked_in_order(root):
    for number, day in ((1, "01/02/2024"), (2, "03/02/2024"), (10, "25/02/2024")):
        fw.write({"day": [day], "n": [number]}, f"{root}/days/year=2024/part-{number}.csv")
    days = [date(2024, 2, 1), date(2024, 2, 3), date(2024, 2, 25)]
    assert fw.read(f"{root}/days").to_dict(as_series=False) == {
        "day": days,
        "n": [1, 2, 10],
        "year": [2024] * 3,
    }
    assert fw.read(f"{root}/days/*/part-1*.csv")["n"].to_list() == [1, 10]
    fw.write({"other": [1]}, f"{root}/days/year=2024/part-11.csv")
    with pytest.raises(fw.DataError, match=r"part-11.*same columns"):
        fw.read(f"{root}/days")
    with pytest.raises(fw.DataError, match="does not exist"):
        fw.read(f"{root}/absent.csv")


def test_a_service_principal_reaches_azure(azure_with_tokens, script):
    host, variables = azure_with_tokens
    code = f"""
        import fitwright as fw
        options = {{"account_host": {host!r}}}
        fw.write({{"n": [1, 2]}}, "abfs://box/t.parquet", storage_options=options)
        print(fw.read("abfs://box/t.parquet", storage_options=options)["n"].sum())
    """
    assert script(code, **variables).stdout == "3\n"
    refused = script(code, status=1, **{**variables, "AZURE_STORAGE_CLIENT_SECRET": "wrong-word"})
    assert "Invalid client secret" in refused.stderr
    assert "wrong-word" not in refused.stderr


def test_the_web(web, tmp_path):
    fw.write(TABLE, tmp_path / "table.xlsx")
    (tmp_path / "table.xlsx").rename(tmp_path / "download")
    assert_frame_equal(fw.read(f"{web}/download?token={PASSWORD}"), TABLE)
    with pytest.raises(fw.DataError, match=r"absent\.csv.* answers 404") as raised:
        fw.read(f"{web}/absent.csv?token={PASSWORD}")
    assert PASSWORD not in str(raised.value)
    with pytest.raises(fw.DataError, match="web page"):
        fw.read(web)


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, tmp_path):
    return (
        f"sqlite:///{tmp_path}/t.db"
        if request.param == "sqlite"
        else request.getfixturevalue("postgres")
    )


def test_a_database_table_reads_back(database):
    name = 'Sales "; DROP TABLE x'
    table = TABLE if database.startswith("postgres") else TABLE.drop("flag")
    fw.write(table, database, table=name)
    assert_frame_equal(fw.read(database, table=name), table)
    with pytest.raises(fw.OutputError, match="already exists"):
        fw.write(table, database, table=name)
    with pytest.raises(fw.DataError, match="Did you mean 'Sales"):
        fw.read(database, table=name[:-1])


def test_a_query_reads_and_cannot_write(database):
    fw.write({"word": ["a:b", "c%"], "n": [1, 2]}, database, table="words")
    assert fw.read(database, query="SELECT n FROM words WHERE word LIKE '%:b'").rows() == [(1,)]
    for query in ("DELETE FROM words RETURNING n", "DROP TABLE words"):
        with pytest.raises(fw.DataError, match=r"read-?only"):
            fw.read(database, query=query)
    assert fw.read(database, table="words").height == 2


def test_a_failed_write_keeps_the_earlier_table(database):
    fw.write({"n": [1]}, database, table="kept")
    with pytest.raises(fw.OutputError):
        fw.write(
            pl.DataFrame({"n": [2**64 - 1]}, schema={"n": pl.UInt64}),
            database,
            table="kept",
            overwrite=True,
        )
    assert fw.read(database, table="kept").rows() == [(1,)]


def test_postgres_types_and_schemas(postgres):
    with psycopg.connect(postgres) as connection:
        connection.execute(
            "CREATE SCHEMA shop; CREATE TABLE shop.orders AS SELECT n, n / 7.0 AS amount, "
            "gen_random_uuid() AS key, now() + n * interval '1 day' AS at, "
            "'{\"a\": 1}'::jsonb AS extra, ARRAY[n] AS list, "
            "CASE WHEN n > 55000 THEN n END AS late FROM generate_series(1, 60000) n"
        )
    table = fw.read(postgres, table="shop.orders")
    assert (table.height, table["late"].sum()) == (60_000, sum(range(55_001, 60_001)))
    assert float(table["amount"][0]) == pytest.approx(1 / 7)
    kinds = {column.name: column.kind for column in fw.profile(table).columns}
    assert (kinds["amount"], kinds["key"], kinds["at"]) == ("number", "identifier", "date")


def test_an_sqlite_file_with_one_table_needs_no_name_and_an_absent_one_is_not_made(tmp_path):
    with sqlite3.connect(tmp_path / "t.sqlite") as connection:
        connection.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1), (2.5), ('n/a')")
    assert fw.read(tmp_path / "t.sqlite")["n"].to_list() == [1, 2.5, None]
    with pytest.raises(fw.DataError, match="does not exist"):
        fw.read(tmp_path / "absent.db")
    assert not (tmp_path / "absent.db").exists()


def test_a_password_reaches_no_file_and_no_message(postgres, table, cli, tmp_path):
    fw.write(table, postgres, table="customers")
    runs = [
        cli(
            "train", postgres, "--table", "customers", "--target", "churn", "--trials", 1, "--json"
        ),
        cli(
            "predict",
            "runs/customers",
            postgres,
            "--table",
            "customers",
            "--out",
            postgres,
            "--out-table",
            "scores",
        ),
        cli("profile", postgres.replace("ann:", "bob:"), status=2),
    ]
    assert fw.read(postgres, table="scores").height == table.height
    texts = [run.stdout + run.stderr for run in runs]
    texts += [
        file.read_text(errors="ignore") for file in (tmp_path / "runs/customers").rglob("*.*")
    ]
    texts.append(
        zipfile.ZipFile(tmp_path / "runs/customers/model.fw").read("manifest.json").decode()
    )
    assert not any(PASSWORD in text for text in texts)
    assert "authentication failed" in runs[2].stderr


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        (
            "postgresql://ann:p@ss/w#rd@db:5432/x?sslmode=require",
            "postgresql://ann@db:5432/x?sslmode=require",
        ),
        (
            "https://token@example.org:8080/a@b.csv?sig=abc",
            "https://example.org:8080/a@b.csv?sig=***",
        ),
        (
            "postgresql://ann:12/word@db/x?driver=a;PWD=word",
            "postgresql://ann@db/x?driver=a&PWD=***",
        ),
        ("http://example.org:8080/a@b.csv", "http://example.org:8080/a@b.csv"),
        ("mssql+pyodbc:///?odbc_connect=PWD%3Dx", "mssql+pyodbc:///?odbc_connect=***"),
        (
            "abfss://box@account.dfs.core.windows.net/t",
            "abfss://box@account.dfs.core.windows.net/t",
        ),
    ],
)
def test_addresses_lose_their_secrets(address, shown):
    assert without_secrets(address) == shown


def test_a_missing_extra_gives_the_command(cli, broken):
    done = cli("profile", "t.db", status=2, PYTHONPATH=broken(sqlalchemy="raise ImportError"))
    assert "pip install 'fitwright[sql]'" in done.stderr


def test_a_workbook_as_people_make_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Empty"
    rows = [[], [None, "Sales by town"], [], [None, "share", "town", "day"]]
    rows += [
        [None, 1e-12, "007", date(2024, 2, 1)],
        [],
        [None, 2.5, "Köln", date(2024, 2, 2)],
        [],
        [None, "Source: our books"],
    ]
    for name, cells in (("Sales", rows), ("Other", [["n", "k"], [1, "a"], ["n/a", "b"]])):
        sheet = book.create_sheet(name)
        for row in cells:
            sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(fw.FitwrightWarning) as warnings:
        table = fw.read(tmp_path / "t.xlsx")
    assert table.rows() == [(1e-12, "007", date(2024, 2, 1)), (2.5, "Köln", date(2024, 2, 2))]
    assert "'Other'" in str(warnings[0].message)
    assert fw.read(tmp_path / "t.xlsx", sheet="other")["n"].to_list() == [1, None]
    with pytest.raises(fw.DataError, match="Did you mean 'Sales'"):
        fw.read(tmp_path / "t.xlsx", sheet="Sale")


def test_text_never_becomes_a_formula_in_a_workbook(tmp_path):
    fw.write({"=a": ["=1+1", "{=1+1}", "http://example.org"]}, tmp_path / "t.xlsx")
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "t.xlsx").active]
    assert [(cell.data_type, cell.hyperlink) for cell in cells] == [("s", None)] * 4


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split"])
def test_json_as_pandas_writes_it(tmp_path, orient):
    table = pl.DataFrame({"a": [1, 2], "b": ["x", None]})
    table.to_pandas().to_json(tmp_path / "t.json", orient=orient)
    assert_frame_equal(fw.read(tmp_path / "t.json"), table)


def test_wrapped_and_nested_json(tmp_path):
    rows = [{"id": 1, "home": {"town": "Köln"}, "tags": ["a"]}, {"id": "2", "late": True}]
    (tmp_path / "t.json").write_text(json.dumps({"count": 2, "results": rows}))
    expected = {
        "id": [1, 2],
        "home.town": ["Köln", None],
        "tags": ['["a"]', None],
        "late": [None, True],
    }
    assert fw.read(tmp_path / "t.json").to_dict(as_series=False) == expected
    (tmp_path / "t.jsonl").write_text('{"a": 1}\n{"a": \n')
    with pytest.raises(fw.DataError, match="not valid JSON"):
        fw.read(tmp_path / "t.jsonl")


def test_a_zip_of_one_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("README.md", "About")
        archive.writestr("data/t.csv", "a,b\n1,2\n")
    assert fw.read(tmp_path / "t.zip").rows() == [(1, 2)]


def test_a_workbook_with_other_sheets_is_never_replaced(tmp_path):
    fw.write(TABLE, tmp_path / "t.xlsx", sheet="One")
    with pytest.raises(fw.OutputError, match="would lose its sheets 'One'"):
        fw.write(TABLE, tmp_path / "t.xlsx", sheet="Two", overwrite=True)


def test_true_numbers_beside_typed_ones_keep_their_value(tmp_path):
    book = openpyxl.Workbook()
    for row in (["k", "n"], ["a", 1.125], ["b", "2,5"], ["c", 3.375]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    assert fw.read(tmp_path / "t.xlsx")["n"].to_list() == [1.125, 2.5, 3.375]
    assert fw.clean({"n": [1.125, "2,5", 3.375]}).table["n"].to_list() == [1.125, 2.5, 3.375]
