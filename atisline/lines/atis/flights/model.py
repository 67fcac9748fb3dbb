"""What the flight database is asked and what it answers. `None` always means "not known"."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from enum import StrEnum


class Cabin(StrEnum):
    """From the lowest to the highest."""

    ECONOMY = "economy"
    PREMIUM = "premium"
    BUSINESS = "business"
    FIRST = "first"


class Meal(StrEnum):
    NONE = "none"
    BREAKFAST = "breakfast"
    LUNCH = "lunch"
    DINNER = "dinner"
    SNACK = "snack"


class Sort(StrEnum):
    CHEAPEST = "cheapest"
    DEAREST = "dearest"
    EARLIEST = "earliest"
    LATEST = "latest"
    SHORTEST = "shortest"


@dataclass(frozen=True, slots=True)
class Airport:
    code: str
    name: str  # fit to be spoken, without the word "airport": "Logan", "Denver International"
    city: str
    region: str  # the state in the United States, elsewhere the country
    time_zone: str
    latitude: float
    longitude: float
    downtown_miles: int | None


@dataclass(frozen=True, slots=True)
class City:
    name: str
    region: str
    airports: tuple[Airport, ...]  # the main one first

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(airport.code for airport in self.airports)


@dataclass(frozen=True, slots=True)
class Airline:
    code: str
    name: str  # where no name is known, the code with its letters apart: "X X"


@dataclass(frozen=True, slots=True)
class Aircraft:
    code: str
    name: str  # where no name is known, the code
    seats: int | None


@dataclass(frozen=True, slots=True)
class Code:
    code: str
    kind: str  # fare, restriction, meal, airline, airport or aircraft
    meaning: str  # completes "CODE means ..."
    cabin: Cabin | None = None  # of a fare code


@dataclass(frozen=True, slots=True)
class GroundTransport:
    airport: Airport
    kind: str  # taxi, rental_car, limousine, train, bus or shuttle
    fare: Decimal | None  # to downtown; for a rental car, a day's rate


@dataclass(frozen=True, slots=True)
class Leg:
    """One flight on one day, in one cabin. Its times are in their airports' zones."""

    airline: Airline
    number: int
    origin: Airport
    destination: Airport
    departs: datetime
    arrives: datetime
    cabin: Cabin
    fare: Decimal | None  # for one passenger
    seats_left: int | None  # in this cabin
    capacity: int | None  # of all cabins
    aircraft: Aircraft | None
    meal: Meal | None
    fare_code: str | None
    restriction: str | None

    @property
    def minutes(self) -> int:
        return minutes_between(self.departs, self.arrives)


@dataclass(frozen=True, slots=True)
class Trip:
    """One way: a nonstop flight, or two that connect."""

    legs: tuple[Leg, ...]

    @property
    def origin(self) -> Airport:
        return self.legs[0].origin

    @property
    def destination(self) -> Airport:
        return self.legs[-1].destination

    @property
    def via(self) -> Airport | None:
        return self.legs[0].destination if len(self.legs) > 1 else None

    @property
    def departs(self) -> datetime:
        return self.legs[0].departs

    @property
    def arrives(self) -> datetime:
        return self.legs[-1].arrives

    @property
    def minutes(self) -> int:
        return minutes_between(self.departs, self.arrives)

    @property
    def cabin(self) -> Cabin:
        return min((leg.cabin for leg in self.legs), key=list(Cabin).index)

    @property
    def fare(self) -> Decimal | None:
        """For one passenger."""
        fares = [leg.fare for leg in self.legs if leg.fare is not None]
        return sum(fares, Decimal()) if len(fares) == len(self.legs) else None

    @property
    def seats_left(self) -> int | None:
        seats = [leg.seats_left for leg in self.legs if leg.seats_left is not None]
        return min(seats) if len(seats) == len(self.legs) else None


@dataclass(frozen=True, slots=True)
class Query:
    """Wishes for one day. Whatever is left out is not narrowed down.

    A window includes its ends and is in local time; one that ends before it starts runs over
    midnight.
    """

    day: date  # of departure
    origins: tuple[str, ...] = ()  # airport codes
    destinations: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    stops: int | None = None  # exactly this many
    not_before: datetime | None = None  # the present; for a return, the outward arrival
    depart_after: time | None = None
    depart_before: time | None = None
    arrive_after: time | None = None
    arrive_before: time | None = None
    arrive_day: date | None = None  # without it, `arrive_before` means the day of departure
    airline: str | None = None
    avoid_airlines: tuple[str, ...] = ()
    number: int | None = None
    aircraft: str | None = None  # a code or part of a name: "73S", "737"
    meal: Meal | None = None
    cabin: Cabin | None = None  # by default each flight's lowest
    passengers: int = 1  # 0 includes full flights
    max_fare: int | None = None
    sort: Sort | None = None  # by default nonstops first, each kind by departure


@dataclass(frozen=True, slots=True)
class Summary:
    """What the trips that meet a query have. Each list has the commonest first."""

    count: int
    nonstop: bool  # false if there are only connections, of which the best are counted
    airlines: tuple[Airline, ...]
    aircraft: tuple[Aircraft, ...]
    meals: tuple[Meal, ...]
    airports: tuple[Airport, ...]  # where the trips begin and end


def minutes_between(start: datetime, end: datetime) -> int:
    # Subtracting two times of one zone would ignore a change of the clocks between them.
    return round((end.timestamp() - start.timestamp()) / 60)
