"""A timetable while its files are read: the flights so far, and all that is wrong with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from atisline.errors import UserError
from atisline.lines.atis.flights.facts import Facts
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Airport
from atisline.lines.atis.flights.schedule import (
    EVERY_DAY,
    WEEKLY,
    Flight,
    instant,
    landing,
    weekday_bit,
)
from atisline.lines.tables.dates import MINUTES_A_DAY

MAX_ROWS = 10_000_000
MAX_PROBLEMS = 100
# Bounds on a flight's minutes by its miles, wide enough for any aircraft and any wind.
FASTEST_MILES_A_MINUTE, SLOWEST_MILES_A_MINUTE, SLACK_MINUTES = 13, 2.5, 240
NOON = 12 * 60


class Source(NamedTuple):
    path: Path
    # Published data has, now and then, one flight twice in a day, and is not the user's to mend.
    is_published: bool = False


class Entry(NamedTuple):
    flight: Flight
    source: Source
    line: int


class Period(NamedTuple):
    first_day: int
    last_day: int
    weekdays: int = EVERY_DAY

    def shifted(self, days: int) -> "Period":
        bits = self.weekdays << days % 7
        return Period(self.first_day + days, self.last_day + days, (bits | bits >> 7) & EVERY_DAY)

    def days_flown(self) -> Iterator[int]:
        days = range(self.first_day, self.last_day + 1) if self.weekdays else ()
        return (day for day in days if weekday_bit(day) & self.weekdays)

    def is_ever_flown(self) -> bool:
        return any(self.days_flown())


class Route(NamedTuple):
    origin: Airport
    destination: Airport
    miles: int


class Draft:
    def __init__(self, facts: Facts, today: date) -> None:
        self.today = today.toordinal()
        self.airline_names: dict[str, str] = {}
        self._known_airport = cache(facts.airport)
        self._routes: dict[tuple[str, str], Route] = {}
        self._entries: dict[tuple[str, str, str, int], list[Entry]] = defaultdict(list)
        self._rows = 0
        self._problems: list[str] = []
        self._remarks: Counter[str] = Counter()
        self._first_remarked: dict[str, str] = {}

    def problem(self, path: Path, line: int, cause: object) -> None:
        self._problems.append(f"{path}, line {line}: {cause}")
        if len(self._problems) == MAX_PROBLEMS:
            raise self._refusal(f"it stopped at {MAX_PROBLEMS} problems")

    def remark(self, path: Path, line: int | None, remark: str) -> None:
        """Something that the operator should know, but that does not stop the import."""
        self._remarks[remark] += 1
        self._first_remarked.setdefault(remark, f"{path}, line {line}" if line else f"{path}")

    def remarks(self) -> list[str]:
        return [
            f"{self._first_remarked[remark]}{f' and {count - 1:,} more' * (count > 1)}: {remark}"
            for remark, count in self._remarks.items()
        ]

    def route(self, origin: str, destination: str) -> Route:
        if (route := self._routes.get((origin, destination))) is None:
            if origin == destination:
                raise ValueError(f"the flight leaves from and lands at {origin}")
            ends = self._airport(origin), self._airport(destination)
            route = self._routes[origin, destination] = Route(*ends, miles_between(*ends))
        return route

    def arrival(
        self, route: Route, period: Period, departs: int, arrives: int, days_later: int | None
    ) -> tuple[int, int]:
        """Minutes from the midnight before departure to arrival, and the flight's length.

        Where the day of arrival is not given, it is the first that lies after the departure.
        """
        zones = route.origin.time_zone, route.destination.time_zone
        leaves = instant(zones[0], period.first_day, departs)
        for days in (-1, 0, 1, 2) if days_later is None else (days_later,):
            lands = arrives + days * MINUTES_A_DAY
            if period.first_day == period.last_day:
                shortest = longest = (
                    landing(zones[1], period.first_day, lands, leaves) - leaves
                ) // 60
            else:
                start = max(period.first_day, min(self.today, period.last_day - 365))
                least, most = _minutes_ahead(*zones, start, min(period.last_day, start + 400))
                shortest, longest = lands - departs - most, lands - departs - least
            if longest > 0:
                break
        if longest <= 0:
            raise ValueError("it lands before it leaves: both times must be local")
        if shortest <= 0:
            raise ValueError(
                "it lands before it leaves for part of the year, as the two airports' clocks do "
                "not change together: give each season a row"
            )
        if days_later is None and longest > SLACK_MINUTES + route.miles / SLOWEST_MILES_A_MINUTE:
            raise ValueError(
                f"{route.miles:,} miles would take {longest // 60} hours: both times must be "
                "local. If they are right, give the day of arrival too"
            )
        return lands, shortest

    def add(
        self,
        source: Source,
        line: int,
        key: tuple[str, str, str, int],
        period: Period,
        times: tuple[int, int | None, int],
        service: tuple[object, ...],
    ) -> None:
        """`times` are departure, arrival and length; `service` is `Flight` from `aircraft` on."""
        origin, destination, airline, number = key
        departs, arrives, minutes = times
        if not 0 <= departs < MINUTES_A_DAY:
            days, departs = divmod(departs, MINUTES_A_DAY)
            period = period.shifted(days)
            arrives = None if arrives is None else arrives - days * MINUTES_A_DAY
        if minutes * FASTEST_MILES_A_MINUTE < self.route(origin, destination).miles:
            self.remark(source.path, line, "faster than any airliner; are the times local?")
        day = period.first_day if period.first_day == period.last_day else WEEKLY
        if day != WEEKLY and period.weekdays != EVERY_DAY:
            period = Period(day, day)
        length = minutes if arrives is None else None
        cells = (origin, day, destination, airline, number, *period, departs, arrives, length)
        self._entries[key].append(Entry(Flight._make(cells + service), source, line))
        self._rows += 1
        if self._rows > MAX_ROWS:
            raise UserError(f"a timetable may have at most {MAX_ROWS:,} rows")

    def flights(self) -> list[Flight]:
        """In the order of the table's key. Raises if there was any problem."""
        flights = [flight for entries in self._entries.values() for flight in self._apart(entries)]
        if self._problems:
            count = len(self._problems)
            raise self._refusal(
                f"there {'is a problem' if count == 1 else f'are {count} problems'}"
            )
        if not flights:
            raise UserError("nothing was imported, since the files hold no passenger flights")
        self._entries.clear()
        return sorted(flights)

    def _airport(self, code: str) -> Airport:
        if (airport := self._known_airport(code)) is None:
            raise ValueError(
                f"{code} is not a known airport: describe it in the line's data/airports.csv"
            )
        return airport

    def _apart(self, entries: list[Entry]) -> Iterator[Flight]:
        """Seats are counted by flight number, route and day, so no two rows may share all three."""
        running: list[Entry] = []
        for entry in sorted(entries, key=lambda entry: entry.flight.first_day):
            running = [
                other for other in running if other.flight.last_day >= entry.flight.first_day
            ]
            kept: Entry | None = entry
            for other in running:
                kept = kept and self._beside(kept, other)
            if kept:
                running.append(kept)
                yield kept.flight

    def _beside(self, entry: Entry, earlier: Entry) -> Entry | None:
        flight, other, path = entry.flight, earlier.flight, entry.source.path
        last_day = min(flight.last_day, other.last_day)
        shared = Period(flight.first_day, last_day, flight.weekdays & other.weekdays)
        if not shared.is_ever_flown():
            return entry
        if flight == other:
            self.remark(path, entry.line, "repeats another row, and is taken once")
            return None
        if entry.source.is_published and shared.first_day == last_day:
            self.remark(path, entry.line, "a flight's second departure on one day is left out")
            rest = flight._replace(first_day=last_day + 1)
            return entry._replace(flight=rest) if rest.first_day <= rest.last_day else None
        place = "" if earlier.source == entry.source else f" of {earlier.source.path}"
        self.problem(
            path,
            entry.line,
            f"{flight.airline} {flight.number} from {flight.origin} to {flight.destination} "
            f"already flies on some of these days, by line {earlier.line}{place}",
        )
        return None

    def _refusal(self, reason: str) -> UserError:
        return UserError("\n".join([f"nothing was imported, since {reason}:", *self._problems]))


@lru_cache(maxsize=65536)
def _minutes_ahead(zone: str, other_zone: str, first_day: int, last_day: int) -> tuple[int, int]:
    """The fewest and the most minutes by which the other zone is ahead in a period."""
    days = (*range(first_day, last_day, 7), last_day)
    ahead = [(instant(zone, day, NOON) - instant(other_zone, day, NOON)) // 60 for day in days]
    return min(ahead), max(ahead)
