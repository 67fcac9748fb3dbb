"""What can be asked of one flight. Each answer follows its subject: "... is nonstop"."""

from collections.abc import Callable
from dataclasses import replace

from atisline.dialog import saying
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import wording
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Cabin, Leg, Meal, Trip, minutes_between

Fact = Callable[[Scene, Trip, Form], Words]
"""It gives no words where the data does not say."""


def tell(scene: Scene, act: str, trips: tuple[Trip, ...], form: Form) -> Words:
    facts = [FACTS[act](scene, trip, form) for trip in trips]
    if not any(facts):
        return scene.say(f"unknown.{act}")
    if len(trips) > 1 and len(set(facts)) == 1:
        return scene.say("about.each", fact=facts[0])
    return tuple(
        replace(phrase, option=option)
        for option, (trip, fact) in enumerate(zip(trips, facts, strict=True), 1)
        for phrase in scene.say(
            "about.one",
            flight=wording.flight(scene, trip.legs[0]),
            fact=fact or scene.say("fact.unknown"),
        )
    )


def _by_leg(scene: Scene, trip: Trip, fact: Callable[[Leg], Words]) -> Words:
    first, *onward = dict.fromkeys(map(fact, trip.legs))
    if not onward:
        return first
    first, second = (words or scene.say("fact.unknown") for words in (first, onward[0]))
    return scene.say("fact.then", first=first, second=second)


def _fare(scene: Scene, trip: Trip, form: Form) -> Words:
    cabin = Cabin(form.text("cabin") or trip.cabin)
    quoted = trip if cabin is trip.cabin else scene.flights.refresh(trip, cabin)
    name, count = wording.cabin(scene, cabin), form.number("passengers") or 1
    if quoted is None:
        return scene.say("fact.no_cabin", cabin=name)
    if quoted.fare is None:
        return ()
    fare, total = scene.money(quoted.fare), scene.money(quoted.fare * count)
    words = scene.say("fact.fare", count=count, fare=fare, total=total, cabin=name)
    is_full = quoted is not trip and quoted.seats_left is not None and quoted.seats_left < count
    return scene.say("fact.full", fact=words) if is_full else words


def _times(scene: Scene, trip: Trip, _form: Form) -> Words:
    departure, arrival = wording.departure(trip), wording.arrival(scene, trip)
    return scene.say("fact.times", departure=departure, arrival=arrival)


def _stops(scene: Scene, trip: Trip, _form: Form) -> Words:
    if trip.via is None:
        return scene.say("fact.nonstop")
    wait = saying.duration(minutes_between(trip.legs[0].arrives, trip.legs[1].departs))
    return scene.say("fact.stop", place=trip.via.city, duration=wait)


def _distance(scene: Scene, trip: Trip, _form: Form) -> Words:
    miles = sum(miles_between(leg.origin, leg.destination) for leg in trip.legs)
    duration = saying.duration(trip.minutes)
    return scene.say("fact.distance", duration=duration, miles=saying.quantity(miles))


def _route(scene: Scene, trip: Trip, _form: Form) -> Words:
    origin, destination = trip.origin, trip.destination
    departure = wording.departure(trip)
    return scene.say("fact.route", origin=origin.city, destination=destination.city, time=departure)


def _airports(scene: Scene, trip: Trip, _form: Form) -> Words:
    return scene.say("fact.airports", origin=trip.origin.name, destination=trip.destination.name)


def _airline(scene: Scene, trip: Trip, _form: Form) -> Words:
    return _by_leg(scene, trip, lambda leg: scene.say("fact.airline", airline=leg.airline.name))


def _aircraft(scene: Scene, trip: Trip, _form: Form) -> Words:
    def fact(leg: Leg) -> Words:
        return scene.say("fact.aircraft", aircraft=leg.aircraft.name) if leg.aircraft else ()

    return _by_leg(scene, trip, fact)


def _capacity(scene: Scene, trip: Trip, _form: Form) -> Words:
    def fact(leg: Leg) -> Words:
        seats = leg.capacity or (leg.aircraft.seats if leg.aircraft else None)
        if seats is None or leg.seats_left is None:
            return scene.say("fact.seats", seats=seats) if seats else ()
        cabin = wording.cabin(scene, leg.cabin)
        return scene.say("fact.seats_left", seats=seats, left=leg.seats_left, cabin=cabin)

    return _by_leg(scene, trip, fact)


def _meal(scene: Scene, trip: Trip, _form: Form) -> Words:
    def fact(leg: Leg) -> Words:
        if leg.meal in (None, Meal.NONE):
            return scene.say("fact.no_meal") if leg.meal else ()
        return scene.say("fact.meal", meal=scene.say(f"meal.{leg.meal}"))

    return _by_leg(scene, trip, fact)


def _restriction(scene: Scene, trip: Trip, _form: Form) -> Words:
    def fact(leg: Leg) -> Words:
        if leg.restriction is None:
            return ()
        codes = scene.flights.explain(leg.restriction)
        rule = next((saying.name(c.meaning) for c in codes if c.kind == "restriction"), None)
        return scene.say("fact.restriction", rule=rule or saying.code(leg.restriction))

    return _by_leg(scene, trip, fact)


FACTS: dict[str, Fact] = {
    "flight": _route,
    "flight_no": _route,
    "city": _route,
    "airfare": _fare,
    "flight_time": _times,
    "stops": _stops,
    "distance": _distance,
    "airport": _airports,
    "airline": _airline,
    "aircraft": _aircraft,
    "capacity": _capacity,
    "meal": _meal,
    "restriction": _restriction,
}
