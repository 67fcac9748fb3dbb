"""Finding the nonstop flights and the connections that meet a query."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import time
from itertools import islice
from operator import attrgetter

from atisline.lines.atis.flights.departures import Departure, Departures
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Query, Sort
from atisline.lines.atis.flights.schedule import day_and_minute
from atisline.lines.tables.dates import MINUTES_A_DAY

MAX_CONNECTIONS = 30
MIN_LAYOVER_SECONDS = 40 * 60
MIN_INTERLINE_LAYOVER_SECONDS = 75 * 60
MAX_LAYOVER_SECONDS = 6 * 3600
MIN_CONNECTING_MILES = 75  # nobody changes planes to get from Newark to Kennedy
DETOUR_FACTOR, DETOUR_MILES = 1.3, 300
OPEN_END_AIRPORTS = 10  # the busiest, which stand in for an end of a connection that is not named
NIGHT_ENDS = 4 * 60  # "arriving after nine" takes in the small hours

Path = tuple[Departure, ...]


def _fare(path: Path) -> float:
    first, last = path[0].fare, path[-1].fare if len(path) > 1 else 0
    return math.inf if first is None or last is None else first + last


def _seconds(path: Path) -> int:
    return path[-1].arrives - path[0].departs


def _dearest(path: Path) -> tuple[float, ...]:
    fare = _fare(path)
    return fare if fare == math.inf else -fare, _seconds(path), path[0].departs


ORDERS: dict[Sort | None, Callable[[Path], tuple[float, ...]]] = {
    None: lambda path: (len(path), path[0].departs, path[-1].arrives),
    Sort.CHEAPEST: lambda path: (_fare(path), len(path), _seconds(path), path[0].departs),
    Sort.DEAREST: _dearest,
    Sort.EARLIEST: lambda path: (path[0].departs, path[-1].arrives),
    Sort.LATEST: lambda path: (-path[0].departs, path[-1].arrives),
    Sort.SHORTEST: lambda path: (_seconds(path), path[0].departs),
}


class Search:
    def __init__(self, departures: Departures, query: Query) -> None:
        self._departures = departures
        self._catalog = departures.catalog
        self._query = query
        self._day = query.day.toordinal()

    def paths(self, limit: int | None = None) -> list[Path]:
        found, sort = self._nonstops(), self._query.sort
        if sort is not None or limit is None or len(found) < limit:
            found += self._connections(roundabout=not found)
        return _ordered(found, sort)[:limit]

    def plainest_paths(self) -> list[Path]:
        """The nonstops, or else the connections, in no order."""
        return self._nonstops() or self._connections(roundabout=True)

    def _nonstops(self) -> list[Path]:
        query = self._query
        if query.via or query.stops not in (None, 0):
            return []
        legs = self._first_legs(query.origins or self._catalog.routes.keys(), query.destinations)
        return self._suitable([(leg,) for leg in legs])

    def _may_connect(self) -> bool:
        query = self._query
        is_asked_for = query.via or query.stops == 1 or (query.origins and query.destinations)
        return bool(is_asked_for) and query.stops in (None, 1) and query.number is None

    def _first_legs(
        self, origins: Collection[str], destinations: Collection[str]
    ) -> list[Departure]:
        query, on = self._query, self._departures.on
        start, end = _window(query.depart_after, query.depart_before)
        legs = on(self._day, origins, destinations, query, (start, end))
        if end >= MINUTES_A_DAY:
            legs += on(self._day + 1, origins, destinations, query, (0, end - MINUTES_A_DAY))
        if query.not_before is None:
            return legs
        present = query.not_before.timestamp()
        return [leg for leg in legs if leg.departs >= present]

    def _suitable(self, paths: Sequence[Path]) -> list[Path]:
        """By the wishes that hold for a trip as a whole."""
        query = self._query
        if query.max_fare is not None:
            paths = [path for path in paths if _fare(path) <= 100 * query.max_fare]
        if query.meal:
            paths = [path for path in paths if any(leg.flight.meal == query.meal for leg in path)]
        if query.arrive_after or query.arrive_before or query.arrive_day:
            paths = [path for path in paths if self._lands_in_time(path[-1])]
        return list(paths)

    def _lands_in_time(self, leg: Departure) -> bool:
        query = self._query
        zone = self._catalog.airports[leg.flight.destination].time_zone
        day, minute = day_and_minute(zone, leg.arrives)
        start, end = _window(query.arrive_after, query.arrive_before)
        if query.arrive_day is None and query.arrive_before is None:
            return minute >= start or (day > self._day and minute < NIGHT_ENDS)
        wanted_day = (query.arrive_day or query.day).toordinal()
        return start <= (day - wanted_day) * MINUTES_A_DAY + minute <= end

    def _connections(self, *, roundabout: bool) -> list[Path]:
        """Through airports on the way; failing that, if `roundabout`, through any."""
        if not self._may_connect():
            return []
        origins, destinations = self._end(self._query.origins), self._end(self._query.destinations)
        if not origins or not destinations:
            return []
        for hubs in self._hubs(origins, destinations)[: 1 + roundabout]:
            if hubs and (found := self._best(self._through(origins, hubs, destinations))):
                return found
        return []

    def _end(self, codes: Sequence[str]) -> list[str]:
        airports = self._catalog.airports
        if codes:
            return [code for code in codes if code in airports]
        named = {*self._query.origins, *self._query.via, *self._query.destinations}
        return list(islice((code for code in airports if code not in named), OPEN_END_AIRPORTS))

    def _hubs(self, origins: list[str], destinations: list[str]) -> list[list[str]]:
        """The airports with flights from one end and to the other: on the way, and not."""
        query, airports, routes = self._query, self._catalog.airports, self._catalog.routes
        hubs = [
            hub
            for hub in query.via or {hub for origin in origins for hub in routes.get(origin, ())}
            if hub not in (*query.origins, *query.destinations)
            and any(code in routes.get(hub, ()) for code in destinations)
        ]
        if query.via or not (query.origins and query.destinations):
            return [hubs]
        start, end = airports[origins[0]], airports[destinations[0]]
        if (direct := miles_between(start, end)) < MIN_CONNECTING_MILES:
            return []
        on_the_way, others = groups = [list[str](), list[str]()]
        for hub in hubs:
            miles = miles_between(start, airports[hub]) + miles_between(airports[hub], end)
            (on_the_way if miles <= DETOUR_FACTOR * direct + DETOUR_MILES else others).append(hub)
        return groups

    def _through(self, origins: list[str], hubs: list[str], destinations: list[str]) -> list[Path]:
        inbound, paths = defaultdict(list), []
        for leg in self._first_legs(origins, hubs):
            inbound[leg.flight.destination].append(leg)
        for hub, onward in self._onward(inbound, destinations).items():
            onward.sort(key=attrgetter("departs"))
            times = [leg.departs for leg in onward]
            for first in inbound[hub]:
                # Only the shorter waits need a closer look.
                soonest = bisect_left(times, first.arrives)
                ample = bisect_left(times, first.arrives + MIN_INTERLINE_LAYOVER_SECONDS)
                latest = bisect_right(times, first.arrives + MAX_LAYOVER_SECONDS)
                paths += [(first, leg) for leg in onward[soonest:ample] if _connects(first, leg)]
                paths += [(first, leg) for leg in onward[ample:latest]]
        if not set(origins).isdisjoint(destinations):
            paths = [path for path in paths if path[0].flight.origin != path[1].flight.destination]
        return self._suitable(paths)

    def _onward(
        self, inbound: dict[str, list[Departure]], destinations: list[str]
    ) -> dict[str, list[Departure]]:
        """Each hub's flights in the hours after the inbound ones land, on whatever local days."""
        hubs, minutes = defaultdict(list), defaultdict[int, list[int]](list)
        for hub, legs in inbound.items():
            zone, landings = self._catalog.airports[hub].time_zone, [leg.arrives for leg in legs]
            first_day, start = day_and_minute(zone, min(landings))
            last_day, end = day_and_minute(zone, max(landings) + MAX_LAYOVER_SECONDS)
            for day in range(first_day, last_day + 1):
                hubs[day].append(hub)
                minutes[day].append(start if day == first_day else 0)
                minutes[day].append(end if day == last_day else MINUTES_A_DAY)
        onward = defaultdict(list)
        for day in hubs:
            span = min(minutes[day]), max(minutes[day])
            for leg in self._departures.on(day, hubs[day], destinations, self._query, span):
                onward[leg.flight.origin].append(leg)
        return onward

    def _best(self, paths: list[Path]) -> list[Path]:
        """No two share a flight: hearing the same one with a longer wait helps nobody."""
        order = ORDERS[self._query.sort or Sort.SHORTEST]
        best: list[Path] = []
        used: set[int] = set()
        for path in sorted(paths, key=order):
            if id(path[0]) not in used and id(path[1]) not in used:
                used.update(map(id, path))
                best.append(path)
                if len(best) == MAX_CONNECTIONS:
                    break
        return best


def _ordered(paths: list[Path], sort: Sort | None) -> list[Path]:
    # The flights' keys break ties, so that every database gives the same order.
    order = ORDERS[sort]
    return sorted(paths, key=lambda path: (order(path), path[0].flight[:5], path[-1].flight[:5]))


def leaves_time_to_change(seconds: float, same_airline: bool, same_number: bool) -> bool:
    if not same_airline:
        return seconds >= MIN_INTERLINE_LAYOVER_SECONDS
    return seconds >= (0 if same_number else MIN_LAYOVER_SECONDS)  # one stays on board


def _connects(first: Departure, second: Departure) -> bool:
    one, other = first.flight, second.flight
    return leaves_time_to_change(
        second.departs - first.arrives, one.airline == other.airline, one.number == other.number
    )


def _window(after: time | None, before: time | None) -> tuple[int, int]:
    start = 0 if after is None else 60 * after.hour + after.minute
    end = MINUTES_A_DAY - 1 if before is None else 60 * before.hour + before.minute
    return start, end if end >= start else end + MINUTES_A_DAY
