"""The stated limits on files that their readers' own tests do not reach."""

import os

import pytest

from atisline.audio.clip import Clip
from atisline.errors import UserError
from atisline.lines.lookup.drafting import column_values
from atisline.lines.source import read_source
from atisline.models.corpus import read_corpus
from atisline.models.example import Example
from atisline.models.training import train
from atisline.models.value_files import read_value_files
from tests.support.airline import TIMETABLE, read_text
from tests.support.bookmarks import write_shop


@pytest.mark.parametrize(
    ("read", "size", "limit"),
    [
        (read_corpus, 500_000_001, "500 MB"),
        (Clip.read, 500_000_001, "500 MB"),
        (column_values, 50_000_001, "50,000,000 bytes"),
    ],
)
def test_a_file_that_is_too_large(tmp_path, read, size, limit):
    (path := tmp_path / "huge").touch()
    os.truncate(path, size)  # which takes no room on the disk
    with pytest.raises(UserError, match=f"huge.* larger than .*{limit}"):
        read(path)


@pytest.mark.parametrize("counted_in", ["files", "draft"])
def test_a_timetable_with_too_many_rows(tmp_path, monkeypatch, counted_in):
    monkeypatch.setattr(f"atisline.lines.atis.timetable.{counted_in}.MAX_ROWS", 2)
    with pytest.raises(UserError, match=r"\b2 (rows|lines)"):
        read_text(tmp_path, TIMETABLE)


def test_a_table_with_too_many_columns(tmp_path):
    row = ",".join(f"c{number}" for number in range(51))
    (path := tmp_path / "wide.csv").write_text(f"{row}\n{row.replace('c', 'v')}\n")
    with pytest.raises(UserError, match="51 columns; the most is 50"):
        column_values(path)


def test_a_table_with_too_many_names(tmp_path, monkeypatch):
    monkeypatch.setattr("atisline.lines.lookup.table.MAX_NAMES", 1)
    with pytest.raises(UserError, match="course has over 1 names"):
        read_source(write_shop(tmp_path))


def test_a_corpus_with_too_many_acts_or_slots():
    with pytest.raises(UserError, match="1001 different acts"):
        train([Example(text="yes", act=f"act{number}") for number in range(1001)], {})
    with pytest.raises(UserError, match="301 different slots"):
        train([Example(text="yes", act="a", tags=[f"B-slot{n}"]) for n in range(301)], {})


@pytest.mark.parametrize(("text", "line"), [("a\nb\nc\n", 3), ("a\n" + "b" * 201, 2)])
def test_a_list_with_too_many_values_or_one_too_long(tmp_path, monkeypatch, text, line):
    monkeypatch.setattr("atisline.models.value_files.MAX_VALUES", 2)
    (path := tmp_path / "city.txt").write_text(text)
    with pytest.raises(UserError, match=f"city.txt, line {line}: a list has at most"):
        read_value_files([path], [])
