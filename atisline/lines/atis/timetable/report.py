"""What an import did, or would do, in words for the operator."""

from collections.abc import Iterator, Mapping
from datetime import date

from atisline.lines.atis.bookings.disruptions import Consequences
from atisline.lines.atis.bookings.export import describe
from atisline.lines.atis.bookings.model import Booking
from atisline.lines.atis.flights.catalog import Catalog
from atisline.lines.atis.flights.schedule import Flight
from atisline.lines.atis.timetable.files import Timetable
from atisline.lines.tables.dates import FIRST_DAY, LAST_DAY


def outcome(
    timetable: Timetable, catalog: Catalog, consequences: Consequences, *, dry_run: bool
) -> Iterator[str]:
    yield (
        f"{'Would import' if dry_run else 'Imported'} {_count(len(timetable.flights), 'row')}: "
        f"{_count(len(catalog.airlines), 'airline')}, {len(catalog.airports):,} airports, "
        f"{_period(catalog)}."
    )
    if requests := sum(map(_is_request, timetable.flights)):
        yield f"Without fares or seat counts, so booked as requests: {_count(requests, 'row')}."
    if consequences.archived:
        yield f"Archived, as made on the demonstration: {_count(consequences.archived, 'booking')}."
    for booking in consequences.disrupted:
        yield _about(booking, f"has a {booking.disruption or 'restored'} flight")
    for booking in consequences.misconnected:
        yield _about(booking, "now has too little time between its flights")
    for booking in consequences.oversold:
        yield _about(booking, "is on a flight that now has fewer seats than are booked")
    if dry_run:
        yield "This was a dry run: nothing has changed."


def warnings(timetable: Timetable, catalog: Catalog, today: date) -> Iterator[str]:
    yield from timetable.remarks
    if catalog.last_day < today:
        yield (
            f"no flight is in the future: the last is on {catalog.last_day}, so callers will be "
            f"offered none. To try the line on these, give it --today {catalog.first_day}"
        )
    if nameless := [code for code, line in catalog.airlines.items() if line.name == " ".join(code)]:
        yield (
            f"an airline without a name is spelled out: {', '.join(nameless)}. Name it in a "
            "column airline_name, or in the line's data/airlines.csv"
        )


def unheard_warnings(unheard: Mapping[str, list[str]]) -> Iterator[str]:
    for file, names in unheard.items():
        yield (
            f"the recognizer cannot hear {', '.join(names)}. Give each an alias in the line's "
            f"{file}: everyday words that sound like it"
        )
    if unheard:
        yield "to get a line's files to edit: atisline line copy atis DIR, then --line DIR"


def _is_request(flight: Flight) -> bool:
    has_fare = [fare is not None for fare in flight.fares]
    return not any(has_fare) or has_fare != [seats is not None for seats in flight.seats]


def _about(booking: Booking, news: str) -> str:
    order = booking.order
    trips = "; ".join(map(describe, order.trips))
    return f"Booking {booking.code} (phone {order.phone}) is kept, but {news}: {trips}"


def _period(catalog: Catalog) -> str:
    start = "" if catalog.first_day.toordinal() == FIRST_DAY else f"from {catalog.first_day} "
    is_endless = catalog.last_day.toordinal() == LAST_DAY
    return start + ("with no last date" if is_endless else f"until {catalog.last_day}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
