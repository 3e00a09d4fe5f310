"""Files as people save them."""

import gzip
from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import fitwright as fw
from fitwright.data.cells import Spelling
from fitwright.data.kinds import decide_kind

CLEAN = "town,day,amount\nKöln,2024-01-31,1250.5\nGenève,2024-02-01,\nMálaga,2024-03-15,-3.25\n"
EXPECTED = pl.DataFrame(
    {
        "town": ["Köln", "Genève", "Málaga"],
        "day": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 15)],
        "amount": [1250.5, None, -3.25],
    }
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return fw.read(tmp_path / name, **options)

    return read


@pytest.mark.filterwarnings("ignore:Skipped", "ignore:Read the file")
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales by town\n\n" + CLEAN,
        "Sales by town,,\n,,\n" + CLEAN + ",,\n,,\n",
        CLEAN + "\nSource: our own books\n",
        CLEAN.replace("1250.5", "\uff11\uff12\uff15\uff10\uff0e\uff15"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.replace("amount\n", "amount\n,,EUR\n"),
        "Station,Oslo,\nExported,2024-01-01,\n\n" + CLEAN,
        "Station,Oslo\nExported,2024-01-01\n\n" + CLEAN,
        "# units: none, days, euros\n" + CLEAN,
        "Sales, by town, January 2024\n" + CLEAN,
        CLEAN + "Total,,1247.25\n",
        CLEAN.replace("1250.5", '"$1,250.50"').replace("-3.25", "($3.25)"),
        CLEAN.replace("01,\n", "01,N/A\n"),
        CLEAN.replace("2024-01-31", "31/01/2024").replace("2024-02-01", "01/02/2024"),
        CLEAN.replace("2024-01-31", "31 Jan 2024").replace("2024-02-01", '"February 1, 2024"'),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
    ],
)
def test_other_spellings_give_the_clean_table(read, content):
    assert_frame_equal(read(content), EXPECTED)


def test_compressed_file(read):
    assert_frame_equal(read(gzip.compress(CLEAN.encode()), "t.csv.gz"), EXPECTED)


def test_codes_keep_their_zeros_and_digits(read):
    table = read("code,card\n0042,4000123412341234567\n0907,4000123412341234568\n")
    assert table.rows() == [("0042", "4000123412341234567"), ("0907", "4000123412341234568")]


def test_types_come_from_all_values(read):
    whole = "n,k\n" + "".join(f"{number},a\n" for number in range(5000))
    assert read(whole + "7.25,a\n")["n"][-1] == 7.25
    assert read(whole + "12-B,a\n")["n"][-1] == "12-B"
    assert read(whole + "007,a\n")["n"][-1] == "007"


def test_a_stray_quote_loses_no_row(read):
    rows = [f"{number},pipe" for number in range(10)]
    rows[1] += ' 3" wide'
    table = read("\n".join(["n,item", *rows]))
    assert table["n"].to_list() == list(range(10))
    assert table["item"][1] == 'pipe 3" wide'


def test_two_columns_of_one_name_are_told_apart(read):
    with pytest.warns(fw.FitwrightWarning, match="total_2"):
        assert read("total,total\n1,2\n").columns == ["total", "total_2"]


def test_ambiguous_values_name_the_column_and_the_setting(read):
    dates = "day,n\n01/02/2024,1\n03/04/2024,2\n"
    with pytest.raises(fw.ColumnError, match=r"'day'.*day_first"):
        read(dates)
    assert read(dates, day_first=True)["day"][0] == date(2024, 2, 1)
    numbers = "amount;k\n1,234;a\n5,678;b\n"
    with pytest.raises(fw.ColumnError, match=r"'amount'.*decimal"):
        read(numbers)
    assert read(numbers, decimal=",")["amount"][0] == 1.234


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (bytes(range(256)) * 4, "not a"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "line 3"),
        ('a,b\n1,"open\n2,x\n3,y\n4,z\n', "line 2"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(fw.DataError, match=message):
        read(content)


@given(
    st.lists(
        st.tuples(
            st.integers(-(10**12), 10**12),
            st.floats(allow_nan=False, allow_infinity=False),
            st.text('ab ,;"\n\té', max_size=8).map(lambda text: f"x{text}x"),
            st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)),
        ),
        min_size=1,
        max_size=20,
    ),
    st.sampled_from(",;\t|"),
)
def test_a_written_table_reads_back(tmp_path_factory, rows, separator):
    rows = [(1, 0.5, "plain", datetime(2020, 1, 1, 12)), *rows]
    table = pl.DataFrame(rows, schema=["whole", "real", "text", "moment"], orient="row")
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    table.write_csv(path, separator=separator)
    assert_frame_equal(fw.read(path), table)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("charges", [f"{n}.5" for n in range(99)] + [" "], "number"),
        ("amount", ["4", "9", "none", "6"], "number"),
        ("zip", ["0042", "0907"] * 50, "category"),
        ("member", ["Yes", "no", "YES", None], "boolean"),
        ("airbags", ["None", "Driver"], "category"),
        ("day", ["31 Jan 2024", "2024-02-01"], "date"),
        ("key", [f"A{n}" for n in range(100)], "identifier"),
        ("orderId", list(range(5000, 5100)), "identifier"),
        ("price", list(range(5000, 5100)), "number"),
        ("review", [f"this is review {n}" for n in range(100)], "text"),
        ("same", ["a"] * 20 + ["A "], None),
        ("empty", [None, None], None),
    ],
)
def test_kinds(name, values, kind):
    assert decide_kind(pl.Series(name, values), Spelling(".")).kind == kind


def test_a_file_with_no_header_keeps_its_first_row(read):
    with pytest.warns(fw.FitwrightWarning, match="looks like data"):
        table = read("5.1,?,setosa\n4.9,3,setosa\n6.3,2.5,virginica\n")
    assert table.columns == ["column_1", "column_2", "column_3"]
    assert table.row(0) == (5.1, None, "setosa")
    assert read("a,b\nc,d\n", header=False).height == 2


@pytest.mark.parametrize("header", ["land,2020,2021", "0,1,2", "land,a,2021", ",x,y"])
def test_numbers_can_be_names(read, header):
    first = ("7", "3") if header[0] == "0" else ("Peru", "Chad")
    assert read(f"{header}\n{first[0]},2.5,1\n{first[1]},4,3\n").height == 2


def test_a_caption_over_the_header_and_a_second_block_are_skipped(read):
    with pytest.warns(fw.FitwrightWarning, match="Skipped 1"):
        table = read(";People\nDay;Count\n2024-01-31;5\n\nSecond region\nDay;Count\n2024-02-01;6\n")
    assert table.to_dict(as_series=False) == {
        "Day": [date(2024, 1, 31), date(2024, 2, 1)],
        "Count": [5, 6],
    }


def test_a_row_that_lacks_a_separator_is_refused(read):
    rows = ["1.5,2.5,3,fire"] * 80
    with pytest.raises(fw.DataError, match=r"line 82.*'2.5 3'"):
        read("\n".join(["a,b,c,class", *rows, "1.5,2.5 3,fire"]))


def test_one_column_of_dates_settles_another(read):
    table = read("start,end\n01/02/2024,25/02/2024\n03/04/2024,30/04/2024\n")
    assert table["start"][0] == date(2024, 2, 1)


def test_none_and_namibia_are_real_levels(read):
    table = read("airbags,land\nNone,NA\nDriver,DE\nNA,FR\n")
    assert table.rows() == [("None", "NA"), ("Driver", "DE"), (None, "FR")]


def test_input_past_the_limits_is_refused(read):
    with pytest.raises(fw.DataError, match="50,000 columns"):
        read("a," * 60_000 + "\n")
    with pytest.raises(fw.ColumnError, match=r"'b'.*10 MB.*row 2"):
        read("a,b\n1,x\n2," + "y" * 10_000_001)


@given(st.integers(-(10**9), 10**9), st.sampled_from(["{}", "${}", "{} €"]), st.booleans())
def test_amounts_in_any_spelling(tmp_path_factory, cents, form, is_german):
    def spelt(cents):
        text = form.format(f"{abs(cents) / 100:,.2f}")
        text = text.translate(str.maketrans(",.", ".,")) if is_german else text
        return f"({text})" if cents < 0 else text

    path = tmp_path_factory.getbasetemp() / "amounts.csv"
    path.write_text(f"key;amount\na;{spelt(cents)}\nb;{spelt(150)}\n", encoding="utf-8")
    assert fw.read(path)["amount"].to_list() == [cents / 100, 1.5]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_large_file_is_typed_from_its_last_rows_too(read, encoding):
    rows = (
        'plain,"a, b",2024-01-31,1.5,7,true\n' * 150_000 + " Köln ,NULL,1 Feb 2024,n/a,007,FALSE\n"
    )
    table = read(f"town,note,day,real,code,flag\n{rows}".encode(encoding))
    assert table.row(0) == ("plain", "a, b", date(2024, 1, 31), 1.5, "7", True)
    assert table.row(-1) == ("Köln", None, date(2024, 2, 1), None, "007", False)


def test_one_slip_does_not_change_how_a_column_is_read(read):
    amounts = pl.Series("a", ["1,234", "2,500"] * 20 + ["1,23"])
    column = decide_kind(amounts, Spelling(".", firm=frozenset({"decimal"})))
    assert column.values[[0, -1]].to_list() == [1234, None]
    assert read("day,n\n01/02/2024,1\n13/02/2024,2\n", day_first=False)["day"][0] == "01/02/2024"
    measures = [f"{n}.5" for n in range(200)]
    for odd in (["05"], ["<10"] * 25):
        assert decide_kind(pl.Series("a", measures + odd), Spelling(".")).kind == "number"


def test_each_file_of_a_folder_has_its_own_order_of_day_and_month(tmp_path):
    (tmp_path / "a.csv").write_text("day,n\n25/01/2024,1\n")
    (tmp_path / "b.csv").write_text("day,n\n01/25/2024,1\n03/04/2024,1\n")
    assert fw.read(tmp_path)["day"][-1] == date(2024, 3, 4)


@pytest.mark.filterwarnings("ignore:Skipped")
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "text\nhello, you\nfine\nwell, ok\nbye\n",
            {"text": ["hello, you", "fine", "well, ok", "bye"]},
        ),
        ("price\n1,5\n2,25\n", {"price": [1.5, 2.25]}),
        ("a  b\n1  2.5\n10 3.5\n", {"a": [1, 10], "b": [2.5, 3.5]}),
        ("k,n\na,1\nb,2\nc,3\nd,4\n,10\n", {"k": list("abcd"), "n": [1, 2, 3, 4]}),
        ("k,n\nBP,1\nEni,2\nTotal,9\n", {"k": ["BP", "Eni", "Total"], "n": [1, 2, 9]}),
        (
            "id,Sales,,Cost,\n,Q1,Q2,Q1,Q2\n7,1,2,3,4\n",
            {"id": [7], "Sales Q1": [1], "Sales Q2": [2], "Cost Q1": [3], "Cost Q2": [4]},
        ),
        (
            "ion,ip,phone,paid\nNa,192.168.100.200,+4915112345678,$1\nK,10.100.100.100,+4915112345679,€1\n",
            {
                "ion": ["Na", "K"],
                "ip": ["192.168.100.200", "10.100.100.100"],
                "phone": ["+4915112345678", "+4915112345679"],
                "paid": ["$1", "€1"],
            },
        ),
    ],
)
def test_tables_that_are_easily_misread(read, content, expected):
    assert read(content).to_dict(as_series=False) == expected


def test_the_start_of_a_table_can_be_set(read):
    assert read("a,b\nc,d\ne,f\ng,h\n", skip_rows=2).to_dict(as_series=False) == {
        "e": ["g"],
        "f": ["h"],
    }
    with pytest.raises(fw.SettingError, match="header"):
        read(CLEAN, header=0)


def test_a_named_pandas_index_is_a_column():
    frame = EXPECTED.to_pandas().set_index("town")
    assert fw.read(frame).columns == EXPECTED.columns
