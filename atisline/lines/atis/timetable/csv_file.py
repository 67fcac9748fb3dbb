"""Timetables in CSV: the documented layout, and the on-time layouts of BTS and nycflights13."""

import re
from functools import cached_property, partial
from pathlib import Path

from atisline.errors import UserError
from atisline.lines.atis.flights.schedule import EVERY_DAY
from atisline.lines.atis.timetable import columns, spellings
from atisline.lines.atis.timetable.columns import NAMES, Column, Group
from atisline.lines.atis.timetable.draft import Draft, Period, Source
from atisline.lines.tables import cells, dates
from atisline.lines.tables.date_order import DateOrder
from atisline.lines.tables.dates import FIRST_DAY, LAST_DAY, MINUTES_A_DAY, AmbiguousDateError
from atisline.spreadsheet import Sheet, is_total, open_sheet, sheet_without_header

_DATA_EXPO_ROW = re.compile(r"\d{4}([,;\t])\d\d?\1\d\d?\1[1-7]\1")
_LEGAL_FORM = re.compile(r"(,? (Inc|Co|Corp|Corporation|LLC|Ltd)\b| d/b/a | \().*")
DATE_COLUMNS = ("date", "first_date", "last_date")


def read_csv(path: Path, first_line: str, draft: Draft, date_order: DateOrder | None) -> None:
    if match := _DATA_EXPO_ROW.match(re.sub('[ "]', "", first_line)):
        sheet = sheet_without_header(path, columns.DATA_EXPO_COLUMNS, match[1])
    else:
        sheet = _open(path)
    if all(sheet.position(*names) is not None for names in columns.FLIGHT_LAYOUT):
        _FlightRows(sheet, draft, date_order).read()
    elif sheet.position("faa") is not None:
        draft.remark(path, None, "not read, since airports are known by their codes")
    else:
        _read_airline_names(sheet, draft)


def _open(path: Path) -> Sheet:
    layouts = [columns.FLIGHT_LAYOUT, columns.AIRLINE_LAYOUT, columns.AIRPORT_LAYOUT]
    return open_sheet(path, layouts, hint=". The layouts are in docs/timetable.md")


def _read_airline_names(sheet: Sheet, draft: Draft) -> None:
    if sum(map(bool, sheet.columns)) > len(columns.AIRLINE_LAYOUT):
        missing = [names[0] for names in columns.FLIGHT_LAYOUT if sheet.position(*names) is None]
        raise UserError(
            f"{sheet.path}: for flights, the header lacks {', '.join(missing)}. "
            "A list of airlines may have only two columns, the code and the name"
        )
    code, name = (sheet.position(*names) or 0 for names in columns.AIRLINE_LAYOUT)
    for line, row in sheet.rows:
        if is_total(row):
            continue
        if excess := sheet.excess(row):
            draft.problem(sheet.path, line, excess)
        try:
            airline = cells.airline_code(row[code])
            short_name = cells.name(_LEGAL_FORM.sub("", cells.tidy(row[name])))
        except ValueError:  # BTS lists a code's former owners as "PA (1)"
            draft.remark(sheet.path, line, "left out, as it is not an airline's code and name")
        else:
            draft.airline_names.setdefault(airline, short_name)


class _FlightRows:
    def __init__(self, sheet: Sheet, draft: Draft, date_order: DateOrder | None) -> None:
        self._sheet, self._draft, self._given_order = sheet, draft, date_order
        is_on_time = sheet.position(*columns.SCHEDULED_DEPARTURE[:2]) is not None
        self._source = Source(sheet.path, is_published=is_on_time)
        optional, required = partial(Column, sheet), partial(Column, sheet, required=True)
        self._key = Group(
            [
                required("origin", cells.airport_code),
                required("destination", cells.airport_code),
                optional("airline", cells.airline_code),
                required("flight", spellings.flight_number),
                optional("airline_name", cells.name),
            ],
            self._flight_key,
        )
        clock = spellings.bare_clock if is_on_time else dates.clock
        arrival = (lambda text: (clock(text), None)) if is_on_time else spellings.arrival
        self._departs = required("departs", clock)
        self._arrives = Group(
            [required("arrives", arrival), optional("arrival_day", spellings.days_later)], _arrival
        )
        self._dates = [optional(name, self._day) for name in DATE_COLUMNS]
        date_parts = [required(name, cells.count) for name in ("year", "month", "day")]
        if all(part.position is not None for part in date_parts):
            self._period = Group(date_parts, _dated)
        elif sheet.position(*NAMES["date"], *NAMES["days"]) is not None:
            self._period = Group([optional("days", spellings.weekdays), *self._dates], _period)
        else:
            raise UserError(f"{sheet.path}: the header has neither date nor days")
        service = [optional(name, read) for name, read in columns.SERVICE.items()]
        self._service = Group(service, lambda *values: values)

    def read(self) -> None:
        sheet, draft = self._sheet, self._draft
        if not self._source.is_published:
            used = {sheet.position(*names) for names in NAMES.values()}
            unread = [name for at, name in enumerate(sheet.columns) if name and at not in used]
            if unread:
                draft.remark(sheet.path, None, f"columns that are not read: {', '.join(unread)}")
        for line, row in sheet.rows:
            try:
                self._add(line, row)
            except ValueError as error:
                if not is_total(row):
                    draft.problem(sheet.path, line, error)

    def _add(self, line: int, row: list[str]) -> None:
        if excess := self._sheet.excess(row):
            raise ValueError(excess)
        draft, key, period = self._draft, self._key.of(row), self._period.of(row)
        route, departs = draft.route(key[0], key[1]), self._departs.of(row)
        times = (departs, *draft.arrival(route, period, departs, *self._arrives.of(row)))
        draft.add(self._source, line, key, period, times, self._service.of(row))

    def _flight_key(
        self,
        origin: str,
        destination: str,
        airline: str | None,
        flight: tuple[str | None, int],
        airline_name: str | None,
    ) -> tuple[str, str, str, int]:
        prefix, number = flight
        if (airline := airline or prefix) is None:
            raise ValueError("airline is missing")
        if prefix not in (None, airline):
            raise ValueError(f"airline is {airline}, but flight begins with {prefix}")
        if airline_name:
            self._draft.airline_names[airline] = airline_name
        return origin, destination, airline, number

    def _day(self, text: str) -> int:
        try:
            return dates.day(text, self._given_order)
        except AmbiguousDateError:
            return dates.day(text, self._file_order)

    @cached_property
    def _file_order(self) -> DateOrder | None:
        """As the file's other dates show it. BTS writes the month first."""
        positions = [date.position for date in self._dates if date.position is not None]
        texts = {row[at] for _, row in _open(self._sheet.path).rows for at in positions}
        orders = set(filter(None, map(dates.evident_order, texts)))
        if not orders and self._source.is_published:
            return DateOrder.MONTH_FIRST
        return orders.pop() if len(orders) == 1 else None


def _arrival(written: tuple[int, int | None], arrival_day: int | None) -> tuple[int, int | None]:
    minute, days_later = written
    if None not in (days_later, arrival_day) and days_later != arrival_day:
        raise ValueError("arrives and arrival_day disagree")
    days_later = arrival_day if days_later is None else days_later
    if days_later and minute == MINUTES_A_DAY:
        raise ValueError("24:00 on a later day is ambiguous: write 00:00")
    return minute, days_later


def _dated(year: int, month: int, day_of_month: int) -> Period:
    try:
        day = dates.ordinal(year, month, day_of_month)
    except ValueError as error:
        raise ValueError(f"{year}-{month:02}-{day_of_month:02} {error}") from None
    return Period(day, day)


def _period(weekdays: int | None, day: int | None, first: int | None, last: int | None) -> Period:
    if day is not None and (first or last):
        raise ValueError("give either date, or days with first_date and last_date")
    if day is None and weekdays is None:
        raise ValueError("neither date nor days is given")
    period = Period(day or first or FIRST_DAY, day or last or LAST_DAY, weekdays or EVERY_DAY)
    if period.last_day < period.first_day:
        raise ValueError("last_date is before first_date")
    if not period.is_ever_flown():
        raise ValueError("none of its dates falls on one of its days")
    return period
