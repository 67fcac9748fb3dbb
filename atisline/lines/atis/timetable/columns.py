"""The columns of a timetable in CSV, and the names that they go by."""

from collections.abc import Callable, Sequence
from typing import Any

from atisline.lines.atis.flights.model import Cabin, Meal
from atisline.lines.tables import cells
from atisline.spreadsheet import Layout, Sheet

# The on-time layouts also have dep_time and arr_time. Those are actual times, and never read.
SCHEDULED_DEPARTURE = ("sched_dep_time", "crs_dep_time", "scheduled_departure")
NAMES: dict[str, tuple[str, ...]] = {
    "airline": (
        *("airline_code", "airline", "iata_code_marketing_airline", "mkt_carrier"),
        *("mkt_unique_carrier", "iata_code_reporting_airline", "reporting_airline"),
        *("op_carrier", "op_unique_carrier", "carrier", "unique_carrier"),
    ),
    "flight": (
        *("flight", "flight_number", "flight_no", "flight_num", "number"),
        *("flight_number_marketing_airline", "mkt_carrier_fl_num"),
        *("flight_number_reporting_airline", "op_carrier_fl_num", "fl_num"),
    ),
    "origin": ("origin", "from", "origin_airport"),
    "destination": ("destination", "dest", "to", "destination_airport"),
    "departs": ("departs", "departure", "departure_time", "depart", *SCHEDULED_DEPARTURE),
    "arrives": (
        *("arrives", "arrival", "arrival_time", "arrive"),
        *("sched_arr_time", "crs_arr_time", "scheduled_arrival"),
    ),
    "arrival_day": ("arrival_day",),
    "date": ("date", "flight_date", "fl_date"),
    "year": ("year",),
    "month": ("month",),
    "day": ("day_of_month", "day"),
    "days": ("days", "weekdays", "days_of_week"),
    "first_date": ("first_date", "valid_from", "start_date"),
    "last_date": ("last_date", "valid_to", "valid_until", "end_date"),
    "airline_name": ("airline_name",),
    "aircraft": ("aircraft", "equipment"),
    "meal": ("meal",),
    "fare_code": ("fare_code", "fare_codes"),
    "restriction": ("restriction",),
    **{f"fare_{cabin}": (f"fare_{cabin}", f"{cabin}_fare") for cabin in Cabin},
    **{f"seats_{cabin}": (f"seats_{cabin}", f"{cabin}_seats") for cabin in Cabin},
}
NAMES["fare_economy"] += ("fare", "price")
NAMES["seats_economy"] += ("seats",)

FLIGHT_LAYOUT: Layout = [
    NAMES[name] for name in ("flight", "origin", "destination", "departs", "arrives")
]
# The lists that come with the public timetables.
AIRLINE_LAYOUT: Layout = [("carrier", "code"), ("name", "description")]
AIRPORT_LAYOUT: Layout = [("faa",), ("name",), ("tzone",)]

# The Data Expo's edition of the BTS data often comes without its header.
DATA_EXPO_COLUMNS = (
    *("year", "month", "day", "", "", "crs_dep_time", "", "crs_arr_time", "carrier", "flight"),
    *[""] * 6,
    *("origin", "dest"),
    *[""] * 11,
)

SERVICE: dict[str, Callable[[str], Any]] = {
    "aircraft": cells.short_code,
    "meal": lambda text: cells.one_of(Meal)(text).value,
    "fare_code": lambda text: " ".join(map(cells.short_code, text.replace(",", " ").split())),
    "restriction": cells.short_code,
    **{f"fare_{cabin}": cells.money for cabin in Cabin},
    **{f"seats_{cabin}": cells.count for cabin in Cabin},
}
NADI = "NAN"  # an airport in Fiji; an empty cell is exported as "NaN" or "nan"


class Column(dict[str, Any]):
    """Remembers each spelling that it has read: a million rows have few different ones."""

    def __init__(
        self, sheet: Sheet, name: str, read: Callable[[str], Any], *, required: bool = False
    ) -> None:
        self.position = sheet.position(*NAMES[name])
        self._name = name
        self._read = read
        self._required = required

    def of(self, row: list[str]) -> Any:
        return None if self.position is None else self[row[self.position]]

    def __missing__(self, text: str) -> Any:
        if cells.is_blank(text) and text.strip() != NADI:
            if self._required:
                raise ValueError(f"{self._name} is missing")
            value = None
        else:
            try:
                value = self._read(cells.tidy(text))
            except ValueError as error:
                raise ValueError(f"{self._name} {text.strip()[:40]!r} {error}") from None
        self[text] = value
        return value


class Group:
    """Columns that are read together, and whose cells tend to repeat together."""

    def __init__(self, columns: Sequence[Column], combine: Callable[..., Any]) -> None:
        self._columns, self._combine = columns, combine
        self._positions = [column.position for column in columns if column.position is not None]
        self._known: dict[tuple[str, ...], Any] = {}

    def of(self, row: list[str]) -> Any:
        texts = tuple([row[position] for position in self._positions])
        if (value := self._known.get(texts)) is None:
            value = self._known[texts] = self._combine(*(each.of(row) for each in self._columns))
        return value
