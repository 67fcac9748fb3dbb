"""A turn that shapes the trip: new wishes, a correction, or the choice of a flight."""

import re
from dataclasses import replace
from datetime import timedelta

from atisline.dialog.agent import INFORM, SELECT, Request
from atisline.dialog.form import Form
from atisline.lines.atis.agent import choosing, flight_facts, flow, questions, roles, search, wishes
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import BACK, OUT, Goal, Reply, Task, Way
from atisline.lines.atis.flights.model import Trip

ASKED_AGAIN = ("origin", "destination", "depart_date", "return_date", "passengers", "cabin", "time")
SAYS_SWAP = re.compile(r"\bway a?round\b", re.IGNORECASE)


def plan(scene: Scene, task: Task, request: Request) -> Reply | None:
    values = request.values
    if trip := _picked(task, request):
        others = {s: slot for s, slot in request.slots.items() if s not in choosing.POINTERS}
        task = roles.absorb(scene, choosing.choose(task, trip), replace(request, slots=others))
        reply = flow.advance(scene, task)
        if reply.question == questions.BOOK_IT and not reply.says:
            return reply.after(flow.chosen(scene, reply.task))
        is_told = len(task.way.shown) == 1 or (reply.question and reply.question.read_back)
        is_kept = trip in reply.task.chosen
        return reply.after(flow.picked(scene, trip)) if is_kept and not is_told else reply
    if len(several := _narrowed(task, request)) > 1:
        return search.read_out(scene, task.with_way(Way(task.way.query, several)))
    if values.keys() == {"choice"} and request.question.name not in ("region", "city_in_region"):
        is_list_gone = task.way.chosen and not task.way.shown
        return _ask_for(scene, task, "flight") if is_list_gone else None
    if values.get("shift") == "reverse":
        is_swap = SAYS_SWAP.search(request.text)
        task = task.with_form(wishes.swapped(task.form)) if is_swap else _turned_round(task)
    if request.act == SELECT and not values and len(task.way.shown) > 1 and not task.way.chosen:
        return None
    before, task = task, roles.absorb(scene, task, request)
    if task.form.values == before.form.values:
        if "field" in values and "shift" not in values:
            return _ask_for(scene, task, str(values["field"]))
        asks_again = request.act in ("flight", "airfare") or ("sort" in values and task.way.start)
        if asks_again and "shift" not in values and not task.is_ordering:
            task = task.with_way(Way())
    in_hand = task.way.shown or task.way.chosen
    if values.get("shift") in choosing.SHIFTS:
        if in_hand and task.planned == task.form.values:
            return choosing.shift(scene, task, str(values["shift"]))
        task = task.with_form(task.form.filled({"sort": choosing.SHIFTS[str(values["shift"])]}))
    return flow.advance(scene, task)


def _picked(task: Task, request: Request) -> Trip | None:
    """The flight on offer that the turn chooses, if it does."""
    news = task.form.changes(request.values) - {*wishes.SEATS, *wishes.DETAILS, "wish", "field"}
    news -= {roles.JOINING}
    news -= {*wishes.RETURN} if task.side == OUT else set()
    takes = request.act in (SELECT, "book")
    names_one = news & {"choice", "airline", "flight_number"} or (
        request.question.asked == "choice" and news == {*wishes.DEPARTURE}
    )
    if news - {*choosing.POINTERS} or not (takes or names_one):
        return None
    if not news and not request.pointed and task.way.chosen:
        return None
    if request.act not in (SELECT, INFORM, "book") and "choice" not in news:
        return None
    if not takes and request.question.asked != "choice" and not news & {"choice", "flight_number"}:
        return None
    if not takes and news == {*wishes.DEPARTURE} and not choosing.names_a_time(request):
        return None
    if "shift" in news and len(task.way.shown) < 2:
        return None
    fitting = choosing.pointed_at(task.way.shown, request)
    if len(fitting) != 1:
        return None
    rank = choosing.RANKS.get(str(request.values.get("sort")))
    is_beaten = rank and news <= {"sort"} and rank(min(task.way.trips, key=rank)) < rank(fitting[0])
    return None if is_beaten else fitting[0]


def _narrowed(task: Task, request: Request) -> tuple[Trip, ...]:
    """Which flights "the Delta one" may mean. It is no wish for Delta on the way back too."""
    if request.act != SELECT or request.slots.keys() != {"airline"}:
        return ()
    return choosing.pointed_at(task.way.shown, request)


def _turned_round(task: Task) -> Task:
    """Flights back: the return of a trip that is being planned, or else a new trip."""
    if task.form.day("depart_date") and (task.way.query or task.chosen):
        return task.with_form(task.form.filled({"round_trip": True}))
    return task.with_form(wishes.reversed_trip(task.form))


def _ask_for(scene: Scene, task: Task, field: str) -> Reply | None:
    """The caller has said what is wrong, but not yet what is right."""
    if field in ASKED_AGAIN:
        return Reply(task, questions.for_slot(field))
    if field in ("surname", "phone"):
        form = (
            task.form.refusing(field, task.form.values[field]) if field in task.form else task.form
        )
        task = replace(task, form=form, surname_unheard=task.surname_unheard and field == "phone")
        return Reply(task, questions.for_slot(field))
    if field == "fare" and (task.way.shown or task.way.chosen):
        return choosing.shift(scene, task, "cheaper")
    if field == "booking_code":
        return None
    form = task.form.without("sort", "flight_number", *wishes.OF_FIELD.get(field, ()))
    return flow.advance(scene, task.with_way(Way()).with_form(form))


def quote(scene: Scene, task: Task, request: Request, trip: Trip) -> Reply:
    """A fare, after which "book it" means that flight in that cabin."""
    seats = Form(request.values).only(*wishes.SEATS).values
    words = flight_facts.tell(scene, "airfare", (trip,), task.form.only("passengers").filled(seats))
    wished = choosing.choose(task, trip)
    wished, lost = search.replan(scene, wished.with_form(wished.form.filled(seats)))
    is_whole = len(wished.chosen) == len(task.sides)
    return flow.advance(scene, wished if is_whole and not lost else task, words)


def more(scene: Scene, task: Task, request: Request) -> Reply | None:
    if task.form.changes(request.values):
        return plan(scene, flow.planning(task, Goal.SEARCH), replace(request, act=INFORM))
    if not task.way.trips:
        return _ask_for(scene, task, "flight") if task.way.chosen else None
    return choosing.turn_page(scene, flow.planning(task, Goal.SEARCH), forwards=True)


def go_back(scene: Scene, task: Task, _request: Request) -> Reply | None:
    if task.side == BACK and task.way.start == 0 and not task.way.chosen:
        task = replace(task, side=OUT)
    if not task.way.trips:
        return Reply(task, questions.WHAT_TO_CHANGE) if task.goal and task.form.values else None
    return choosing.turn_page(scene, flow.planning(task, Goal.SEARCH), forwards=False)


def no_preference(scene: Scene, task: Task, request: Request) -> Reply | None:
    """Drop a wish, or take the obvious answer to the question."""
    if task.goal not in (Goal.SEARCH, Goal.BOOK, Goal.CHANGE):
        return None
    task = roles.absorb(scene, task, request)
    field, asked = request.values.get("field"), request.question.name
    if asked in ("depart_date", "return_date") and asked not in task.form:
        if field not in (None, asked):
            return flow.advance(scene, task)
        leaves = task.form.day("depart_date") if asked == "return_date" else None
        day = max((leaves or scene.today) + timedelta(1), scene.catalog.first_day)
        return flow.advance(scene, task.with_form(task.form.filled({asked: day.isoformat()})))
    if asked == "choice" and field is None and request.act == "no_preference":
        return plan(scene, task, replace(request, act=SELECT, slots={}, pointed=1))
    if field is None and not request.slots and asked not in ("time", "cabin", "other_wish"):
        return None
    dropped = wishes.OF_FIELD.get(str(field or asked), () if request.slots else wishes.NARROWING)
    form = task.form.without(*dropped)
    return flow.advance(scene, (task.with_way(Way()) if asked == "time" else task).with_form(form))
