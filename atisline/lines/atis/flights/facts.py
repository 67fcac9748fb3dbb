"""The tables in a line's data folder: what is known of cities, airports, airlines and codes.

Those under demonstration/ are made up, and count only while the flights are a demonstration.
"""

import dataclasses
from collections.abc import Collection, Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sqlalchemy import Connection, Table

from atisline.cache import content_key
from atisline.errors import UserError
from atisline.lines.atis.flights.geography import public_airport
from atisline.lines.atis.flights.model import Airport, Cabin
from atisline.lines.tables import cells
from atisline.lines.tables.cells import cell, optional_cell
from atisline.spreadsheet import Row, read_rows
from atisline.storage import tables

TRANSPORT = ("taxi", "limousine", "shuttle", "bus", "train", "rental_car")
POSITION = ("time_zone", "latitude", "longitude")

Records = list[dict[str, Any]]

read_facts = partial(read_rows, skip_totals=True)


class CodeKind(StrEnum):
    FARE = "fare"
    RESTRICTION = "restriction"
    MEAL = "meal"


def facts_key(folder: Path) -> str:
    return content_key(path.read_bytes() for path in sorted(folder.rglob("*.csv")))


class Facts:
    def __init__(self, folder: Path, *, demonstration: bool) -> None:
        if not folder.is_dir():
            raise UserError(f"{folder.parent} is not an air travel line: it has no data folder")
        self.folder = folder
        self.key = facts_key(folder)
        self._demonstration = demonstration
        self._cities = self._read_cities()
        rows = read_facts(folder / "airports.csv", ["code"], ["name", *POSITION])
        self._airports = {airport.code: airport for airport in map(_corrected, rows)}
        self._downtown_miles: dict[str, int | None] = {}
        self._transport = self._read_transport()
        self._aircraft = self._read_aircraft()
        self._codes = self._read_codes()
        self.airline_names = self._read_airlines()

    def airport(self, code: str) -> Airport | None:
        """The line's own tables correct the public one, and can add an airport to it."""
        airport = self._airports.get(code) or public_airport(code)
        if airport is None:
            return None
        # Newark serves New York too, but belongs to the city that lists it first.
        homes = [
            (codes.index(code), order, city)
            for order, (city, codes) in enumerate(self._cities.items())
            if code in codes
        ]
        city, region = min(homes)[2] if homes else (airport.city, airport.region)
        miles = self._downtown_miles.get(code)
        return dataclasses.replace(airport, city=city, region=region, downtown_miles=miles)

    def seats_of(self, aircraft: str) -> int | None:
        seats: int | None = self._aircraft.get(aircraft, {}).get("seats")
        return seats

    def store(
        self,
        connection: Connection,
        airports: Collection[Airport],
        airlines: Mapping[str, str | None],
    ) -> None:
        """Replace the stored facts by those that bear on these airports and airlines."""
        served = {airport.code for airport in airports}
        cities = {
            city: [code for code in codes if code in served] for city, codes in self._cities.items()
        }
        for airport in airports:
            codes = cities.setdefault((airport.city, airport.region), [])
            if airport.code not in codes:
                codes.append(airport.code)
        contents: dict[Table, Records] = {
            tables.airports: [dataclasses.asdict(airport) for airport in airports],
            tables.cities: [
                {"name": name, "region": region, "airports": codes}
                for (name, region), codes in cities.items()
                if codes
            ],
            tables.airlines: [
                {"code": code, "name": name or self.airline_names.get(code, " ".join(code))}
                for code, name in {**self.airline_names, **airlines}.items()
            ],
            tables.aircraft: list(self._aircraft.values()),
            tables.codes: self._codes,
            tables.ground_transport: [row for row in self._transport if row["airport"] in served],
        }
        for table, records in contents.items():
            connection.execute(table.delete())
            if records:
                connection.execute(table.insert(), records)

    def _rows(self, name: str, required: list[str], optional: list[str]) -> list[Row]:
        """The made-up rows come first, so that the operator's own replace them."""
        folders = [self.folder / "demonstration"] * self._demonstration + [self.folder]
        return [row for folder in folders for row in read_facts(folder / name, required, optional)]

    def _read_cities(self) -> dict[tuple[str, str], list[str]]:
        """A city may have a row for each of its airports."""
        found: dict[tuple[str, str], list[str]] = {}
        for row in read_facts(self.folder / "cities.csv", ["city", "region", "airports"]):
            city = cell(row, "city", cells.name), cell(row, "region", cells.name)
            codes = found.setdefault(city, [])
            codes += [code for code in cell(row, "airports", airport_codes) if code not in codes]
        return found

    def _read_airlines(self) -> dict[str, str]:
        # A code can have changed hands since the demonstration's airline flew, so its name wins.
        rows = reversed(self._rows("airlines.csv", ["code"], ["name"]))
        return {
            cell(row, "code", cells.airline_code): cell(row, "name", cells.name)
            for row in rows
            if row["name"]
        }

    def _read_aircraft(self) -> dict[str, dict[str, Any]]:
        found: dict[str, dict[str, Any]] = {}
        for row in self._rows("aircraft.csv", ["code"], ["name", "seats"]):
            code = cell(row, "code", cells.short_code)
            record = found.setdefault(code, {"code": code, "name": code, "seats": None})
            record["name"] = optional_cell(row, "name", cells.name) or record["name"]
            record["seats"] = optional_cell(row, "seats", cells.count) or record["seats"]
        return found

    def _read_codes(self) -> Records:
        found = {}
        for row in self._rows("codes.csv", ["code", "kind", "meaning"], ["cabin"]):
            record = {
                "code": cell(row, "code", cells.short_code),
                "kind": cell(row, "kind", cells.one_of(CodeKind)),
                "meaning": cell(row, "meaning", cells.name),
                "cabin": optional_cell(row, "cabin", cells.one_of(Cabin)),
            }
            found[record["code"], record["kind"]] = record
        return list(found.values())

    def _read_transport(self) -> Records:
        found = {}
        for row in self._rows("ground_transport.csv", ["airport"], ["downtown_miles", *TRANSPORT]):
            airport = cell(row, "airport", cells.airport_code)
            self._downtown_miles[airport] = optional_cell(row, "downtown_miles", cells.count)
            found[airport] = [
                {"airport": airport, "kind": kind, "fare": cell(row, kind, _fare_or_yes)}
                for kind in TRANSPORT
                if not cells.is_blank(row[kind]) and row[kind].lower() != "no"
            ]
        return [record for records in found.values() for record in records]


def airport_codes(text: str) -> list[str]:
    try:
        return list(dict.fromkeys(map(cells.airport_code, text.replace(",", " ").split())))
    except ValueError:
        raise ValueError("is not a list of airport codes, like JFK LGA") from None


def _corrected(row: Row) -> Airport:
    code = cell(row, "code", cells.airport_code)
    given: dict[str, Any] = {
        "name": optional_cell(row, "name", cells.name),
        "time_zone": optional_cell(row, "time_zone", _time_zone),
        "latitude": optional_cell(row, "latitude", lambda text: _degrees(text, 90)),
        "longitude": optional_cell(row, "longitude", lambda text: _degrees(text, 180)),
    }
    given = {field: value for field, value in given.items() if value is not None}
    if public := public_airport(code):
        return dataclasses.replace(public, **given)
    if missing := [field for field in ("name", *POSITION) if field not in given]:
        raise row.error(f"{code} is not in the public list, so it needs its {', '.join(missing)}")
    return Airport(code=code, city=given["name"], region="", downtown_miles=None, **given)


def _fare_or_yes(text: str) -> int | None:
    return None if text.lower() == "yes" else cells.money(text)


def _time_zone(text: str) -> str:
    try:
        return ZoneInfo(text).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("is not a time zone like America/Denver") from None


def _degrees(text: str, limit: int) -> float:
    try:
        if abs(degrees := float(text.replace(",", "."))) <= limit:
            return degrees
    except ValueError:
        pass
    raise ValueError(f"is not in degrees from -{limit} to {limit}")
