"""A made-up timetable over real airports. Its flights repeat weekly, so it is never out of date."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import combinations
from zoneinfo import ZoneInfo

from atisline.errors import UserError
from atisline.lines.atis.flights.facts import Facts, airport_codes, read_facts
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Airport, Meal
from atisline.lines.atis.flights.schedule import EVERY_DAY, WEEKLY, Flight
from atisline.lines.tables import cells
from atisline.lines.tables.cells import cell
from atisline.lines.tables.dates import FIRST_DAY, LAST_DAY, MINUTES_A_DAY

EDITION = "2"  # raise it when the same tables give other flights


class Size(StrEnum):
    LARGE = "large"
    MEDIUM = "medium"
    SMALL = "small"
    OVERSEAS = "overseas"


class Kind(StrEnum):
    MAJOR = "major"
    BUDGET = "budget"


MIN_MILES = 60
FEEDER_MILES = 600  # a hub serves the small airports within this distance
NEAREST_GATEWAYS = 3
# Flights a day from one of an airline's hubs, by the size of the other airport.
FROM_HUB = {Size.LARGE: 3, Size.MEDIUM: 2, Size.SMALL: 1, Size.OVERSEAS: 1}
# The fewest flights a day on a route, of all airlines. The other routes need a connection.
FEWEST = {
    frozenset({Size.LARGE}): 10,
    frozenset({Size.LARGE, Size.MEDIUM}): 5,
    frozenset({Size.MEDIUM}): 3,
    frozenset({Size.LARGE, Size.OVERSEAS}): 3,
    frozenset({Size.OVERSEAS}): 2,
}
FEWEST_TO_GATEWAY = 4
LONG_HAUL_MILES = 3000
FLEET_MILES = (400, 900, 1800, LONG_HAUL_MILES)  # past each, the next type of the fleet flies
# From the cheapest economy fare to the dearest: its code and restriction.
FARE_BASES = (
    ("Q", "AP80"),
    ("QX", "AP57"),
    ("QO", "AP55"),
    ("K", "AP58"),
    ("H", "AP68"),
    ("M", "NR"),
    ("B", "NR"),
    ("Y", "UR"),
)
# Premium, business and first: the share of the seats, the fare against economy's, and the code.
UPPER_CABINS = ((0.12, 1.5, "W"), (0.08, 2.4, "C"), (0.06, 3.2, "F"))
MEAL_HOURS = {Meal.BREAKFAST: range(5, 10), Meal.LUNCH: range(11, 14), Meal.DINNER: range(16, 21)}
NOT_SATURDAY = EVERY_DAY & ~(1 << 5)


@dataclass(frozen=True, slots=True)
class Carrier:
    code: str
    kind: Kind
    hubs: tuple[Airport, ...]
    fleet: tuple[str, ...]


def demonstration_flights(facts: Facts) -> list[Flight]:
    network = _Network(facts)
    flights = [
        flight
        for one, other in combinations(network.sizes, 2)
        for flight in network.flights_between(one, other)
    ]
    if not flights:
        raise UserError(f"the tables in {facts.folder / 'demonstration'} give no flights")
    return flights


class _Network:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        folder = facts.folder / "demonstration"
        self.sizes = {
            cell(row, "code", self._airport): cell(row, "size", cells.one_of(Size))
            for row in read_facts(folder / "airports.csv", ["code", "size"])
        }
        self._carriers = [
            Carrier(
                cell(row, "code", cells.airline_code),
                cell(row, "kind", cells.one_of(Kind)),
                cell(row, "hubs", self._hubs),
                cell(row, "fleet", self._fleet),
            )
            for row in read_facts(folder / "airlines.csv", ["code", "kind", "hubs", "fleet"])
        ]
        self._numbers: dict[str, set[int]] = {carrier.code: set() for carrier in self._carriers}
        self._hub_miles = {
            (carrier.code, airport.code): min(miles_between(airport, hub) for hub in carrier.hubs)
            for carrier in self._carriers
            for airport in self.sizes
        }
        self._gateways = self._find_gateways()

    def flights_between(self, one: Airport, other: Airport) -> Iterator[Flight]:
        miles = miles_between(one, other)
        if miles < MIN_MILES or one.city == other.city:
            return
        daily = self._daily_flights(one, other, miles)
        for origin, destination in ((one, other), (other, one)) if daily else ():
            # Seeded by the route, so that an edit of the tables leaves most others as they were.
            chance = random.Random(origin.code + destination.code)
            spread = [
                ((turn + phase) / count, carrier)
                for carrier, count in daily.items()
                for phase in [chance.random()]
                for turn in range(count)
            ]
            minutes = _minutes(origin, destination, miles)
            times = _departure_times(origin, destination, minutes)
            for place, (_, carrier) in enumerate(sorted(spread, key=lambda pair: pair[0])):
                departs = times[int((place + 0.6 * chance.random()) / len(spread) * len(times))]
                flight = Flight(
                    origin.code,
                    WEEKLY,
                    destination.code,
                    carrier.code,
                    self._number(carrier, chance),
                    FIRST_DAY,
                    LAST_DAY,
                    NOT_SATURDAY if daily[carrier] > 2 and chance.random() < 0.1 else EVERY_DAY,
                    departs,
                    None,
                    minutes + chance.choice((0, 0, 5, 10)),
                )
                yield self._furnished(flight, carrier, miles, chance)

    def _daily_flights(self, one: Airport, other: Airport, miles: int) -> Counter[Carrier]:
        sizes = frozenset({self.sizes[one], self.sizes[other]})
        fewest = FEWEST.get(sizes, 0)
        if other in self._gateways.get(one, ()) or one in self._gateways.get(other, ()):
            fewest = FEWEST_TO_GATEWAY
        if not fewest and not (Size.SMALL in sizes and miles <= FEEDER_MILES):
            return Counter()
        able = [carrier for carrier in self._carriers if self._may_fly(carrier, one, other)]
        daily: Counter[Carrier] = Counter()
        for carrier in able:
            ends = [end for hub, end in ((one, other), (other, one)) if hub in carrier.hubs]
            if ends:
                daily[carrier] = FROM_HUB[self.sizes[ends[0]]] if miles < LONG_HAUL_MILES else 1
            elif sizes == {Size.LARGE} and carrier.kind is Kind.MAJOR:
                daily[carrier] = 1
        # The rest goes to the airlines with a hub near either end.
        able.sort(key=lambda c: min(self._hub_miles[c.code, end.code] for end in (one, other)))
        for turn in range(fewest - daily.total() if able else 0):
            daily[able[turn % min(3, len(able))]] += 1
        return daily

    def _may_fly(self, carrier: Carrier, one: Airport, other: Airport) -> bool:
        ends, home = {self.sizes[one], self.sizes[other]}, {hub.region for hub in carrier.hubs}
        if Size.OVERSEAS in ends and carrier.kind is Kind.BUDGET:
            return False
        is_foreign = any(self.sizes[hub] is Size.OVERSEAS for hub in carrier.hubs)
        if is_foreign or home == {"Canada"}:
            return one.region in home or other.region in home
        return ends != {Size.OVERSEAS}

    def _find_gateways(self) -> dict[Airport, list[Airport]]:
        """Each small airport's large ones. All share one, so one stop leads anywhere."""
        large = [airport for airport, size in self.sizes.items() if size is Size.LARGE]
        small = [airport for airport, size in self.sizes.items() if size is Size.SMALL]
        central = sorted(large, key=lambda hub: sum(miles_between(hub, end) for end in small))
        return {
            airport: central[:2]
            + sorted(large, key=lambda hub: miles_between(hub, airport))[:NEAREST_GATEWAYS]
            for airport in small
        }

    def _number(self, carrier: Carrier, chance: random.Random) -> int:
        taken = self._numbers[carrier.code]
        while (number := 1 + int(chance.random() * (999 + 1.2 * len(taken)))) in taken:
            pass
        taken.add(number)
        return number

    def _furnished(
        self, flight: Flight, carrier: Carrier, miles: int, chance: random.Random
    ) -> Flight:
        """With its aircraft, meal, cabins and fares."""
        reach = miles * chance.uniform(0.6, 1.5) if miles < LONG_HAUL_MILES else miles
        rank = min(sum(reach >= limit for limit in FLEET_MILES), len(carrier.fleet) - 1)
        aircraft = carrier.fleet[rank]
        capacity = self._facts.seats_of(aircraft) or 0
        demand = chance.random()
        code, restriction = FARE_BASES[int(demand * len(FARE_BASES))]
        is_budget = carrier.kind is Kind.BUDGET
        economy = (60 + 0.5 * miles**0.8) * (0.7 + 0.7 * demand) * (0.8 if is_budget else 1)
        has_cabin = (True, False, False) if is_budget else (capacity > 120, capacity > 90, True)
        upper = [
            (100 * round(economy * factor), math.ceil(capacity * share), letter)
            if has
            else (None, None, "")
            for has, (share, factor, letter) in zip(has_cabin, UPPER_CABINS, strict=True)
        ]
        fares, seats, letters = zip(*upper, strict=True)
        return Flight._make(
            (
                *flight[: Flight._fields.index("aircraft")],
                aircraft,
                _meal(flight, is_budget).value,
                " ".join(filter(None, (code, *letters))),
                restriction,
                100 * round(economy),
                *fares,
                capacity - sum(filter(None, seats)),
                *seats,
            )
        )

    def _airport(self, text: str) -> Airport:
        if (airport := self._facts.airport(cells.airport_code(text))) is None:
            raise ValueError("is not a known airport: describe it in data/airports.csv")
        return airport

    def _hubs(self, text: str) -> tuple[Airport, ...]:
        listed = {airport.code: airport for airport in self.sizes}
        codes = airport_codes(text)
        if not codes or not all(code in listed for code in codes):
            raise ValueError("must name airports of demonstration/airports.csv")
        return tuple(listed[code] for code in codes)

    def _fleet(self, text: str) -> tuple[str, ...]:
        fleet = tuple(map(cells.short_code, text.split()))
        if not fleet or not all(self._facts.seats_of(aircraft) for aircraft in fleet):
            raise ValueError("must name types whose seats are in demonstration/aircraft.csv")
        return fleet


def _minutes(origin: Airport, destination: Airport, miles: int) -> int:
    """Taxiing, and a cruise that the westerlies help or hinder."""
    east = (destination.longitude - origin.longitude + 180) % 360 - 180
    tailwind = 35 * max(-1.0, min(1.0, 50 * east / miles))
    return 5 * round((35 + 60 * miles / (500 + miles / 200 + tailwind)) / 5)


def _departure_times(origin: Airport, destination: Airport, minutes: int) -> list[int]:
    """From six to half past ten, but for those that would land in the dead of night."""
    here, there = (
        datetime(2020, 7, 1, tzinfo=ZoneInfo(end.time_zone)).timestamp()
        for end in (origin, destination)
    )
    on_the_clock = minutes + (here - there) / 60
    times = range(6 * 60, 22 * 60 + 35, 5)
    return [time for time in times if not 15 < (time + on_the_clock) % MINUTES_A_DAY < 5 * 60]


def _meal(flight: Flight, is_budget: bool) -> Meal:
    minutes = flight.minutes or 0
    if minutes < 60:
        return Meal.NONE
    if not is_budget and minutes >= 75:
        for meal, hours in MEAL_HOURS.items():
            if flight.departs // 60 in hours:
                return meal
    return Meal.DINNER if minutes > 6 * 60 and not is_budget else Meal.SNACK
