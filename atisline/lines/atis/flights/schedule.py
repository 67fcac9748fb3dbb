"""A row of the timetable, and the instants at which it leaves and lands on a given day.

Days are ordinals, clock times are minutes after local midnight, and instants are Unix seconds.
"""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from atisline.lines.atis.flights.model import Cabin
from atisline.lines.tables.dates import MINUTES_A_DAY

CABINS = tuple(Cabin)
EVERY_DAY = 0b1111111
WEEKLY = 0  # the `day` of a flight that is not dated
MAX_FLIGHT_NUMBER = 9999


class Flight(NamedTuple):
    """The columns of the `flights` table, in its order. Flights sort as its key does."""

    origin: str
    day: int
    destination: str
    airline: str
    number: int
    first_day: int
    last_day: int
    weekdays: int
    departs: int
    arrives: int | None
    minutes: int | None
    aircraft: str | None = None
    meal: str | None = None
    fare_code: str | None = None
    restriction: str | None = None
    fare_economy: int | None = None
    fare_premium: int | None = None
    fare_business: int | None = None
    fare_first: int | None = None
    seats_economy: int | None = None
    seats_premium: int | None = None
    seats_business: int | None = None
    seats_first: int | None = None

    @property
    def fares(self) -> tuple[int | None, ...]:
        return self[15:19]

    @property
    def seats(self) -> tuple[int | None, ...]:
        return self[19:23]


def weekday_bit(day: int) -> int:
    return 1 << (day - 1) % 7


def instant(zone: str, day: int, minute: int, fold: int = 0) -> int:
    """When a zone's clocks show `minute`, which may lie outside the day."""
    days, minute = divmod(minute, MINUTES_A_DAY)
    midnight = _steady_midnight(zone, day + days)
    if midnight is not None:
        return midnight + 60 * minute
    clock = datetime.fromordinal(day + days) + timedelta(minutes=minute)
    return int(clock.replace(tzinfo=ZoneInfo(zone), fold=fold).timestamp())


def landing(zone: str, day: int, minute: int, departure: int) -> int:
    """Of two instants that the clocks show alike as they go back, the first after `departure`."""
    first = instant(zone, day, minute)
    could_be_twice = departure - 3600 <= first <= departure
    return instant(zone, day, minute, fold=1) if could_be_twice else first


def local_time(zone: str, moment: int) -> datetime:
    return datetime.fromtimestamp(moment, ZoneInfo(zone))


def day_and_minute(zone: str, moment: int) -> tuple[int, int]:
    clock = local_time(zone, moment)
    return clock.toordinal(), 60 * clock.hour + clock.minute


def to_money(hundredths: int | None) -> Decimal | None:
    return None if hundredths is None else Decimal(hundredths) / 100


def to_hundredths(money: Decimal | None) -> int | None:
    return None if money is None else int(money * 100)


@lru_cache(maxsize=65536)
def _steady_midnight(zone: str, day: int) -> int | None:
    """When the day begins, unless the clocks change in it."""
    start = datetime.fromordinal(day).replace(tzinfo=ZoneInfo(zone))
    steady = start.utcoffset() == (start + timedelta(days=1)).utcoffset()
    return int(start.timestamp()) if steady else None
