"""From a form to flights on offer."""

from dataclasses import replace
from zoneinfo import ZoneInfo

from atisline.dialog import keypad, saying
from atisline.dialog.agent import Question
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import nearest, places, questions, wishes, wording
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import BACK, OUT, PAGE, Goal, Reply, Task, Way
from atisline.lines.atis.bookings.model import MAX_PASSENGERS
from atisline.lines.atis.flights.model import Cabin, Meal, Query, Sort, Trip


def gather(scene: Scene, task: Task) -> Reply | None:
    """The next question, while the form has a gap or a value that cannot be."""
    for role in (*places.ENDS, "via"):
        if reply := places.settle(scene, task, role):
            return reply
    if reply := _part_the_ends(scene, task):
        return reply
    if fault := _fault(scene, task):
        slot, prompt = fault
        form = task.form.without(*places.slots_of(slot))
        words = scene.say(prompt, count=MAX_PASSENGERS)
        return Reply(task.with_form(form), questions.for_slot(slot), words)
    missing = task.form.first_missing((*places.ENDS, *map(wishes.day_slot, task.sides)))
    return Reply(task, questions.for_slot(missing)) if missing else None


def _part_the_ends(scene: Scene, task: Task) -> Reply | None:
    """Of two ends at one place the newer is asked for again, or the older if the caller insists."""
    form = task.form
    origin, destination = (places.find(scene, form, role) for role in places.ENDS)
    if not (origin and destination and origin.codes == destination.codes):
        return None
    *_, end = ("destination", *(slot for slot in form.values if slot in places.ENDS))
    if task.doubled_end == end:
        [end] = set(places.ENDS) - {end}
    task = replace(task.with_form(form.without(*places.slots_of(end))), doubled_end=end)
    return Reply(task, questions.for_slot(end), scene.say("fault_in.same_place"))


def _fault(scene: Scene, task: Task) -> tuple[str, str] | None:
    form, origin = task.form, places.find(scene, task.form, "origin")
    if form.number("passengers") not in (None, *range(1, MAX_PASSENGERS + 1)):
        return "passengers", "fault_in.passengers"
    zone = ZoneInfo(origin.airports[0].time_zone) if origin else scene.now.tzinfo
    today = min(scene.today, scene.now.astimezone(zone).date())
    for slot in ("depart_date", "return_date"):
        day = form.day(slot)
        # The outward flight of a booking that is being changed may have been flown.
        if day and day < today and form.text(slot) != task.planned.get(slot):
            return slot, "fault_in.past"
    leaves, returns = form.day("depart_date"), form.day("return_date")
    return ("return_date", "fault_in.return") if leaves and returns and returns < leaves else None


def replan(scene: Scene, task: Task) -> tuple[Task, Words]:
    """Forget the flights that no longer fit the form, and say what became of those in hand."""
    values, before = task.form.values, task.planned
    changed = {slot for slot in wishes.TRIP if values.get(slot) != before.get(slot)}
    stale = {
        OUT: changed & {*wishes.ROUTE, *wishes.OUTWARD},
        BACK: changed & {*wishes.ROUTE, *wishes.RETURN},
    }
    if task.side not in task.sides or stale[OUT]:
        task = replace(task, side=OUT)
    elif stale[BACK] and BACK in task.sides and (task.ways[OUT].query or task.ways[OUT].chosen):
        out = task.ways[OUT]
        if len(out.shown) == 1 and not out.chosen:  # "and coming back Sunday" accepts it
            task = task.with_way(replace(out, chosen=out.shown[0]), OUT)
        task = replace(task, side=BACK)
    lost: Words = ()
    for side in (OUT, BACK):
        way = task.ways[side]
        is_narrowed = changed & {*wishes.EITHER_WAY} and (side == task.side or not way.chosen)
        if stale[side] or is_narrowed:
            task = task.with_way(Way(), side)
        elif changed & {*wishes.SEATS} == {"passengers"} and (kept := _with_room(task, way)):
            task, lost = task.with_way(kept, side), scene.say("search.room", count=task.passengers)
        elif changed & {*wishes.SEATS}:
            cabin = task.form.text("cabin") if "cabin" in changed else None
            trip = way.chosen or (way.shown[0] if len(way.shown) == 1 else None)
            fresh = trip
            if trip and (cabin or not task.holds(trip)):
                fresh = requoted(scene, task, trip, Cabin(cabin) if cabin else None)
            task = task.with_way(Way(chosen=fresh), side)
            lost = scene.say("search.no_room") if trip and not fresh else lost
    return task.in_step_with(task.form), lost


def _with_room(task: Task, way: Way) -> Way | None:
    """A list need not be read again if all its flights can take the larger party."""
    if way.chosen or way.query is None or way.query.passengers > task.passengers:
        return None
    trips = tuple(trip for trip in way.trips if _has_room(task, trip))
    kept = replace(way, query=replace(way.query, passengers=task.passengers), trips=trips)
    return kept if len(way.shown) > 1 and kept.shown == way.shown else None


def _has_room(task: Task, trip: Trip) -> bool:
    return trip.seats_left is None or trip.seats_left >= task.passengers


def requoted(scene: Scene, task: Task, trip: Trip, cabin: Cabin | None = None) -> Trip | None:
    """The same flights at today's fare, if they can still take the whole party."""
    fresh = scene.flights.refresh(trip, cabin, holder=task.holder)
    return fresh if fresh and fresh.departs > scene.now and _has_room(task, fresh) else None


def offer(scene: Scene, task: Task) -> Reply | None:
    """Flights to choose from, until each way has its own."""
    out, back = (way.chosen for way in task.ways)
    if out and back and BACK in task.sides and back.departs <= out.arrives:
        reply = _look(scene, replace(task, side=BACK))
        return reply.after(scene.say("search.return_too_early"))
    pending = [side for side in task.sides if task.ways[side].chosen is None]
    if not pending:
        return None
    if task.side not in pending:
        return _look(scene, replace(task, side=pending[0]))
    return Reply(task, question_for(task)) if task.way.query else _look(scene, task)


def _look(scene: Scene, task: Task) -> Reply:
    form = wishes.form_for(task, task.side)
    query = wishes.side_query(scene, task, task.side)
    wants_one = query.sort is not None
    if task.topic == "airfare" and not wants_one:
        query = replace(query, sort=Sort.CHEAPEST)
    trips = tuple(scene.flights.search(query, holder=task.holder))
    lead = scene.say("search.return" if task.side else "search.outward") if task.sides[1:] else ()
    if not trips:
        found = nearest.alternative(scene, form, query, task.holder)
        task = task.with_way(Way(found.query, found.trips))
        if not found.trips:
            return Reply(task, questions.WHAT_ELSE_TO_TRY, found.reason)
        return read_out(scene, task).after(found.reason)
    if form.text("meal_type") == "any":
        fed = tuple(t for t in trips if any(leg.meal not in (None, Meal.NONE) for leg in t.legs))
        lead += scene.say("search.with_meal" if fed else "search.without_meal")
        trips = fed or trips
    if query.sort in (Sort.CHEAPEST, Sort.DEAREST) and trips[0].fare is None:
        lead += scene.say("search.no_fares")
        query, wants_one = replace(query, sort=None), False
    task = task.with_way(Way(query, trips, size=1 if wants_one else PAGE))
    if wants_one:
        words = scene.say(
            "search.best",
            best=scene.say(f"best.{query.sort}"),
            scope=wording.scope(scene, form, query),
            flight=wording.offer(scene, trips[0], query, task.topic),
        )
        words += _round_trip_fare(scene, task)
        return Reply(task, question_for(task), lead + words)
    summary = _summary(scene, form, query, trips) + _round_trip_fare(scene, task)
    return read_out(scene, task).after(lead + summary)


def _summary(scene: Scene, form: Form, query: Query, trips: tuple[Trip, ...]) -> Words:
    nonstops = sum(trip.via is None for trip in trips)
    if query.sort is Sort.CHEAPEST and len(trips) > 1:
        return scene.say("search.lowest_fares", scope=wording.scope(scene, form, query))
    if query.sort is None and nonstops >= min(PAGE, len(trips)):
        scope = wording.scope(scene, form, query, "stops", "number")
        return scene.say("search.found_nonstop", count=nonstops, scope=scope)
    scope = wording.scope(scene, form, query)
    if len(trips) <= PAGE or query.via or query.stops:
        return scene.say("search.found", count=len(trips), scope=scope)
    # Only the best connections are found, so their number would mislead.
    prompt = "search.found_mixed" if nonstops else "search.found_connections"
    return scene.say(prompt, count=nonstops, scope=scope)


def _round_trip_fare(scene: Scene, task: Task) -> Words:
    """The fares that are read out are one way, so a question about a round trip's needs more."""
    query, limit = task.way.query, task.form.number("max_fare")
    asks = query and (query.sort is Sort.CHEAPEST or limit is not None)
    if not (query and asks and task.side == OUT and BACK in task.sides):
        return ()
    home = replace(wishes.side_query(scene, task, BACK), max_fare=None, sort=Sort.CHEAPEST)
    fares = [trip.fare for trip in task.way.trips if trip.fare is not None]
    back = scene.flights.search(home, limit=1, holder=task.holder)
    if not (fares and back and back[0].fare is not None):
        return ()
    return scene.say("search.round_trip_fare", fare=scene.money(min(fares) + back[0].fare))


def read_out(scene: Scene, task: Task) -> Reply:
    way = task.way
    assert way.query is not None
    words = wording.options(scene, way.shown, way.query, task.topic)
    return Reply(task, question_for(task), words)


def question_for(task: Task) -> Question:
    count = len(task.way.shown)
    if count == 0:
        return questions.WHAT_ELSE_TO_TRY
    if count == 1:
        is_whole_trip = task.goal is Goal.SEARCH and task.sides == (OUT,)
        return questions.BOOK_IT if is_whole_trip else questions.TAKE_IT
    menu = {**keypad.choices(count), "9": ("more", {})}
    ordinals = saying.listed([saying.ordinal(n + 1) for n in range(count)], "or")
    return Question("choice", "choice", {"ordinals": ordinals}, menu)
