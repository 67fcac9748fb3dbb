"""Rows of the timetable as flights on one day, with the seats that are left on them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Integer,
    Text,
    and_,
    bindparam,
    func,
    literal_column,
    select,
)

from atisline.lines.atis.flights.catalog import Catalog
from atisline.lines.atis.flights.model import Cabin, Leg, Meal, Query
from atisline.lines.atis.flights.schedule import (
    CABINS,
    MAX_FLIGHT_NUMBER,
    WEEKLY,
    Flight,
    instant,
    landing,
    local_time,
    to_money,
)
from atisline.lines.tables.dates import FIRST_DAY, LAST_DAY, MINUTES_A_DAY
from atisline.storage.tables import booked_legs, flights


def _flies_on(day: ColumnElement[int]) -> ColumnElement[bool]:
    weekday = literal_column("1", Integer).bitwise_lshift((day - 1) % 7)
    return and_(
        flights.c.timetable_id == bindparam("timetable"),
        flights.c.day.in_([literal_column(str(WEEKLY)), day]),
        flights.c.first_day <= day,
        flights.c.last_day >= day,
        flights.c.weekdays.bitwise_and(weekday) != 0,
    )


# Built once: composing a statement takes longer than running it.
_FLIGHT = flights.c[Flight._fields]
_TO_ANYWHERE = (
    select(*_FLIGHT)
    .where(
        _flies_on(bindparam("day", type_=Integer)),
        flights.c.origin.in_(bindparam("origins")),
        flights.c.departs.between(bindparam("earliest"), bindparam("latest")),
        flights.c.airline == func.coalesce(bindparam("airline", type_=Text), flights.c.airline),
        flights.c.number == func.coalesce(bindparam("number", type_=Integer), flights.c.number),
    )
    .execution_options(is_public=True)
)
_TO_DESTINATIONS = _TO_ANYWHERE.where(flights.c.destination.in_(bindparam("destinations")))
_ROUTE_AND_NUMBER = ("origin", "destination", "airline", "number")
_SEAT_KEY = booked_legs.c[*_ROUTE_AND_NUMBER, "cabin"]
_SEATS_HELD = (
    select(*_SEAT_KEY, func.sum(booked_legs.c.seats_held))
    .where(
        booked_legs.c.day == bindparam("day"),
        booked_legs.c.origin.in_(bindparam("origins")),
        booked_legs.c.destination.in_(bindparam("destinations")),
        booked_legs.c.code != bindparam("holder"),
    )
    .group_by(*_SEAT_KEY)
)
_SAME_FLIGHT = and_(*(flights.c[name] == booked_legs.c[name] for name in _ROUTE_AND_NUMBER))
_BOOKED_FLIGHTS = (
    select(
        *booked_legs.c["code", "day", "cabin", "seats_held", "departs_at", "arrives_at"], *_FLIGHT
    )
    .select_from(booked_legs.outerjoin(flights, _SAME_FLIGHT & _flies_on(booked_legs.c.day)))
    .where(booked_legs.c.seats_held > 0, booked_legs.c.departs_at >= bindparam("since"))
)
_NO_CABINS = (None,) * len(CABINS)
_as_flight: Callable[[object], Flight] = partial(tuple.__new__, Flight)  # `_make`, but quicker


class Departure(NamedTuple):
    """A `Leg` in plain numbers: a search weighs hundreds of these for each one that it offers."""

    departs: int
    arrives: int
    fare: int | None
    seats_left: int | None
    cabin: Cabin
    flight: Flight


class Departures:
    """Reads within one transaction. The seats of the booking `holder` count as free."""

    def __init__(self, connection: Connection, catalog: Catalog, holder: str | None = None) -> None:
        self.catalog = catalog
        self._connection = connection
        self._holder = holder or ""

    def on(
        self,
        day: int,
        origins: Collection[str],
        destinations: Collection[str],
        wishes: Query,
        minutes: tuple[int, int] = (0, MINUTES_A_DAY),
    ) -> list[Departure]:
        """The flights that leave within these minutes and meet the wishes that hold for each leg.

        If no cabin is named, each comes in its lowest cabin that has room.
        """
        found = self._flights(day, origins, destinations, wishes, minutes)
        held = self._seats_held(day, found) if found else {}
        ranks = range(len(CABINS)) if wishes.cabin is None else [CABINS.index(wishes.cabin)]
        departures = []
        for flight in found:
            offer = _offer(flight, ranks, wishes.passengers, held)
            if offer is not None:
                departs, arrives = self._times(flight, day)
                departures.append(Departure(departs, arrives, *offer, flight))
        return departures

    def bookings_astray(self, since: int) -> set[str]:
        """The codes of those with a later flight that is gone, has moved or has too few seats.

        One statement for all, since no booking can be made while a timetable is being switched.
        """
        parameters = {"timetable": self.catalog.timetable_id, "since": since}
        rows = self._connection.execute(_BOOKED_FLIGHTS, parameters).all()
        held: Counter[tuple[object, ...]] = Counter()
        for _, day, cabin, seats, _, _, *cells in rows:
            held[day, cabin, *cells] += seats
        astray = set()
        for code, day, cabin, _, departs, arrives, *cells in rows:
            flight, ranks = _as_flight(cells), [CABINS.index(cabin)]
            has_room = flight.origin and _offer(flight, ranks, held[day, cabin, *cells], {})
            if not has_room or self._times(flight, day) != (departs, arrives):
                astray.add(code)
        return astray

    def current(self, leg: Leg, cabin: Cabin) -> Leg | None:
        """The flight of this number, route and day as the timetable has it now, full or not."""
        day = leg.departs.date()
        same = Query(day, airline=leg.airline.code, number=leg.number, cabin=cabin, passengers=0)
        found = self.on(day.toordinal(), [leg.origin.code], [leg.destination.code], same)
        return self.leg(found[0]) if found else None

    def leg(self, departure: Departure) -> Leg:
        flight, catalog = departure.flight, self.catalog
        origin, destination = catalog.airports[flight.origin], catalog.airports[flight.destination]
        aircraft = catalog.aircraft_type(flight.aircraft) if flight.aircraft else None
        return Leg(
            airline=catalog.airlines[flight.airline],
            number=flight.number,
            origin=origin,
            destination=destination,
            departs=local_time(origin.time_zone, departure.departs),
            arrives=local_time(destination.time_zone, departure.arrives),
            cabin=departure.cabin,
            fare=to_money(departure.fare),
            seats_left=departure.seats_left,
            capacity=(aircraft and aircraft.seats) or sum(filter(None, flight.seats)) or None,
            aircraft=aircraft,
            meal=Meal(flight.meal) if flight.meal else None,
            fare_code=self._fare_code(departure),
            restriction=flight.restriction,
        )

    def _times(self, flight: Flight, day: int) -> tuple[int, int]:
        airports = self.catalog.airports
        departs = instant(airports[flight.origin].time_zone, day, flight.departs)
        if flight.arrives is None:
            return departs, departs + 60 * (flight.minutes or 0)
        zone = airports[flight.destination].time_zone
        return departs, landing(zone, day, flight.arrives, departs)

    def _flights(
        self,
        day: int,
        origins: Collection[str],
        destinations: Collection[str],
        wishes: Query,
        minutes: tuple[int, int],
    ) -> list[Flight]:
        if not FIRST_DAY <= day <= LAST_DAY or abs(wishes.number or 0) > MAX_FLIGHT_NUMBER:
            return []
        parameters = {
            "timetable": self.catalog.timetable_id,
            "day": day,
            "origins": list(origins),
            "destinations": list(destinations),
            "earliest": minutes[0],
            "latest": minutes[1],
            "airline": wishes.airline,
            "number": wishes.number,
        }
        statement = _TO_DESTINATIONS if destinations else _TO_ANYWHERE
        with self._connection.execute(statement, parameters) as result:
            found = list(map(_as_flight, result.cursor.fetchall()))  # plain values need no `Row`
        if wishes.avoid_airlines:
            found = [flight for flight in found if flight.airline not in wishes.avoid_airlines]
        if wishes.aircraft:
            types = self.catalog.aircraft_like(wishes.aircraft)
            found = [flight for flight in found if flight.aircraft in types]
        return found

    def _seats_held(self, day: int, found: list[Flight]) -> dict[tuple[object, ...], int]:
        parameters = {
            "day": day,
            "origins": list({flight.origin for flight in found}),
            "destinations": list({flight.destination for flight in found}),
            "holder": self._holder,
        }
        return {row[:-1]: row[-1] for row in self._connection.execute(_SEATS_HELD, parameters)}

    def _fare_code(self, departure: Departure) -> str | None:
        for code in (departure.flight.fare_code or "").split():
            if self.catalog.fare_cabins.get(code, Cabin.ECONOMY) == departure.cabin:
                return code
        return None


def _offer(
    flight: Flight, ranks: Sequence[int], passengers: int, held: dict[tuple[object, ...], int]
) -> tuple[int | None, int | None, Cabin] | None:
    """The fare, the seats left and the name of the first of these cabins that has room."""
    fares, seats = flight.fares, flight.seats
    if fares == seats == _NO_CABINS:
        return None, None, CABINS[ranks[0]]
    for rank in ranks:
        left = seats[rank]
        if left is None and fares[rank] is None:
            continue
        if left is not None and held:
            key = (flight.origin, flight.destination, flight.airline, flight.number, CABINS[rank])
            left = max(0, left - held.get(key, 0))
        if left is None or left >= passengers:
            return fares[rank], left, CABINS[rank]
    return None
