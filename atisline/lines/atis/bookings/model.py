"""What a caller orders, what is stored, and why an order may be refused."""

from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum

from atisline.lines.atis.flights.model import Leg, Trip

MAX_PASSENGERS = 9
CODE_DIGITS = 6


class Status(StrEnum):
    CONFIRMED = "confirmed"
    REQUESTED = "requested"  # a fare or a seat count is not known, so the operator must confirm
    CANCELLED = "cancelled"
    ARCHIVED = "archived"  # made on demonstration flights, which have since been replaced


OPEN = (Status.CONFIRMED, Status.REQUESTED)


class Disruption(StrEnum):
    """What a later timetable did to a booked flight."""

    RETIMED = "retimed"
    DROPPED = "dropped"


class Refusal(StrEnum):
    SOLD_OUT = "sold_out"
    FLIGHT_CHANGED = "flight_changed"  # retimed or dropped since it was read back
    FARE_CHANGED = "fare_changed"
    DEPARTED = "departed"
    RETURN_TOO_EARLY = "return_too_early"  # it leaves before the outward trip has landed
    TOO_MANY_BOOKINGS = "too_many_bookings"
    NOT_FOUND = "not_found"
    TOO_MANY_GUESSES = "too_many_guesses"
    BOOKING_CHANGED = "booking_changed"  # another call changed or cancelled it meanwhile
    UNAVAILABLE = "unavailable"  # the database takes no writes, as on a full disk


class RefusedError(Exception):
    """No booking was made, changed or opened."""

    def __init__(self, reason: Refusal) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Order:
    """Exactly what was read back to the caller."""

    trips: tuple[Trip, ...]  # the outward trip, then the return if there is one
    passengers: int
    surname: str  # may be empty if it is not confirmed
    phone: str  # digits
    surname_confirmed: bool = True

    def __post_init__(self) -> None:
        if not 1 <= self.passengers <= MAX_PASSENGERS or len(self.trips) not in (1, 2):
            raise ValueError(f"an order has 1 or 2 trips and 1 to {MAX_PASSENGERS} passengers")

    @property
    def legs(self) -> tuple[Leg, ...]:
        return tuple(leg for trip in self.trips for leg in trip.legs)

    @property
    def total(self) -> Decimal | None:
        fare = Trip(self.legs).fare
        return None if fare is None else fare * self.passengers

    @property
    def is_request(self) -> bool:
        return any(leg.fare is None or leg.seats_left is None for leg in self.legs)


@dataclass(frozen=True, slots=True)
class Booking:
    code: str
    status: Status
    order: Order  # after a retiming, with the new times
    disruption: Disruption | None
    demonstration: bool
    revision: int
    created_at: datetime

    @property
    def is_open(self) -> bool:
        return self.status in OPEN
