"""Every question that the line can put to the flight database."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from sqlalchemy import Connection, Engine, select

from atisline.lines.atis.flights.catalog import Catalog, name_key, read_catalog
from atisline.lines.atis.flights.departures import Departures
from atisline.lines.atis.flights.facts import TRANSPORT
from atisline.lines.atis.flights.model import (
    Cabin,
    Code,
    GroundTransport,
    Meal,
    Query,
    Summary,
    Trip,
)
from atisline.lines.atis.flights.schedule import to_money
from atisline.lines.atis.flights.search import Search
from atisline.lines.atis.timetable.publishing import follow_data_folder
from atisline.storage import tables
from atisline.storage.database import reading

_VERSION = select(tables.live_timetable.c.version)


class FlightDatabase:
    """Safe to share between threads. Every answer comes from the timetable of that moment."""

    def __init__(self, engine: Engine, data_folder: Path) -> None:
        self.engine = engine
        follow_data_folder(engine, data_folder)
        with reading(engine) as connection:
            self._catalog = read_catalog(connection)

    def version(self) -> int:
        """Rises whenever the flights, or the facts around them, change."""
        return self.catalog().version

    def catalog(self) -> Catalog:
        with reading(self.engine) as connection:
            return self._catalog_in(connection)

    def departures(self, connection: Connection, holder: str | None = None) -> Departures:
        return Departures(connection, self._catalog_in(connection), holder)

    def search(
        self, query: Query, *, limit: int | None = None, holder: str | None = None
    ) -> list[Trip]:
        """Every nonstop and the best connections. The booking `holder`'s seats count as free."""
        with self._reading(holder) as departures:
            paths = Search(departures, query).paths(limit)
            return [Trip(tuple(map(departures.leg, path))) for path in paths]

    def summary(self, query: Query) -> Summary:
        """Of the nonstops that meet the query; only if there are none, of the connections."""
        with self._reading() as departures:
            paths = Search(departures, query).plainest_paths()
        catalog, legs = departures.catalog, [leg.flight for path in paths for leg in path]
        ends = (
            end for path in paths for end in (path[0].flight.origin, path[-1].flight.destination)
        )
        types = _commonest(flight.aircraft for flight in legs)
        return Summary(
            count=len(paths),
            nonstop=all(len(path) == 1 for path in paths),
            airlines=tuple(catalog.airlines[code] for code in _commonest(f.airline for f in legs)),
            aircraft=tuple(map(catalog.aircraft_type, types)),
            meals=tuple(map(Meal, _commonest(flight.meal for flight in legs))),
            airports=tuple(catalog.airports[code] for code in _commonest(ends)),
        )

    def refresh(
        self, trip: Trip, cabin: Cabin | None = None, *, holder: str | None = None
    ) -> Trip | None:
        """The same flights as they are now, or in another cabin. They may be full."""
        with self._reading(holder) as departures:
            legs = [departures.current(leg, cabin or leg.cabin) for leg in trip.legs]
        return Trip(tuple(filter(None, legs))) if all(legs) else None

    def nearest_day(self, query: Query, within: int = 7) -> date | None:
        """The closest other day on which the query is met; of two as close, the later."""
        shifts = [sign * days for days in range(1, within + 1) for sign in (1, -1)]
        with self._reading() as departures:
            first, last = departures.catalog.first_day, departures.catalog.last_day
            for shift in shifts:
                if not first.toordinal() <= query.day.toordinal() + shift <= last.toordinal():
                    continue
                day = date.fromordinal(query.day.toordinal() + shift)
                arrive_day = query.arrive_day and query.arrive_day + (day - query.day)
                moved = dataclasses.replace(query, day=day, arrive_day=arrive_day)
                if Search(departures, moved).plainest_paths():
                    return day
        return None

    def explain(self, code: str) -> tuple[Code, ...]:
        """All that a code can mean: "S" is a fare and a meal."""
        key = name_key(code).upper()
        with reading(self.engine) as connection:
            catalog = self._catalog_in(connection)
            listed = select(tables.codes).where(tables.codes.c.code == key)
            found = _codes(connection.execute(listed.order_by(tables.codes.c.kind)))
            airline = select(tables.airlines.c.name).where(tables.airlines.c.code == key)
            name = connection.scalar(airline)
        if name and name_key(name).upper() != key:
            found.append(Code(key, "airline", name))
        if airport := catalog.airports.get(key):
            place = "" if airport.city in airport.name else f" in {airport.city}"
            found.append(Code(key, "airport", f"{airport.name} Airport{place}"))
        may_be_a_model = key not in catalog.aircraft and len(key) > 2 and any(map(str.isdigit, key))
        types = map(catalog.aircraft.get, catalog.aircraft_like(key) if may_be_a_model else [key])
        found += [Code(kind.code, "aircraft", kind.name) for kind in types if kind]
        return tuple(found)

    def codes(self, kind: str) -> tuple[Code, ...]:
        """Every fare, restriction or meal code."""
        listed = select(tables.codes).where(tables.codes.c.kind == kind)
        with reading(self.engine) as connection:
            return tuple(_codes(connection.execute(listed.order_by(tables.codes.c.code))))

    def ground_transport(
        self, airport_codes: Iterable[str], kind: str | None = None
    ) -> tuple[GroundTransport, ...]:
        codes, table = list(airport_codes), tables.ground_transport
        listed = select(table).where(
            table.c.airport.in_(codes), table.c.kind.in_([kind] if kind else TRANSPORT)
        )
        with reading(self.engine) as connection:
            airports = self._catalog_in(connection).airports
            rows = sorted(
                connection.execute(listed),
                key=lambda row: (codes.index(row.airport), TRANSPORT.index(row.kind)),
            )
        return tuple(
            GroundTransport(airports[row.airport], row.kind, to_money(row.fare)) for row in rows
        )

    @contextmanager
    def _reading(self, holder: str | None = None) -> Iterator[Departures]:
        with reading(self.engine) as connection:
            yield self.departures(connection, holder)

    def _catalog_in(self, connection: Connection) -> Catalog:
        catalog = self._catalog
        if connection.scalar(_VERSION) != catalog.version:
            catalog = self._catalog = read_catalog(connection)
        return catalog


def _commonest(values: Iterable[str | None]) -> list[str]:
    counts = Counter(filter(None, values))
    return sorted(counts, key=lambda value: (-counts[value], value))


def _codes(rows: Iterable[tuple[str, str, str, str | None]]) -> list[Code]:
    return [
        Code(code, kind, meaning, Cabin(cabin) if cabin else None)
        for code, kind, meaning, cabin in rows
    ]
