"""A spreadsheet's row of totals is no flight, airline, aircraft or city."""

import shutil

import pytest

from atisline.lines.atis.flights.facts import Facts
from atisline.lines.atis.timetable.demonstration import demonstration_flights
from atisline.lines.atis.timetable.files import read_timetable
from atisline.lines.name_lists import read_table
from atisline.lines.slot_file import read_slot_file
from tests.support.airline import DATA, NOW

FLIGHTS = (
    "airline,flight,origin,destination,departs,arrives,days,seats\nXX,1,BOS,DEN,8:00,10:30,1,9\n"
)


def add_totals(folder, total):
    for path in folder.rglob("*.csv"):
        with path.open("a", encoding="utf-8") as file:
            file.write(total)


@pytest.mark.parametrize("total", ["Total\n", "TOTAL:,1\n", "Grand total,1 airline\n"])
def test_imported_files(tmp_path, total):
    (tmp_path / "flights.csv").write_text(FLIGHTS)
    (tmp_path / "airlines.csv").write_text("carrier,name\nXX,Example Air Inc.\n")
    arguments = sorted(tmp_path.iterdir()), Facts(DATA, demonstration=False), NOW.date()
    clean = read_timetable(*arguments)
    add_totals(tmp_path, total)
    assert read_timetable(*arguments) == clean
    assert clean.airline_names == {"XX": "Example Air"}


def test_the_lines_facts(tmp_path):
    data = shutil.copytree(DATA, tmp_path / "data")
    (data / "demonstration/airports.csv").write_text("code,size\nBOS,large\nDEN,large\n")
    (data / "demonstration/airlines.csv").write_text("code,kind,hubs,fleet\nUA,major,DEN,757\n")
    clean = Facts(data, demonstration=True)
    flights = demonstration_flights(clean)
    add_totals(data, "Total,12\n")
    summed = Facts(data, demonstration=True)
    assert vars(summed) == vars(clean) | {"key": summed.key}
    assert demonstration_flights(summed) == flights


@pytest.mark.parametrize("kind", ["airline", "airport", "city"])
def test_the_names_that_callers_can_say(tmp_path, kind):
    for folder in ("data", "values"):
        shutil.copytree(DATA.parent / folder, tmp_path / folder)
    rule = read_slot_file(tmp_path / "values/slots.toml").lists[kind]
    add_totals(tmp_path, "Total,\n")
    assert read_table(tmp_path, rule) == read_table(DATA.parent, rule)
