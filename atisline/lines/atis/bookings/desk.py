"""Making, opening, changing and cancelling bookings. Each is one transaction, on disk on return."""

import logging
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import OperationalError

from atisline.cache import content_key
from atisline.lines.atis.bookings import records
from atisline.lines.atis.bookings.disruptions import has_moved
from atisline.lines.atis.bookings.guesses import Guess
from atisline.lines.atis.bookings.model import (
    CODE_DIGITS,
    OPEN,
    Booking,
    Disruption,
    Order,
    Refusal,
    RefusedError,
    Status,
)
from atisline.lines.atis.bookings.outbox import Event, announce
from atisline.lines.atis.bookings.settings import BookingSettings
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.atis.flights.departures import Departures
from atisline.lines.atis.flights.model import Leg
from atisline.lines.atis.flights.schedule import to_hundredths
from atisline.storage.database import reading, writing
from atisline.storage.tables import bookings

CODE_DRAWS = 1000

log = logging.getLogger(__name__)


class BookingDesk:
    """Whatever cannot be done raises `RefusedError` and changes no booking.

    `now` is the line's present, which decides what has left. `clock` is real time.
    """

    def __init__(
        self,
        flights: FlightDatabase,
        settings: BookingSettings,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._flights = flights
        self._engine = flights.engine
        self._max_open = settings.max_open_bookings
        self._has_webhook = settings.webhook_url is not None
        self._clock = clock

    def may_book(self, phone: str, *, now: datetime) -> bool:
        with reading(self._engine) as connection:
            return self._is_under_cap(connection, phone, now)

    def book(self, order: Order, *, key: str, now: datetime) -> Booking:
        """The same key with the same order gives the same booking, so a yes can be repeated."""
        request_key = content_key([key, repr(_terms(order))])
        with self._writing() as connection:
            for made in records.read_bookings(connection, bookings.c.request_key == request_key):
                if made.is_open and _terms(made.order) == _terms(order):
                    return made
                # It has since been cancelled or changed, so this is a new wish.
                this = bookings.update().where(bookings.c.code == made.code)
                connection.execute(this.values(request_key=made.code))
            departures = self._flights.departures(connection)
            _check_sequence(order)
            for leg in order.legs:
                _check_leg(departures, leg, order.passengers, now)
            if not self._is_under_cap(connection, order.phone, now):
                raise RefusedError(Refusal.TOO_MANY_BOOKINGS)
            booking = Booking(
                code=_unused_code(connection),
                status=_status(order),
                order=order,
                disruption=None,
                demonstration=departures.catalog.demonstration,
                revision=1,
                created_at=datetime.fromtimestamp(int(self._clock()), UTC),
            )
            records.insert_booking(connection, booking, request_key)
            announce(connection, Event.CREATED, booking, has_webhook=self._has_webhook)
        return booking

    def open(self, code: str, phone: str, *, call: str, caller_id: str | None = None) -> Booking:
        """A wrong code and a wrong number are refused alike."""
        guess, now = Guess(code, phone, call, caller_id), int(self._clock())
        with self._writing() as connection:
            if not guess.is_allowed(connection, now):
                raise RefusedError(Refusal.TOO_MANY_GUESSES)
            both = (bookings.c.code == code) & (bookings.c.phone == phone)
            for booking in records.read_bookings(connection, both):
                return booking
            guess.count_as_wrong(connection, now)
        raise RefusedError(Refusal.NOT_FOUND)

    def change(self, booking: Booking, order: Order, *, now: datetime) -> Booking:
        """Flights that stay keep their fare, unless more passengers are to take them."""
        with self._writing() as connection:
            stored = _stored(connection, booking)
            is_repeat = stored.revision == booking.revision + 1
            if is_repeat and stored.is_open and _terms(stored.order) == _terms(order):
                return stored
            _check_open(stored, booking, now)
            disruption = self._check_change(connection, stored, order, now)
            is_new_number = order.phone != stored.order.phone
            if is_new_number and not self._is_under_cap(connection, order.phone, now):
                raise RefusedError(Refusal.TOO_MANY_BOOKINGS)
            changed = records.revise(
                connection, stored, order=order, status=_status(order), disruption=disruption
            )
            announce(connection, Event.CHANGED, changed, has_webhook=self._has_webhook)
        return changed

    def cancel(self, booking: Booking, *, now: datetime) -> Booking:
        with self._writing() as connection:
            stored = _stored(connection, booking)
            if stored.status is Status.CANCELLED:
                return stored
            _check_open(stored, booking, now)
            cancelled = records.revise(connection, stored, status=Status.CANCELLED)
            announce(connection, Event.CANCELLED, cancelled, has_webhook=self._has_webhook)
        return cancelled

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """A full disk is told to the caller. After a lost connection, nobody knows what to tell."""
        try:
            with writing(self._engine) as connection:
                yield connection
        except OperationalError as error:
            if error.connection_invalidated:
                raise
            log.error("The bookings cannot be written: %s", error.orig)
            raise RefusedError(Refusal.UNAVAILABLE) from error

    def _check_change(
        self, connection: Connection, stored: Booking, order: Order, now: datetime
    ) -> Disruption | None:
        """Refuse what cannot be had, and say what is still wrong with the flights that stay."""
        departures = self._flights.departures(connection, holder=stored.code)
        wanted = {_leg_terms(leg) for leg in order.legs}
        if any(leg.departs < now and _leg_terms(leg) not in wanted for leg in stored.order.legs):
            raise RefusedError(Refusal.DEPARTED)
        held = {_leg_terms(leg) for leg in stored.order.legs}
        if wanted != held:
            _check_sequence(order)
        disruption = None
        for leg in order.legs:
            if _leg_terms(leg) not in held or order.passengers > stored.order.passengers:
                _check_leg(departures, leg, order.passengers, now)
            elif leg.departs >= now and departures.current(leg, leg.cabin) is None:
                disruption = Disruption.DROPPED
        return disruption

    def _is_under_cap(self, connection: Connection, phone: str, now: datetime) -> bool:
        theirs = select(func.count()).where(
            bookings.c.phone == phone, bookings.c.status.in_(OPEN), records.flies_after(now)
        )
        return connection.execute(theirs).scalar_one() < self._max_open


def _leg_terms(leg: Leg) -> tuple[object, ...]:
    route = (leg.airline.code, leg.number, leg.origin.code, leg.destination.code)
    times = (leg.departs.timestamp(), leg.arrives.timestamp())
    return *route, *times, str(leg.cabin), to_hundredths(leg.fare)


def _terms(order: Order) -> tuple[object, ...]:
    """What the caller said yes to. How many seats were left at the time is no part of it."""
    legs = tuple(map(_leg_terms, order.legs))
    return legs, order.passengers, order.surname, order.surname_confirmed, order.phone


def _status(order: Order) -> Status:
    return Status.REQUESTED if order.is_request else Status.CONFIRMED


def _stored(connection: Connection, booking: Booking) -> Booking:
    if (stored := records.read_booking(connection, booking.code)) is None:
        raise RefusedError(Refusal.NOT_FOUND)
    return stored


def _check_open(stored: Booking, as_heard: Booking, now: datetime) -> None:
    if stored.revision != as_heard.revision or not stored.is_open:
        raise RefusedError(Refusal.BOOKING_CHANGED)
    if stored.order.legs[-1].departs < now:
        raise RefusedError(Refusal.DEPARTED)


def _check_sequence(order: Order) -> None:
    outward, back = order.trips[0], order.trips[-1]
    if len(order.trips) > 1 and back.departs.timestamp() < outward.arrives.timestamp():
        raise RefusedError(Refusal.RETURN_TOO_EARLY)


def _check_leg(departures: Departures, leg: Leg, passengers: int, now: datetime) -> None:
    current = departures.current(leg, leg.cabin)
    if current is None or has_moved(leg, current):
        raise RefusedError(Refusal.FLIGHT_CHANGED)
    if leg.departs < now:
        raise RefusedError(Refusal.DEPARTED)
    if current.seats_left is not None and current.seats_left < passengers:
        raise RefusedError(Refusal.SOLD_OUT)
    if current.fare != leg.fare:
        raise RefusedError(Refusal.FARE_CHANGED)
    if current.seats_left is None and leg.seats_left is not None:
        raise RefusedError(Refusal.FLIGHT_CHANGED)  # read back as firm, but now only a request


def _unused_code(connection: Connection) -> str:
    for _ in range(CODE_DRAWS):
        code = f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}}"
        if connection.scalar(select(bookings.c.code).where(bookings.c.code == code)) is None:
            return code
    raise RuntimeError("nearly every booking code is in use")
