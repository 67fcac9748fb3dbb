"""The slots that are checked with the caller when they were not heard well."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from atisline.dialog import saying
from atisline.dialog.form import Field, digits_field, keyed_day, keyed_name, keyed_number
from atisline.dialog.prompts import Filler
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import wording
from atisline.lines.atis.agent.places import ROLES, slots_of
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.bookings.model import CODE_DIGITS
from atisline.lines.settings import LineSettings
from atisline.models.meaning import Slot, Value
from atisline.spreadsheet import read_rows

DATE_KEYS = CITY_KEYS = 4


def _digits(value: Value, _today: date) -> Words:
    return saying.digits(str(value))


def phone_field(settings: LineSettings) -> Field:
    return digits_field(_digits, settings.phone_lengths, settings.country_code)


def usual_surnames(folder: Path) -> frozenset[str]:
    path = folder / "values" / "family_names.csv"
    rows = read_rows(path, ["name"], []) if path.exists() else ()
    return frozenset("".join(filter(str.isalpha, row["name"].lower())) for row in rows)


def fields(scene: Callable[[], Scene], surnames: frozenset[str]) -> dict[str, Field]:
    """`scene` gives the present one, as cities and airlines change with the timetable."""
    prompts, settings = scene().prompts, scene().settings

    def framed(slot: str, filler: Callable[[Value, date], Filler]) -> Callable[..., Words]:
        return lambda value, today: prompts.say(f"heard.{slot}", value=filler(value, today))

    def day(value: Value, today: date) -> Words:
        return saying.on_day(date.fromisoformat(str(value)), today)

    def passengers(value: Value, _today: date) -> Words:
        return prompts.say("heard.passengers", count=int(value))

    def airline(value: Value, _today: date) -> Words:
        return wording.airline(scene(), str(value))

    def keyed_city(keys: str, _today: date) -> Slot | None:
        return keyed_name(keys, (city.name for city in scene().catalog.cities))

    def city(role: str) -> Field:
        say, companions = framed(role, lambda value, _: str(value)), slots_of(role)[1:]
        return Field(say, companions, "place", read_keys=keyed_city, max_keys=CITY_KEYS)

    return {
        **{role: city(role) for role in ROLES},
        **{
            slot: Field(
                framed(slot, day), bare="depart_date", read_keys=keyed_day, max_keys=DATE_KEYS
            )
            for slot in ("depart_date", "return_date")
        },
        "passengers": Field(passengers, read_keys=keyed_number),
        "cabin": Field(framed("cabin", lambda value, _: prompts.say(f"cabin.{value}"))),
        "airline": Field(framed("airline", airline)),
        "flight_number": Field(framed("flight_number", lambda v, _: saying.numeral(int(v)))),
        "surname": Field(lambda value, _: saying.spelled(str(value)), spelled=True, usual=surnames),
        "phone": phone_field(settings),
        "booking_code": digits_field(_digits, [CODE_DIGITS]),
    }
