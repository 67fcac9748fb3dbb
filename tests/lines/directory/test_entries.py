import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from atisline.errors import UserError
from atisline.lines.dialogs import read_line_settings
from atisline.lines.directory import entries
from atisline.lines.directory.book import Book, follow_book
from atisline.lines.directory.dialling import address
from atisline.lines.directory.entries import read_entries
from atisline.lines.settings import LineSettings

PBX = LineSettings(transfer_address="sip:{number}@pbx.example.com")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("entries") / "staff.csv"

    def read_text(text):
        path.write_text(text, encoding="utf-8")
        return read_entries(path)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "name,department,number,extension\nAda Moore,Sales,202-555-0151,151\nTotal,,,151",
        "Staff list\n\nLast Name;First Name;Dept.;Phone;Ext\nMoore;Ada;Sales;(202) 555 0151;151.0",
        'Full name,Team,Telephone\n"Moore, Ada",Sales,202.555.0151 ext. 151',
        "NAME\tDEPARTMENT\tPHONE\tEXT\tMOBILE\n Ada  Moore\tSales\t'2025550151\tx151\tn/a",
    ],
)
def test_a_directory_is_read_as_people_save_it(read, text):
    [entry] = read(text)
    assert (entry.name, entry.department, entry.extension) == ("Ada Moore", "Sales", "151")
    assert [number.digits for number in entry.numbers] == ["2025550151"]


def test_rows_of_one_entry_add_up_but_namesakes_at_other_desks_do_not(read):
    first, second = read("name,phone,ext\nAda,5550151,1\nada,5550152,\nAda,5550153,2")
    assert [number.digits for number in first.numbers] == ["5550151", "5550152"]
    assert second.extension == "2"


@pytest.mark.parametrize(
    "number", ["2.02556E+09", "555-0143/555-0144", "ask Bob", "1" * 16, "1>;x=<sip:a@b", "#REF!"]
)
def test_what_is_no_number_is_refused_with_its_line(read, number):
    with pytest.raises(UserError, match=r"staff\.csv, line 3: .* is not a phone number"):
        read(f'name,number\nAda,5550151\nBob,"{number}"')


def test_a_file_without_numbers_or_entries_or_with_too_many_is_refused(read, monkeypatch):
    with pytest.raises(UserError, match="needs a name, and a number"):
        read("name,department\nAda,Sales")
    with pytest.raises(UserError, match="has no entries"):
        read("name,number\n")
    monkeypatch.setattr(entries, "MAX_ENTRIES", 1)
    with pytest.raises(UserError, match="at most 1 rows"):
        read("name,number\nAda,1\nBob,2")


@given(st.text("0123456789+ ()-.x<>@;:\r\n%٣{}", min_size=1, max_size=14))
def test_only_digits_reach_an_address(read, cell):
    try:
        [entry] = read(f'name,number\nAda,"{cell}"')
    except UserError:
        return
    for number in entry.numbers:
        assert re.fullmatch(r"sip:\+?[0-9]+@pbx\.example\.com", address(entry, number, PBX))


@pytest.mark.parametrize(
    ("number", "target"),
    [
        ("202 555 0151", "tel:+12025550151"),
        ("1-202-555-0151", "tel:+12025550151"),
        ("+44 (0)20 7946 0151", "tel:+442079460151"),
        ("555 0151", None),
        ("911", None),
    ],
)
def test_by_default_only_whole_numbers_are_dialled(read, number, target):
    [entry] = read(f"name,number\nAda,{number}")
    assert address(entry, entry.numbers[0], LineSettings()) == target


@pytest.mark.parametrize("template", ["sip:desk@pbx", "sip:{number}@pbx>\r\nX: y", "{number}"])
def test_a_faulty_transfer_address_is_refused(template):
    with pytest.raises(ValidationError):
        LineSettings(transfer_address=template)


def test_an_organisation_goes_by_its_short_forms(read):
    book = Book(read('name,number\n"The First Bank of Example, Inc.",5550151'), {})
    assert all(map(book.called, ["First Bank of Example", "first example", "Bank of Example"]))
    assert not book.called("First Bank of")


def test_suffixes_and_initials_are_known_as_they_are_said(read):
    book = Book(read("name,dept,ext\nBob King Jr.,IT,1"), {"it": ["information technology"]})
    assert all(map(book.called, ["bob king", "bob king junior", "Bob King Jr."]))
    assert all(map(book.placed, ["i t", "information technology"]))
    assert not book.placed("it")


def test_a_path_in_a_lines_settings_is_taken_from_its_folder(tmp_path):
    (tmp_path / "line.toml").write_text('actions = "directory"\ndirectory = "staff.csv"')
    assert read_line_settings(tmp_path, LineSettings()).directory == tmp_path / "staff.csv"


def test_edits_are_followed_and_a_faulty_one_changes_nothing(tmp_path, caplog):
    (path := tmp_path / "staff.csv").write_text("name,number\nAda Moore,5550151")
    file = follow_book(path, {})
    path.write_text("name,number\nAda Moore,soon")
    assert file.refresh() == 0
    assert file.current.called("Ada Moore")
    assert "line 2" in caplog.text
    path.write_text("name,number\nBo Lund,5550152")
    assert file.refresh() == 1
    assert file.current.called("Lund")
    assert not file.current.called("Ada Moore")
