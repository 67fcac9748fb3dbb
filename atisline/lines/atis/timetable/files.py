"""Reading an operator's files, of whatever format, into one checked timetable."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from atisline.errors import UserError
from atisline.lines.atis.flights.facts import Facts
from atisline.lines.atis.flights.schedule import Flight
from atisline.lines.atis.timetable.csv_file import read_csv
from atisline.lines.atis.timetable.draft import MAX_ROWS, Draft
from atisline.lines.atis.timetable.ssim_file import is_ssim, read_ssim
from atisline.lines.tables.date_order import DateOrder
from atisline.spreadsheet import read_lines, refuse_if_longer


@dataclass(frozen=True, slots=True)
class Timetable:
    flights: list[Flight]
    airline_names: dict[str, str]  # as far as the files give them
    remarks: list[str]


def read_timetable(
    paths: Iterable[Path], facts: Facts, today: date, date_order: DateOrder | None = None
) -> Timetable:
    """Raises a `UserError` that lists every problem, each with its file and line."""
    draft = Draft(facts, today)
    for path in paths:
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a file")
        first_line = next((text for text in read_lines(path) if text.strip()), "")
        if is_ssim(first_line):
            read_ssim(path, draft)
        else:
            refuse_if_longer(path, MAX_ROWS)
            read_csv(path, first_line, draft, date_order)
    flights = draft.flights()
    return Timetable(flights, draft.airline_names, draft.remarks())
