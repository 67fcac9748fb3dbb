"""Timetables in IATA's SSIM format (chapter 7): records of 200 characters, typed by the first."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path
from typing import TypeVar

from atisline.lines.atis.flights.model import Cabin
from atisline.lines.atis.flights.schedule import day_and_minute, instant
from atisline.lines.atis.timetable import spellings
from atisline.lines.atis.timetable.draft import Draft, Period, Source
from atisline.lines.tables import cells, dates
from atisline.lines.tables.dates import LAST_DAY, MINUTES_A_DAY
from atisline.spreadsheet import read_lines

T = TypeVar("T")

RECORD_LENGTH = 200
OPEN_END = "00XXX00"
OPEN_END_DAYS = 2 * 366  # how far an endless pattern is written out, where it has to be
PASSENGER_SERVICES = "JSQGBR"  # scheduled and additional flights; not charters, cargo or buses
CABIN_LETTERS = {
    **dict.fromkeys("RPFA", Cabin.FIRST),
    **dict.fromkeys("JCDIZ", Cabin.BUSINESS),
    "W": Cabin.PREMIUM,
}
# Of a flight leg record: the first and last column, counted from 1 as the standard does.
FIELDS = {
    "airline": (3, 5),
    "flight number": (6, 9),
    "itinerary": (2, 11),
    "leg": (12, 13),
    "service type": (14, 14),
    "first date": (15, 21),
    "last date": (22, 28),
    "days": (29, 35),
    "frequency": (36, 36),
    "origin": (37, 39),
    "passenger departure": (40, 43),
    "aircraft departure": (44, 47),
    "destination": (55, 57),
    "aircraft arrival": (58, 61),
    "passenger arrival": (62, 65),
    "aircraft": (73, 75),
    "configuration": (173, 192),
    "departure day": (193, 193),
    "arrival day": (194, 194),
}
_FIRST_RECORD = re.compile(r"1AIRLINE STANDARD|2[UL][A-Z0-9]{2}[A-Z ] |3.[A-Z0-9]{2}.[ \d]{3}\d{3}")


def is_ssim(first_line: str) -> bool:
    return _FIRST_RECORD.match(first_line) is not None


def read_ssim(path: Path, draft: Draft) -> None:
    legs = _Legs(Source(path, is_published=True), draft)
    kind, line = "", 0
    for line, text in enumerate(read_lines(path), 1):
        record = text.rstrip("\n\x1a").ljust(RECORD_LENGTH)
        if not record.strip("0 "):
            continue
        kind = record[0]
        if kind == "2" and record[1] in "UL":
            legs.time_mode = record[1]
        elif kind == "3":
            try:
                legs.add(line, record)
            except ValueError as error:
                draft.problem(path, line, error)
        elif kind not in "145":
            draft.problem(path, line, "not an SSIM record")
    if kind != "5":
        draft.problem(path, line, "the file is cut short: it has no closing record (type 5)")


class _Legs:
    def __init__(self, source: Source, draft: Draft) -> None:
        self.time_mode: str | None = None
        self._source, self._draft = source, draft
        self._last_landing = ("", 0)  # the last leg's itinerary, and its minute of arrival

    def add(self, line: int, record: str) -> None:
        draft = self._draft
        if self.time_mode is None:
            raise ValueError("no carrier record (type 2) says whether times are local or UTC")
        if (service_type := _field(record, "service type", _letter)) not in PASSENGER_SERVICES:
            remark = f"left out, as service type {service_type} is not on sale to passengers"
            draft.remark(self._source.path, line, remark)
            return
        key = (
            _field(record, "origin", cells.airport_code),
            _field(record, "destination", cells.airport_code),
            _field(record, "airline", cells.airline_code),
            _field(record, "flight number", cells.count),
        )
        route, period = draft.route(key[0], key[1]), _period(record)
        departs = self._departure(record)
        arrives, days_later = _time(record, "arrival")
        if self.time_mode == "L":
            if days_later is None:  # so that the search for the day starts from the leg's own
                arrives += departs // MINUTES_A_DAY * MINUTES_A_DAY
            lands, minutes = draft.arrival(route, period, departs, arrives, days_later)
        else:
            lands = _at_or_after(departs, arrives, days_later)
            if (minutes := lands - departs) <= 0:
                raise ValueError("it lands before it leaves")
        self._last_landing = (_field(record, "itinerary", str), lands)
        service = _service(record)
        for part in self._as_flown(period, _field(record, "frequency", _weeks)):
            if self.time_mode == "L":
                draft.add(self._source, line, key, part, (departs, lands, minutes), service)
                continue
            for season, local in _seasons(route.origin.time_zone, self._bounded(part), departs):
                draft.add(self._source, line, key, season, (local, None, minutes), service)

    def _departure(self, record: str) -> int:
        """In minutes from the midnight before the first leg, to which the dates belong."""
        departs, days_later = _time(record, "departure")
        itinerary, landed = self._last_landing
        is_onward = _field(record, "leg", cells.count) > 1
        follows = is_onward and itinerary == _field(record, "itinerary", str)
        return _at_or_after(landed if follows else departs, departs, days_later)

    def _bounded(self, period: Period) -> Period:
        if period.last_day != LAST_DAY:
            return period
        return period._replace(last_day=max(period.first_day, self._draft.today) + OPEN_END_DAYS)

    def _as_flown(self, period: Period, every_weeks: int) -> Iterator[Period]:
        if every_weeks == 1:
            yield period
            return
        for day in self._bounded(period).days_flown():
            if (day - period.first_day) // 7 % every_weeks == 0:
                yield Period(day, day)


def _field(record: str, name: str, read: Callable[[str], T]) -> T:
    first, last = FIELDS[name]
    try:
        return _read_once(read, record[first - 1 : last])  # type: ignore[return-value]
    except ValueError as error:
        raise ValueError(f"{name} {record[first - 1 : last]!r} {error}") from None


@lru_cache(maxsize=65536)
def _read_once(read: Callable[[str], object], text: str) -> object:
    return read(text)


def _period(record: str) -> Period:
    period = Period(
        _field(record, "first date", dates.day),
        _field(record, "last date", _last_day),
        _field(record, "days", spellings.weekdays),
    )
    if not period.is_ever_flown():
        raise ValueError("no date of its period falls on one of its days")
    return period


def _time(record: str, event: str) -> tuple[int, int | None]:
    """The time that passengers are told. The days later are those of the aircraft's time."""
    passenger = _field(record, f"passenger {event}", dates.clock)
    aircraft = _field(record, f"aircraft {event}", dates.clock)
    half_a_day = MINUTES_A_DAY // 2
    apart = (passenger - aircraft + half_a_day) % MINUTES_A_DAY - half_a_day
    return aircraft + apart, _field(record, f"{event} day", _day_variation)


def _at_or_after(earliest: int, minute: int, days_later: int | None) -> int:
    if days_later is None:
        return earliest + (minute - earliest) % MINUTES_A_DAY
    return minute + days_later * MINUTES_A_DAY


@lru_cache(maxsize=65536)
def _seasons(zone: str, period: Period, utc_minute: int) -> list[tuple[Period, int]]:
    """A fixed time in UTC is another local time each time that the clocks change."""

    def local_minute(day: int) -> int:
        local_day, minute = day_and_minute(zone, instant("UTC", day, utc_minute))
        return (local_day - day) * MINUTES_A_DAY + minute

    runs = [(minute, list(run)) for minute, run in groupby(period.days_flown(), local_minute)]
    return [(Period(run[0], run[-1], period.weekdays), minute) for minute, run in runs]


def _service(record: str) -> tuple[object, ...]:
    aircraft, seats = _field(record, "aircraft", _aircraft), _field(record, "configuration", _seats)
    return aircraft, None, None, None, *[None] * len(Cabin), *seats


def _aircraft(text: str) -> str | None:
    return cells.short_code(text) if text.strip() else None


def _seats(text: str) -> tuple[int | None, ...]:
    """J14W34Y316VV364 is 14, 34 and 316 seats; from VV on, it names the aircraft's version."""
    seats: dict[Cabin, int] = {}
    for letter, count in re.findall(r"(?<![A-Z])([A-Z])(\d{1,3})", text.split("VV")[0]):
        cabin = CABIN_LETTERS.get(letter, Cabin.ECONOMY)
        seats[cabin] = seats.get(cabin, 0) + int(count)
    return tuple(seats.get(cabin) or None for cabin in Cabin)


def _letter(text: str) -> str:
    if not text.isalpha():
        raise ValueError("is not a letter")
    return text.upper()


def _last_day(text: str) -> int:
    return LAST_DAY if text == OPEN_END else dates.day(text)


def _weeks(text: str) -> int:
    return (cells.count(text) if text.strip() else 0) or 1


def _day_variation(text: str) -> int | None:
    if text == "A":
        return -1
    return cells.count(text) if text.strip() else None
