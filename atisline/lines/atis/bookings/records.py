"""Bookings as rows of the database."""

import dataclasses
from collections import defaultdict
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from atisline.lines.atis.bookings.model import Booking, Disruption, Order, Status
from atisline.lines.atis.flights.model import Aircraft, Airline, Airport, Cabin, Leg, Meal, Trip
from atisline.lines.atis.flights.schedule import local_time, to_hundredths, to_money
from atisline.storage.tables import booked_legs, bookings


def read_bookings(connection: Connection, *conditions: ColumnElement[bool]) -> list[Booking]:
    """The oldest first."""
    legs = defaultdict(list)
    their_legs = select(booked_legs).join(bookings).where(*conditions)
    for row in connection.execute(their_legs.order_by(booked_legs.c.position)):
        legs[row.code].append(row)
    chosen = select(bookings).where(*conditions).order_by(bookings.c.created_at, bookings.c.code)
    return [_booking(row, legs[row.code]) for row in connection.execute(chosen)]


def read_booking(connection: Connection, code: str) -> Booking | None:
    return next(iter(read_bookings(connection, bookings.c.code == code)), None)


def flies_after(moment: datetime) -> ColumnElement[bool]:
    """A condition on bookings: a flight of theirs is still to leave."""
    legs = booked_legs.alias()
    to_come = (legs.c.code == bookings.c.code) & (legs.c.departs_at >= int(moment.timestamp()))
    return select(legs.c.code).where(to_come).exists()


def insert_booking(connection: Connection, booking: Booking, request_key: str) -> None:
    connection.execute(
        bookings.insert().values(
            code=booking.code,
            request_key=request_key,
            demonstration=booking.demonstration,
            notify=False,
            created_at=int(booking.created_at.timestamp()),
            **_changeable(booking),
        )
    )
    _insert_legs(connection, booking)


def revise(connection: Connection, booking: Booking, **changes: Any) -> Booking:
    """Store the next revision of a booking."""
    revised = dataclasses.replace(booking, revision=booking.revision + 1, **changes)
    this = bookings.update().where(bookings.c.code == booking.code)
    connection.execute(this.values(**_changeable(revised)))
    connection.execute(booked_legs.delete().where(booked_legs.c.code == booking.code))
    _insert_legs(connection, revised)
    return revised


def _changeable(booking: Booking) -> dict[str, Any]:
    order = booking.order
    return {
        "status": booking.status,
        "disruption": booking.disruption,
        "passengers": order.passengers,
        "surname": order.surname,
        "surname_confirmed": order.surname_confirmed,
        "phone": order.phone,
        "revision": booking.revision,
    }


def _insert_legs(connection: Connection, booking: Booking) -> None:
    order = booking.order
    legs = [(index, leg) for index, trip in enumerate(order.trips) for leg in trip.legs]
    rows = [
        {
            "code": booking.code,
            "position": position,
            "trip": trip,
            "day": leg.departs.toordinal(),
            "origin": leg.origin.code,
            "destination": leg.destination.code,
            "airline": leg.airline.code,
            "number": leg.number,
            "cabin": leg.cabin,
            "seats_held": order.passengers if booking.is_open else 0,
            "departs_at": int(leg.departs.timestamp()),
            "arrives_at": int(leg.arrives.timestamp()),
            "fare": to_hundredths(leg.fare),
            "details": {
                "airline": leg.airline.name,
                "origin": dataclasses.asdict(leg.origin),
                "destination": dataclasses.asdict(leg.destination),
                "aircraft": leg.aircraft and dataclasses.asdict(leg.aircraft),
                "seats_left": leg.seats_left,
                "capacity": leg.capacity,
                "meal": leg.meal,
                "fare_code": leg.fare_code,
                "restriction": leg.restriction,
            },
        }
        for position, (trip, leg) in enumerate(legs)
    ]
    connection.execute(booked_legs.insert(), rows)


def _booking(row: Row[Any], legs: list[Row[Any]]) -> Booking:
    trips = [Trip(tuple(map(_leg, group))) for _, group in groupby(legs, lambda leg: leg.trip)]
    return Booking(
        code=row.code,
        status=Status(row.status),
        order=Order(tuple(trips), row.passengers, row.surname, row.phone, row.surname_confirmed),
        disruption=Disruption(row.disruption) if row.disruption else None,
        demonstration=row.demonstration,
        revision=row.revision,
        created_at=datetime.fromtimestamp(row.created_at, UTC),
    )


def _leg(row: Row[Any]) -> Leg:
    details = row.details
    origin, destination = Airport(**details["origin"]), Airport(**details["destination"])
    return Leg(
        airline=Airline(row.airline, details["airline"]),
        number=row.number,
        origin=origin,
        destination=destination,
        departs=local_time(origin.time_zone, row.departs_at),
        arrives=local_time(destination.time_zone, row.arrives_at),
        cabin=Cabin(row.cabin),
        fare=to_money(row.fare),
        seats_left=details["seats_left"],
        capacity=details["capacity"],
        aircraft=Aircraft(**details["aircraft"]) if details["aircraft"] else None,
        meal=Meal(details["meal"]) if details["meal"] else None,
        fare_code=details["fare_code"],
        restriction=details["restriction"],
    )
