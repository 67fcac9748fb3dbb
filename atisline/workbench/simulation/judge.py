"""Whether a caller got what they rang for, by the database alone."""

from collections.abc import Sequence
from dataclasses import replace

from atisline.lines.atis.bookings.model import OPEN, Booking, Order, Status
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.atis.flights.model import Sort, Trip
from atisline.workbench.simulation.following import Notes, ReadBack
from atisline.workbench.simulation.goals import Goal, Kind, Wish
from atisline.workbench.simulation.listening import Flight


def is_agreed(booking: Booking, consent: ReadBack | None) -> bool:
    """Whether a booking that has just been written is the one that the caller said yes to."""
    if consent is None or (consent.question == "cancel") != (booking.status is Status.CANCELLED):
        return False
    order, details = booking.order, consent.details
    if len(order.trips) != len(consent.flights) or order.passengers != details.passengers:
        return False
    if not all(map(_is_read_back, order.trips, consent.flights)):
        return False
    surname = order.surname if order.surname_confirmed else None
    stored = (order.trips[0].cabin, surname, order.phone, order.total)
    agreed = (details.cabin, details.surname, details.digits, consent.total)
    return consent.question == "cancel" or stored == agreed


def fault_of(
    goal: Goal, notes: Notes, stored: Sequence[Booking], flights: FlightDatabase
) -> str | None:
    """Why the goal has not been reached, if it has not."""
    if len(stored) > (goal.kind is not Kind.SEARCH):
        return "unwanted booking"
    if goal.kind is Kind.SEARCH:
        return _fault_of_search(goal.wish, notes.picked, flights)
    if not stored:
        return "not booked"
    booking = stored[0]
    if goal.kind is Kind.CANCEL:
        return None if booking.status is Status.CANCELLED else "not cancelled"
    if goal.kind is Kind.CHANGE and booking.revision == 1:
        return "not changed"
    if booking.status not in OPEN:
        return "unwanted cancellation"
    if goal.kind is Kind.BOOK and notes.code != booking.code:
        return "code not given"
    return _fault_of_order(goal, booking, flights)


def _fault_of_search(wish: Wish, picked: dict[int, Flight], flights: FlightDatabase) -> str | None:
    if len(picked) < len(wish.sides):
        return "no flight found"
    for side in wish.sides:
        flight = picked[side]
        query = replace(wish.query(side), number=None if flight.stops else flight.numbers[0])
        same = [
            trip
            for trip in flights.search(query) + flights.search(replace(query, sort=Sort.CHEAPEST))
            if _is_same(trip, flight) and trip.fare == flight.fare
        ]
        if not any(_meets(trip, wish, side, flights) for trip in same):
            return "wrong flight"
    return None


def _fault_of_order(goal: Goal, booking: Booking, flights: FlightDatabase) -> str | None:
    order, wish = booking.order, goal.wish
    if len(order.trips) != len(wish.sides) or order.passengers != wish.passengers:
        return "wrong booking"
    meets = (_meets(t, wish, side, flights, booking.code) for side, t in enumerate(order.trips))
    if not all(meets) or not _keeps_flights(order, goal) or order.phone != goal.phone:
        return "wrong booking"
    if not order.surname_confirmed:
        return "name unconfirmed"
    return None if order.surname == goal.surname else "wrong booking"


def _meets(
    trip: Trip, wish: Wish, side: int, flights: FlightDatabase, holder: str | None = None
) -> bool:
    query, window = wish.query(side), wish.window_of(side)
    is_wished = (
        trip.origin.code in query.origins
        and trip.destination.code in query.destinations
        and trip.departs.date() == query.day
        and trip.cabin is wish.cabin
        and (window is None or window.holds(trip.departs.time()))
        and (wish.airline is None or all(leg.airline == wish.airline for leg in trip.legs))
        and not (wish.nonstop and trip.via)
    )
    if not is_wished or wish.sort is None:
        return is_wished
    rivals = flights.search(query, holder=holder)
    if wish.sort is Sort.EARLIEST:
        return all(trip.departs <= rival.departs for rival in rivals)
    fare = trip.fare
    return fare is not None and all(fare <= rival.fare for rival in rivals if rival.fare)


def _keeps_flights(order: Order, goal: Goal) -> bool:
    return all(_flights_of(order.trips[s]) == _flights_of(t) for s, t in goal.kept().items())


def _flights_of(trip: Trip) -> list[object]:
    return [(leg.airline, leg.number, leg.departs) for leg in trip.legs]


def _is_same(trip: Trip, flight: Flight) -> bool:
    first = trip.legs[0]
    stored = (first.airline.name, first.number, trip.departs.time(), trip.via is not None)
    return stored == (
        flight.airline or first.airline.name,
        flight.numbers[0],
        flight.departs,
        flight.stops,
    )


def _is_read_back(trip: Trip, flight: Flight) -> bool:
    facts = flight.facts
    return (
        _is_same(trip, flight)
        and tuple(leg.number for leg in trip.legs) == flight.numbers
        and trip.departs.date() == facts.day
        and trip.origin.code in (facts.origin or ())
        and trip.destination.code in (facts.destination or ())
    )
