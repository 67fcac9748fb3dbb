"""When nothing matches: which wish failed, and the nearest thing that there is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import time, timedelta
from typing import Any

from atisline.dialog import saying
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import places, wording
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.flights.model import Query, Sort, Trip

# How each wish is dropped. Those that are missed least come first.
DROPPED: dict[str, dict[str, Any]] = {
    "meal": {"meal": None},
    "aircraft": {"aircraft": None},
    "number": {"number": None},
    "fare": {"max_fare": None, "sort": Sort.CHEAPEST},
    "via": {"via": (), "stops": None},
    "stops": {"stops": None},
    "airline": {"airline": None},
    "time": {"depart_after": None, "depart_before": None},
    "arrival": {"arrive_after": None, "arrive_before": None, "arrive_day": None},
    "avoid_airline": {"avoid_airlines": ()},
    "cabin": {"cabin": None},
}


@dataclass(frozen=True)
class Alternative:
    reason: Words
    query: Query
    trips: tuple[Trip, ...] = ()


def alternative(scene: Scene, form: Form, query: Query, holder: str | None) -> Alternative:
    for reason, relaxed in _relaxations(scene, form, query):
        if trips := scene.flights.search(relaxed, holder=holder):
            return Alternative(reason, relaxed, _by_nearness(trips, query, relaxed))
    route, catalog = wording.route(scene, form), scene.catalog
    if not catalog.first_day <= query.day <= catalog.last_day:
        edge = "starts" if query.day < catalog.first_day else "ends"
        day = scene.on_day(catalog.first_day if edge == "starts" else catalog.last_day)
        reason = scene.say("none.day", scope=scene.on_day(query.day))
        return Alternative(reason + scene.say(f"none.timetable_{edge}", day=day), query)
    if query.passengers and scene.flights.summary(replace(_bare(query), passengers=0)).count:
        return Alternative(_why_not_that_day(scene, form, _bare(query)), query)
    return Alternative(scene.say("none.route", route=route, day=scene.on_day(query.day)), query)


def _relaxations(scene: Scene, form: Form, query: Query) -> Iterator[tuple[Words, Query]]:
    if query.arrive_day == query.day:
        day_before = replace(query, day=query.day - timedelta(1))
        yield (
            scene.say(
                "none.overnight",
                scope=wording.scope(scene, form, query),
                day=scene.on_day(day_before.day),
            ),
            day_before,
        )
    wishes = wording.wishes(scene, query)
    failed = [[name] for name in DROPPED if name in wishes]
    # If no one wish is to blame, drop more and more of them.
    failed += [[name for (name,) in failed[:count]] for count in range(2, len(failed) + 1)]
    for names in failed:
        said = saying.with_commas([wishes[name] for name in names])
        where = wording.scope(scene, form, query, *names)  # the wishes that are kept matter too
        yield scene.say("none.wish", scope=where, wish=said), _without(query, names)
    whole_cities = _whole_cities(scene, form, query)
    if whole_cities != query:
        yield scene.say("none.airport", scope=wording.scope(scene, form, query)), whole_cities
    for wider in dict.fromkeys((query, _bare(whole_cities))):
        if day := scene.flights.nearest_day(wider):
            reason = _why_not_that_day(scene, form, _bare(query))
            if wider != query and wishes:
                reason += scene.say(
                    "none.wishes_dropped", wish=saying.with_commas([*wishes.values()])
                )
            yield (
                reason + scene.say("none.other_day", day=scene.on_day(day)),
                replace(wider, day=day),
            )


def _why_not_that_day(scene: Scene, form: Form, query: Query) -> Words:
    scope = wording.scope(scene, form, query)
    if scene.flights.summary(replace(query, passengers=0)).count:
        return scene.say("none.seats", scope=scope, count=query.passengers)
    has_left = scene.flights.summary(replace(query, passengers=0, not_before=None)).count
    return scene.say("none.left" if has_left else "none.day", scope=scope)


def _without(query: Query, names: list[str]) -> Query:
    return replace(query, **{key: value for name in names for key, value in DROPPED[name].items()})


def _bare(query: Query) -> Query:
    return replace(_without(query, list(DROPPED)), sort=query.sort)


def _whole_cities(scene: Scene, form: Form, query: Query) -> Query:
    origin, destination = (places.find(scene, form, role) for role in places.ENDS)
    if origin is None or destination is None:
        return query
    return replace(query, origins=origin.city.codes, destinations=destination.city.codes)


def _by_nearness(trips: list[Trip], wished: Query, relaxed: Query) -> tuple[Trip, ...]:
    def off(moment: time, *edges: time | None) -> timedelta:
        gaps = (wording.length(*pair) for e in edges if e for pair in ((e, moment), (moment, e)))
        return min(gaps, default=timedelta())

    if (wished.depart_after, wished.depart_before) != (relaxed.depart_after, relaxed.depart_before):
        trips.sort(key=lambda t: off(t.departs.time(), wished.depart_after, wished.depart_before))
    if (wished.arrive_after, wished.arrive_before) != (relaxed.arrive_after, relaxed.arrive_before):
        trips.sort(key=lambda t: off(t.arrives.time(), wished.arrive_after, wished.arrive_before))
    return tuple(trips)
