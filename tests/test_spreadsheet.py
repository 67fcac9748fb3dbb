import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atisline.errors import UserError
from atisline.spreadsheet import MAX_LINE_LENGTH, read_rows

CLEAN = [{"city": "St. Louis", "zip_code": "63101"}, {"city": "Orléans", "zip_code": ""}]


def read(tmp_path, content, required=("city",)):
    path = tmp_path / "cities.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_rows(path, required, ["zip_code"])


@pytest.mark.parametrize(
    "text",
    [
        "city,zip_code\nSt. Louis,63101\nOrléans,\n",
        "\ufeffCity;ZIP Code\r\nSt. Louis;63101\r\nOrléans\r\n",
        "city\tzipCode\rSt. Louis\t63101\rOrléans\t",
        'Our cities, 2027\n\n"zip code" , "city",,\n63101, "St. Louis",,\n,,,\n, Orléans ,,\n',
        "sep=;\n;city;zip_code\n;St. Louis;63101\n;city;zip_code\n;Orléans;\n",
        "# city, then code\ncity|zip_code|note\n# none\nSt. Louis|63101|a, b\nOrléans||\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert [row.cells for row in read(tmp_path, text)] == CLEAN


def test_rows_know_their_lines(tmp_path):
    rows = read(tmp_path, 'Title\ncity\n\n"Two\nlines"\nRome\n')
    assert [row.line for row in rows] == [4, 6]
    assert str(rows[1].error("too old")).endswith("cities.csv, line 6: too old")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row with city"),
        ("town,zip_code\nRome,1\n", "no header row with city"),
        ("city,City\n", "line 1: two columns are named city"),
        ("city,zip_code\nRome,1\nParis, Texas,2\n", "line 3: 3 cells, but 2 columns"),
        ('city\n"Rome\nParis\n', "line 2: check the quotation marks"),
        ("city\nOrléans".encode("cp1252"), "not UTF-8"),
        pytest.param("city\n" + "x" * MAX_LINE_LENGTH, "line 2: over", id="endless line"),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"cannot read .*nowhere"):
        read_rows(tmp_path / "nowhere", ["city"])


cell = st.text('ab é,;"\t|\n', max_size=8).map(lambda text: f"x{text}x")


@given(rows=st.lists(st.tuples(cell, cell), max_size=5), separator=st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("a", "b"), *rows])
    assert [(row["a"], row["b"]) for row in read_rows(path, ["a", "b"])] == rows


def test_accents_are_the_same_however_they_are_stored(tmp_path):
    [row] = read(tmp_path, "city\nOrle\u0301ans\n")
    assert row["city"] == "Orl\u00e9ans"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_too_many_lines_are_refused_before_any_row_is_read(tmp_path, monkeypatch, end):
    monkeypatch.setattr("atisline.spreadsheet.MAX_TABLE_LINES", 10)
    assert len(read(tmp_path, f"city{end}" + f"Paris{end}" * 9)) == 9
    with pytest.raises(UserError, match="limit of 10 lines"):
        read(tmp_path, f"city{end}too,wide{end}" + f"Paris{end}" * 9)


@pytest.mark.parametrize("total", ["Total", "Sub-total:,12", ",TOTAL (2)", 'Totals,"$1,200.50"'])
def test_totals_are_skipped_on_request(tmp_path, total):
    path = tmp_path / "airlines.csv"
    path.write_text(f"name,code\nTotal,9E\n{total}\nTotal Air,\n")
    assert len(read_rows(path, ["name"])) == 3
    kept = read_rows(path, ["name"], skip_totals=True)
    assert [row["name"] for row in kept] == ["Total", "Total Air"]
