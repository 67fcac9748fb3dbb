"""What a new timetable means for the bookings that were made on the last one."""

import dataclasses
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from sqlalchemy import Connection, select

from atisline.lines.atis.bookings.model import OPEN, Booking, Disruption, Status
from atisline.lines.atis.bookings.outbox import Event, announce
from atisline.lines.atis.bookings.records import flies_after, read_booking, read_bookings, revise
from atisline.lines.atis.flights.catalog import Catalog
from atisline.lines.atis.flights.departures import Departures
from atisline.lines.atis.flights.model import Leg, Trip
from atisline.lines.atis.flights.search import leaves_time_to_change
from atisline.storage.tables import bookings

_IS_OPEN = bookings.c.status.in_(OPEN)


@dataclass(slots=True)
class Consequences:
    archived: int = 0
    disrupted: list[Booking] = field(default_factory=list)
    # These two the operator must settle with the passengers.
    oversold: list[Booking] = field(default_factory=list)
    misconnected: list[Booking] = field(default_factory=list)


def follow_timetable(
    connection: Connection, catalog: Catalog, now: datetime | None
) -> Consequences:
    """Archive or update the open bookings. Flights that left before `now` are history."""
    found = Consequences()
    if not catalog.demonstration:
        for booking in read_bookings(connection, _IS_OPEN, bookings.c.demonstration):
            archived = revise(connection, booking, status=Status.ARCHIVED)
            announce(connection, Event.ARCHIVED, archived)
            found.archived += 1
    for booking in _concerned(connection, catalog, now):
        departures = Departures(connection, catalog, holder=booking.code)
        to_come = [leg for leg in booking.order.legs if now is None or leg.departs >= now]
        current = {leg: departures.current(leg, leg.cabin) for leg in to_come}
        revised = _followed(connection, booking, current)
        if revised is not booking or None in current.values():
            found.disrupted.append(revised)
        seats = [leg.seats_left for leg in current.values() if leg and leg.seats_left is not None]
        if any(left < booking.order.passengers for left in seats):
            found.oversold.append(revised)
        if revised is not booking and not _connects(revised):
            found.misconnected.append(revised)
    return found


def has_moved(booked: Leg, current: Leg) -> bool:
    return any(
        then.timestamp() != now.timestamp()
        for then, now in ((booked.departs, current.departs), (booked.arrives, current.arrives))
    )


def _concerned(connection: Connection, catalog: Catalog, now: datetime | None) -> list[Booking]:
    codes = Departures(connection, catalog).bookings_astray(int(now.timestamp()) if now else 0)
    dropped = select(bookings.c.code).where(_IS_OPEN, bookings.c.disruption == Disruption.DROPPED)
    codes.update(connection.scalars(dropped.where(flies_after(now)) if now else dropped))
    return [booking for code in sorted(codes) if (booking := read_booking(connection, code))]


def _followed(connection: Connection, booking: Booking, current: dict[Leg, Leg | None]) -> Booking:
    retimed = {
        leg: dataclasses.replace(leg, departs=now.departs, arrives=now.arrives)
        for leg, now in current.items()
        if now and has_moved(leg, now)
    }
    disruption: Disruption | None = None  # a dropped flight can come back
    if None in current.values():
        disruption = Disruption.DROPPED
    elif retimed or booking.disruption is Disruption.RETIMED:
        disruption = Disruption.RETIMED
    if not retimed and disruption is booking.disruption:
        return booking
    trips = [
        Trip(tuple(retimed.get(leg, leg) for leg in trip.legs)) for trip in booking.order.trips
    ]
    order = dataclasses.replace(booking.order, trips=tuple(trips))
    revised = revise(connection, booking, order=order, disruption=disruption)
    announce(connection, Event.DISRUPTED if disruption else Event.CHANGED, revised)
    return revised


def _connects(booking: Booking) -> bool:
    legs = booking.order.legs
    return all(
        leaves_time_to_change(
            second.departs.timestamp() - first.arrives.timestamp(),
            first.airline.code == second.airline.code,
            first.number == second.number,
        )
        for first, second in pairwise(legs)
    )
