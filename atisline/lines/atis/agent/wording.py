"""Flights and wishes in words."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from atisline.dialog import saying
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import places
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.flights.model import Airline, Cabin, Leg, Query, Sort, Trip

# The hours that a window may start and end at to be called by a name.
PERIODS = {"morning": (0, 6, 11, 11), "afternoon": (12, 12, 16, 17), "evening": (17, 18, 21, 23)}
AROUND = timedelta(hours=2)


def flight(scene: Scene, leg: Leg) -> Words:
    return scene.say("flight.name", airline=carrier(leg.airline), number=saying.numeral(leg.number))


def carrier(airline: Airline) -> Words:
    """Before a flight's number, people say "United", not "United Airlines"."""
    (name,) = saying.name(airline.name)
    return (replace(name, spoken=name.spoken.removesuffix(" Airlines")),)


def cabin(scene: Scene, value: Cabin | str) -> Words:
    return scene.say(f"cabin.{value}")


def airline(scene: Scene, code: str) -> Words:
    known = scene.catalog.airlines.get(code)
    meanings = (one.meaning for one in scene.flights.explain(code) if one.kind == "airline")
    name = known.name if known else next(meanings, None)
    return saying.name(name) if name else saying.code(code)


def departure(trip: Trip) -> Words:
    return saying.clock_time(trip.departs.time())


def arrival(scene: Scene, trip: Trip) -> Words:
    clock = saying.clock_time(trip.arrives.time())
    days = (trip.arrives.date() - trip.departs.date()).days
    if days == 0:
        return clock
    day = scene.say("flight.next_day") if days == 1 else scene.on_day(trip.arrives.date())
    return clock + day


def offer(scene: Scene, trip: Trip, query: Query, topic: str) -> Words:
    """A flight as it is read out, with the details that tell it from others or were asked for."""
    number = scene.say("flight.number", number=saying.numeral(trip.legs[0].number))
    parts = [number if query.airline else flight(scene, trip.legs[0])]
    parts.append(scene.say("flight.at", time=departure(trip)))
    ends = ((trip.origin, query.origins), (trip.destination, query.destinations))
    for role, (airport, meant) in zip(places.ENDS, ends, strict=True):
        # A city's main airport goes without saying if it is named after the city.
        if len(meant) != 1 and (airport.city not in airport.name or meant[:1] != (airport.code,)):
            parts.append(scene.say(f"route.{role}", place=airport.name))
    if trip.via and not query.via:
        parts.append(scene.say("flight.via", place=trip.via.city))
    if topic == "flight_time" or query.arrive_after or query.arrive_before or query.arrive_day:
        parts.append(scene.say("flight.arriving", time=arrival(scene, trip)))
    if query.sort is Sort.SHORTEST:
        parts.append(scene.say("flight.taking", duration=saying.duration(trip.minutes)))
    if trip.cabin is not (query.cabin or Cabin.ECONOMY):
        parts.append(scene.say("wish.cabin", cabin=cabin(scene, trip.cabin)))
    if trip.fare is not None:
        parts.append(scene.say("flight.fare", count=query.passengers, fare=scene.money(trip.fare)))
    return saying.with_commas(parts)


def options(scene: Scene, trips: tuple[Trip, ...], query: Query, topic: str) -> Words:
    """Each phrase knows its option, so that "that one" can mean the flight being read."""
    if len(trips) == 1:
        return scene.say("search.only_option", flight=offer(scene, trips[0], query, topic))
    return tuple(
        replace(phrase, option=option)
        for option, trip in enumerate(trips, 1)
        for phrase in scene.say(
            "search.option", ordinal=saying.ordinal(option), flight=offer(scene, trip, query, topic)
        )
    )


def itinerary(scene: Scene, trip: Trip) -> Words:
    """All that a caller agrees to, or needs in order to fly."""
    words = scene.say(
        "flight.itinerary",
        flight=flight(scene, trip.legs[0]),
        origin=places.airport_words(scene, trip.origin),
        destination=places.airport_words(scene, trip.destination),
        day=saying.calendar_day(trip.departs.date(), scene.today),
        time=departure(trip),
    )
    if trip.via is None:
        return words
    onward = flight(scene, trip.legs[1])
    return scene.say("flight.connecting", first=words, place=trip.via.city, flight=onward)


def route(scene: Scene, form: Form) -> Words:
    found = ((role, places.find(scene, form, role)) for role in ("place", *places.ENDS))
    return saying.joined(scene.say(f"route.{role}", place=at.words) for role, at in found if at)


def wishes(scene: Scene, query: Query) -> dict[str, Words]:
    """Each wish that narrows the query, as it follows "a flight"."""
    said = {
        "time": window(scene, "depart", query.depart_after, query.depart_before),
        "arrival": window(scene, "arrive", query.arrive_after, query.arrive_before),
    }
    if query.arrive_day and query.arrive_day != query.day:
        said["arrival"] += scene.say("wish.arrive_day", day=scene.on_day(query.arrive_day))
    if query.number is not None:
        said["number"] = scene.say("wish.number", number=saying.numeral(query.number))
    if query.airline:
        said["airline"] = scene.say("wish.airline", airline=airline(scene, query.airline))
    if avoided := saying.listed([airline(scene, code) for code in query.avoid_airlines], "or"):
        said["avoid_airline"] = scene.say("wish.avoid_airline", airline=avoided)
    if query.stops is not None and not (query.via and query.stops == 1):
        said["stops"] = scene.say(
            "wish.stops" if query.stops else "wish.nonstop", count=query.stops
        )
    if query.via:
        said["via"] = scene.say("wish.via", place=scene.catalog.airports[query.via[0]].city)
    if query.cabin:
        said["cabin"] = scene.say("wish.cabin", cabin=cabin(scene, query.cabin))
    if query.aircraft:
        said["aircraft"] = scene.say("wish.aircraft", aircraft=aircraft(scene, query.aircraft))
    if query.meal:
        said["meal"] = scene.say("wish.meal", meal=scene.say(f"meal.{query.meal}"))
    if query.max_fare is not None:
        said["fare"] = scene.say("wish.fare", fare=scene.money(query.max_fare))
    return {name: words for name, words in said.items() if words}


def aircraft(scene: Scene, code: str) -> Words:
    known = scene.catalog.aircraft.get(code)
    return saying.name(known.name) if known else saying.code(code)


def scope(scene: Scene, form: Form, query: Query, *left_out: str) -> Words:
    """Which flights are meant: "from Boston to Denver tomorrow, in the morning, on Delta"."""
    narrowing = [words for name, words in wishes(scene, query).items() if name not in left_out]
    return saying.with_commas([route(scene, form) + scene.on_day(query.day), *narrowing])


def window(scene: Scene, kind: str, after: time | None, before: time | None) -> Words:
    if after is None or before is None:
        edge, moment = ("after", after) if after else ("before", before)
        if moment is None:
            return ()
        span = scene.say(f"window.{edge}", time=_round_time(moment))
    else:
        span = _span(scene, after, before)
    return scene.say(f"wish.{kind}", window=span)


def _span(scene: Scene, after: time, before: time) -> Words:
    for name, (first, last, first_end, last_end) in PERIODS.items():
        is_whole = first <= after.hour <= last and first_end <= before.hour <= last_end
        if is_whole and before.minute == 59:
            return scene.say(f"window.{name}")
    if length(after, before) in (AROUND, timedelta()):
        return scene.say("window.around", time=saying.clock_time(middle(after, before)))
    return scene.say("window.between", start=saying.clock_time(after), end=_round_time(before))


def _round_time(moment: time) -> Words:
    """A window that is written to end at 11:59 is said to end at noon."""
    return saying.clock_time(moved(moment, timedelta(minutes=moment.minute == 59)))


def moved(moment: time, by: timedelta) -> time:
    return (datetime.combine(datetime(2000, 1, 2), moment) + by).time()


def length(start: time, end: time) -> timedelta:
    """Forwards from `start`, over midnight if need be."""
    return timedelta(hours=end.hour - start.hour, minutes=end.minute - start.minute) % timedelta(1)


def middle(start: time, end: time) -> time:
    return moved(start, length(start, end) / 2)
