"""What each of the caller's acts does to the task."""

import re
from collections.abc import Callable
from dataclasses import replace

from atisline.dialog import saying
from atisline.dialog.agent import AFFIRM, ANYTHING_ELSE, DENY, INFORM, REPEAT, SELECT, SKIP, Request
from atisline.lines.atis.agent import (
    booking,
    flow,
    inquiries,
    managing,
    places,
    planning,
    questions,
    wishes,
)
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import Goal, Reply, Task
from atisline.models.meaning import Slot

Handler = Callable[[Scene, Task, Request], Reply | None]

SEARCHES = ("flight", "airfare", "flight_time", "flight_no")
SERVICES = ("flight_status", "baggage", "check_in", "seat", "refund", "payment", "special_request")
GOALS = {"find_booking": Goal.FIND, "change_booking": Goal.CHANGE, "cancel_booking": Goal.CANCEL}
SAYS_AVOID = re.compile(r"^(not|no \w+ \w+s$)", re.IGNORECASE)
BINDING = ("book", "change", "cancel")


def _inform(scene: Scene, task: Task, request: Request) -> Reply | None:
    values = request.values
    is_idle = task.goal is None or request.question in (questions.WHICH_CITY, questions.WHICH_CODE)
    if task.inquiry and is_idle and values:
        return inquiries.follow_up(scene, task, task.inquiry, request)
    if task.goal in flow.MANAGING and task.booking is None:
        return _identify(scene, task, request)
    if task.goal is None and "booking_code" in values:
        return _manage(scene, task, replace(request, act="find_booking"))
    is_new_trip = values.keys() & wishes.ROUTE or "place" in values
    if (task.is_spent or task.goal is Goal.CANCEL) and values and not is_new_trip:
        return _manage(scene, task, replace(request, act="change_booking"))
    if values.keys() == {"code"}:
        is_asking = task.goal is None
        return (
            inquiries.ask(scene, task, replace(request, act="abbreviation")) if is_asking else None
        )
    return planning.plan(scene, flow.planning(task, Goal.SEARCH), request)


def _question(scene: Scene, task: Task, request: Request) -> Reply | None:
    """A search, a question about the flights in hand, or one about anything else."""
    trips = () if request.act == "flight" else inquiries.flights_meant(task, request)
    if len(trips) == 1 and request.act == "airfare" and task.goal is Goal.SEARCH:
        # A caller who is still looking and says yes to a price wants the flight at that price.
        return planning.quote(scene, task, request, trips[0])
    if trips:
        return inquiries.tell(scene, task, request, trips)
    has_route = any(slot in task.form or slot in request.slots for slot in wishes.ROUTE)
    is_lookup = request.slots.keys() & {"flight_number", "code"} and not has_route
    is_aside = task.is_ordering and request.act != "flight"
    if request.act not in SEARCHES or is_lookup or is_aside:
        return inquiries.ask(scene, task, request)
    task = replace(flow.planning(task, Goal.SEARCH), topic=request.act)
    return planning.plan(scene, task, request)


def _book(scene: Scene, task: Task, request: Request) -> Reply | None:
    if request.question.name == "book" and not task.form.changes(request.values):
        return Reply(task, request.question, scene.say("order.needs_yes"))
    return planning.plan(scene, flow.planning(task, Goal.BOOK), request)


def _manage(scene: Scene, task: Task, request: Request) -> Reply | None:
    is_cancelling = Goal.CANCEL in (GOALS[request.act], task.goal)
    if is_cancelling and request.values.get("field") == "return_date":
        request = replace(request, act="change_booking", slots={"round_trip": Slot(False)})
    goal, said = GOALS[request.act], request.values
    if goal is Goal.FIND and said.keys() & {*wishes.SEATS, "shift"}:
        goal = Goal.CHANGE
    is_planning = task.goal in (Goal.SEARCH, Goal.BOOK) and "booking_code" not in said
    if is_planning and goal is Goal.CANCEL and task.is_ordering:
        return _never_mind(scene, task, request)
    if is_planning and goal is Goal.CHANGE and (task.chosen or (said and task.form.values)):
        return planning.plan(scene, task, replace(request, act=INFORM))
    if goal is Goal.CANCEL and request.question.name == "cancel" and not said:
        return Reply(task, request.question, scene.say("order.needs_yes"))
    held, undone = task.booking, booking.left_undone(scene, task)
    if held and said.get("booking_code", held.code) == held.code and held.is_open:
        if goal is task.goal is Goal.CHANGE:
            return planning.plan(scene, task, replace(request, act=INFORM))
        if goal is not Goal.FIND or not task.is_reported:
            task = managing.loaded(scene, replace(task, goal=goal, postponed=request), held)
            code = scene.say("manage.code", code=saying.digits(held.code))
            return opened(scene, task).after(code if goal is Goal.FIND else ())
    form = task.form.only("phone", *([] if held else ["booking_code"]))
    reply = _identify(scene, Task(task.caller, form, goal, misses=task.misses), request)
    return reply.after(undone)


def _identify(scene: Scene, task: Task, request: Request) -> Reply:
    details = {slot: value for slot, value in request.values.items() if slot in wishes.DETAILS}
    if request.slots.keys() - details.keys():
        task = replace(task, postponed=request)
    return flow.advance(scene, task.with_form(task.form.filled(details)))


def opened(scene: Scene, task: Task) -> Reply:
    """Go on once the booking is open, with the change that was asked for before."""
    request, held = task.postponed, task.booking
    assert held is not None
    task = replace(task, postponed=None)
    if task.goal is not Goal.CHANGE or not held.is_open:
        return flow.advance(scene, task)
    task = managing.without_dropped(scene, task, held)
    slots = {s: v for s, v in request.slots.items() if s not in wishes.DETAILS} if request else {}
    if request and slots:
        reply = planning.plan(scene, task, replace(request, act=INFORM, slots=slots))
        if reply and reply.question != questions.WHAT_TO_CHANGE:
            return reply
    return flow.advance(scene, task, managing.describe(scene, held))


def _affirm(scene: Scene, task: Task, request: Request) -> Reply | None:
    question = request.question
    if question.name in BINDING:
        return Reply(task, None, needs_commit=True)
    if question.name == "namesake":
        return flow.advance(scene, places.after_namesake(task, question, is_meant=True))
    if question in (questions.BOOK_IT, questions.TAKE_IT) or request.pointed:
        task = replace(task, goal=Goal.BOOK) if question == questions.BOOK_IT else task
        return planning.plan(scene, task, replace(request, act=SELECT))
    if question.name in (ANYTHING_ELSE, questions.OPENING.name):
        return Reply(task, questions.OPENING)
    if question.asked == "phone" and (phone := booking.caller_phone(scene, task)):
        return flow.advance(scene, task.with_form(task.form.filled({"phone": phone})))
    if question.name == "other_wish":
        return Reply(task, questions.WHAT_TO_CHANGE)
    if question == questions.WHAT_TO_CHANGE:  # "it's all right after all"
        return flow.advance(scene, task)
    return None


def _deny(scene: Scene, task: Task, request: Request) -> Reply | None:
    is_plain = scene.prompts.is_made_of(request.text, "polite", "no")
    match request.question.name:
        case questions.ANYTHING_ELSE.name if is_plain:
            return Reply(task, None)
        case questions.ANYTHING_ELSE.name:  # "no, that's the wrong flight"
            is_open = task.booking and task.booking.is_open
            return Reply(task, questions.OPENING, scene.say("manage.options") if is_open else ())
        case "choice" if not is_plain and SAYS_AVOID.search(request.text):
            return flow.advance(scene, task, scene.say("cannot.avoid"))
        case "namesake":
            task = places.after_namesake(task, request.question, is_meant=False)
            return flow.advance(scene, task)
        case "book" | "change":
            return Reply(task, questions.WHAT_TO_CHANGE)
        case "book_it" | "other_wish" | "code" if not task.is_ordering:
            way = replace(task.way, chosen=None) if task.sides == (task.side,) else task.way
            return Reply(replace(task.with_way(way), goal=None), questions.ANYTHING_ELSE)
        case "choice" | "take_it":
            return planning.more(scene, task, request)
        case "field" if not is_plain:  # an objection is no reason to drop the whole order
            return planning.more(scene, task, request) if "flight" in request.text.lower() else None
        case "cancel" | "field" | "other_wish":
            return _never_mind(scene, task, request)
        case "surname":
            return Reply(task, questions.WHAT_TO_CHANGE)
    return None


def _never_mind(scene: Scene, task: Task, request: Request) -> Reply:
    if task.goal is not None and request.question in (questions.WHICH_CITY, questions.WHICH_CODE):
        return flow.advance(scene, task)
    words = booking.left_undone(scene, task) or scene.say("all_right")
    return Reply(task.afresh(None), questions.ANYTHING_ELSE, words)


def _more(scene: Scene, task: Task, request: Request) -> Reply | None:
    return (
        inquiries.go_on_listing(scene, task) if task.unsaid else planning.more(scene, task, request)
    )


def _unsure(scene: Scene, task: Task, request: Request) -> Reply | None:
    match request.question.name:
        case "booking_code" | "booked_phone":
            words = scene.say("manage.needs_both")
            return Reply(task.afresh(None), questions.ANYTHING_ELSE, words, offers_person=True)
        case "depart_date" | "return_date" | "choice" | "cabin" | "time":
            return planning.no_preference(scene, task, request)
    return None


def _skip(scene: Scene, task: Task, _request: Request) -> Reply:
    task = replace(task, form=task.form.without("surname"), surname_unheard=True)
    return flow.advance(scene, task, scene.say("order.surname_skipped"))


def _repeat(scene: Scene, task: Task, request: Request) -> Reply | None:
    field = request.values.get("field")
    if field == "booking_code" and task.booking:
        words = scene.say("done.code", code=saying.digits(task.booking.code))
        return flow.advance(scene, task, words)
    if field == "booking_code" and task.goal is Goal.BOOK:
        return flow.advance(scene, task, scene.say("order.no_code_yet"))
    if field == "booking_code" and task.goal is None:
        words = scene.say("manage.needs_both")
        return Reply(task, questions.ANYTHING_ELSE, words, offers_person=True)
    acts = {"fare": "airfare", "time": "flight_time", "airline": "airline", "flight": "flight_no"}
    about = replace(request, act=acts.get(str(field), "flight_no"))
    is_about_one = "choice" in request.slots or (field in acts and field != "flight")
    trips = inquiries.flights_meant(task, about) if is_about_one else ()
    return inquiries.tell(scene, task, about, trips) if trips else None


def _service(scene: Scene, task: Task, request: Request) -> Reply:
    own = scene.say(f"service.{request.act}")
    reply = flow.advance(scene, task, own or scene.say(f"cannot.{request.act}"))
    return replace(reply, offers_person=not own)


def _who_is_this(scene: Scene, task: Task, _request: Request) -> Reply:
    return flow.advance(scene, task, scene.say("who_is_this"))


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(inquiries.ACTS, _question),
    **dict.fromkeys(SERVICES, _service),
    **dict.fromkeys(GOALS, _manage),
    INFORM: _inform,
    SELECT: _inform,
    AFFIRM: _affirm,
    DENY: _deny,
    SKIP: _skip,
    "book": _book,
    "more": _more,
    "go_back": planning.go_back,
    "no_preference": planning.no_preference,
    "never_mind": _never_mind,
    "unsure": _unsure,
    REPEAT: _repeat,
    "who_is_this": _who_is_this,
}
