"""Answers about all the flights that fit a description: a route, an airline, a city."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from atisline.dialog import saying
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import choosing, flight_facts, nearest, places, wishes, wording
from atisline.lines.atis.agent.answer import Answer, listing
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import PAGE, Way
from atisline.lines.atis.flights.geography import miles_between
from atisline.lines.atis.flights.model import Meal, Query, Sort, Summary


@dataclass(frozen=True)
class Flights:
    form: Form
    query: Query
    summary: Summary
    scope: Words


def answer(scene: Scene, act: str, form: Form) -> Answer:
    flights = _flights(scene, form)
    query = flights.query
    if act == "distance" and query.origins and query.destinations and query.number is None:
        return _distance(scene, flights)
    if not flights.summary.count:
        if not (query.origins and query.destinations):
            return Answer(scene.say("none.day", scope=flights.scope))
        found = nearest.alternative(scene, form, query, None)
        if not found.trips:
            return Answer(found.reason)
        facts = flight_facts.tell(scene, _fact_for(act), found.trips[:1], form.without("cabin"))
        return Answer(found.reason + facts)
    if act in ("quantity", "stops") and query.number is None:
        return _count(scene, flights, "flights" if act == "stops" else form.text("counted"))
    if act in SUMMARIES and query.number is None and query.sort is None:
        return SUMMARIES[act](scene, flights)
    return _of_first(scene, _fact_for(act), flights)


def _fact_for(act: str) -> str:
    return act if act in flight_facts.FACTS else "flight"


def _flights(scene: Scene, form: Form) -> Flights:
    """Without a date, the flights of the first day that has any."""
    day = form.day("depart_date")
    soon = scene.today + timedelta(0 if "flight_number" in form else 1)
    query = wishes.query_for(scene, form, day or max(soon, scene.catalog.first_day))
    if not query.origins and (place := places.find(scene, form, "place")):
        query = replace(query, origins=place.codes)
    query = replace(query, passengers=0)
    summary = scene.flights.summary(query)
    if not summary.count and day is None and (other := scene.flights.nearest_day(query)):
        query = replace(query, day=other)
        summary = scene.flights.summary(query)
    return Flights(form, query, summary, wording.scope(scene, form, query))


def _of_first(scene: Scene, act: str, flights: Flights) -> Answer:
    """About the flights that a number or a superlative singles out."""
    query = flights.query
    if query.number is not None:
        trips = tuple(scene.flights.search(query, limit=PAGE))
        lead = scene.say("about.day", day=scene.on_day(query.day))
    else:
        by_fare = act in ("airfare", "restriction")
        sort = query.sort or (Sort.CHEAPEST if by_fare else Sort.EARLIEST)
        trips = tuple(scene.flights.search(replace(query, sort=sort), limit=1))
        sort = Sort.EARLIEST if choosing.RANKS[sort](trips[0]) == choosing.UNKNOWN_FARE else sort
        best = scene.say(f"best.{sort}")
        if act in ("flight", "flight_no", "airline") and query.origins and query.destinations:
            flight = wording.offer(scene, trips[0], query, act)
            words = scene.say("search.best", best=best, scope=flights.scope, flight=flight)
            return Answer(words, about=Way(query, trips))
        lead = scene.say("about.best", best=best, scope=flights.scope)
    act = "flight" if act == "airline" else act
    words = lead + flight_facts.tell(scene, act, trips, flights.form)
    return Answer(words, about=Way(query, trips) if len(trips) == 1 else None)


def _distance(scene: Scene, flights: Flights) -> Answer:
    query, airports = flights.query, scene.catalog.airports
    miles = miles_between(airports[query.origins[0]], airports[query.destinations[0]])
    words = scene.say("summary.miles", miles=miles, route=wording.route(scene, flights.form))
    for trip in scene.flights.search(replace(query, sort=Sort.SHORTEST), limit=1):
        words += scene.say("summary.duration", duration=saying.duration(trip.minutes))
    return Answer(words)


def _airlines(scene: Scene, flights: Flights) -> Answer:
    names = [saying.name(airline.name) for airline in flights.summary.airlines]
    if not flights.summary.nonstop:
        return listing(scene, "summary.airlines_with_stop", names, scope=flights.scope)
    scope = wording.scope(scene, flights.form, flights.query, "stops")
    return listing(scene, "summary.airlines", names, scope=scope)


def _aircraft(scene: Scene, flights: Flights) -> Answer:
    names = [scene.say("aircraft.type", aircraft=kind.name) for kind in flights.summary.aircraft]
    if not names:
        return Answer(scene.say("unknown.aircraft"))
    return listing(scene, "summary.aircraft", names, scope=flights.scope)


def _capacities(scene: Scene, flights: Flights) -> Answer:
    names = [
        scene.say("aircraft.with_seats", aircraft=kind.name, seats=kind.seats)
        for kind in flights.summary.aircraft
        if kind.seats
    ]
    if not names:
        return Answer(scene.say("unknown.capacity"))
    return listing(scene, "summary.aircraft", names, scope=flights.scope)


def _meals(scene: Scene, flights: Flights) -> Answer:
    known = flights.summary.meals
    meals = [scene.say(f"meal.{meal}") for meal in Meal if meal in known and meal != Meal.NONE]
    if not meals:
        return Answer(
            scene.say("summary.no_meals" if known else "unknown.meal", scope=flights.scope)
        )
    words = scene.say("summary.meals", scope=flights.scope, meals=saying.listed(meals, "or"))
    return Answer(words + (scene.say("summary.some_unfed") if Meal.NONE in known else ()))


def _cities(scene: Scene, flights: Flights) -> Answer:
    query = flights.query
    named = query.origins + query.destinations
    served = (one for one in flights.summary.airports if one.code not in named)
    names = [saying.name(city) for city, _ in dict.fromkeys((a.city, a.region) for a in served)]
    if not names:
        return _count(scene, flights, "flights")
    return listing(scene, "summary.cities", names, scope=flights.scope)


def _airports(scene: Scene, flights: Flights) -> Answer:
    names = [saying.name(airport.name) for airport in flights.summary.airports]
    return listing(scene, "summary.airports", names, scope=flights.scope)


def _count(scene: Scene, flights: Flights, counted: str | None) -> Answer:
    lists = {"airlines": _airlines, "cities": _cities, "airports": _airports}
    if counted in lists:
        return lists[counted](scene, flights)
    if counted == "fares":
        trips = scene.flights.search(flights.query, limit=1000)
        fares = sorted({trip.fare for trip in trips if trip.fare is not None})
        if not fares:
            return Answer(scene.say("unknown.airfare"))
        if flights.query.origins and flights.query.destinations:
            low = scene.money(fares[0])
            return Answer(
                scene.say("summary.fares", count=len(fares), scope=flights.scope, low=low)
            )
    if not flights.summary.nonstop:
        return Answer(
            scene.say("summary.connections", count=flights.summary.count, scope=flights.scope)
        )
    scope = wording.scope(scene, flights.form, flights.query, "stops")
    return Answer(scene.say("summary.nonstops", count=flights.summary.count, scope=scope))


SUMMARIES: dict[str, Callable[[Scene, Flights], Answer]] = {
    "airline": _airlines,
    "aircraft": _aircraft,
    "capacity": _capacities,
    "meal": _meals,
    "city": _cities,
    "airport": _airports,
}
