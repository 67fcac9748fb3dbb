"""Taking a turn's values into the form, in the roles that the call so far gives them."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import TypeVar

from atisline.dialog.agent import AFFIRM, DENY, INFORM, Request
from atisline.dialog.form import Form
from atisline.lines.atis.agent import places, questions, wishes
from atisline.lines.atis.agent.places import ENDS, slots_of
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import BACK, Task
from atisline.models.meaning import Slot, Value

Held = TypeVar("Held")

DAY_SHIFTS = {"next_day": 1, "previous_day": -1, "next_week": 7, "previous_week": -7}
RECURRING_PART = {"week": "%w", "month": "%d", "year": "%m%d"}
MAX_STAY_DAYS = 366
LIKELY_STAY_DAYS = 180

# Understanding gives a city or a day its likeliest role. These tell whether the caller did.
SAYS_ROLE = re.compile(r"\b(from|to)\b", re.IGNORECASE)
SAYS_LEAVING = re.compile(r"\b(from|out of|origin|(leav|depart|start)\w*)\b", re.IGNORECASE)
SAYS_OUTWARD = re.compile(r"\b(out|outward|outbound|get there|departure|depart)\b", re.IGNORECASE)
SAYS_CORRECTION = re.compile(
    r"\b(no|not|actually|sorry|oops|wait|said|meant?|instead|rather|change|correction|make that)\b",
    re.IGNORECASE,
)
SAYS_MORE = re.compile(
    r"\badd(ing)?\b|\b(more|extra|additional|another) (passenger|person|people|seat|ticket|adult)",
    re.IGNORECASE,
)
SAYS_COMPANY = re.compile(
    r"^\W*((yes|yeah|okay|oh)\W+)*(and|plus|also) (my|our|a)\b|\b(my|our) .*\b(too|as well)\b",
    re.IGNORECASE,
)
SAYS_TOTAL = re.compile(
    r"\b(me|myself|and i|us|people|adults?|passengers|party|group|seats|tickets)\b", re.IGNORECASE
)
JOINING = "joining"
"""The slot for those who are added to the party, whose size only the form knows."""


def in_context(scene: Scene, task: Task, request: Request) -> Mapping[str, Slot]:
    """What must be put right before the caller can be asked whether a value was heard well."""
    request = _with_joining(request)
    said = Form(request.values)
    named = [role for role in (*ENDS, "place") if places.is_named(said, role)]
    echoed = [role for role in ENDS if role in request.echoed]
    if (
        request.act == DENY
        and len(named) == len(echoed) == 1
        and not SAYS_ROLE.search(request.text)
    ):
        return _recast(request.slots, named[0], echoed[0])
    if len(named) == 1 and f"{named[0]}_region" in said and not SAYS_ROLE.search(request.text):
        for role in ENDS:  # "Portland, Oregon" puts right the end that is a Portland
            if named[0] in said and task.form.text(role) == said.text(named[0]):
                return _recast(request.slots, named[0], role)
    if named == ["destination"] and _is_misheard_origin(task, request):
        return _recast(request.slots, "destination", "origin")
    if named == ["place"] and _replaces_an_end(task, request):
        role = places.role_for(scene, task.form, said)
        request = replace(request, slots=_recast(request.slots, "place", role))
    is_bare = request.act in (INFORM, AFFIRM, DENY)
    return _for_return(task, request) if is_bare and "choice" not in said else request.slots


def absorb(scene: Scene, task: Task, request: Request) -> Task:
    request = replace(request, slots=_for_return(task, request))
    values = _with_places(scene, task, request)
    if JOINING in values:
        values["passengers"] = task.passengers + int(values[JOINING])
    if not SAYS_CORRECTION.search(request.text):
        values = _second_day(task, request, values) | _second_city(task, values)
    elif values.get("round_trip") and not task.form.values.get("round_trip"):
        values = _second_day(task, request, values)
    if "origin" in values:
        is_guess = bool(request.text) and not SAYS_LEAVING.search(request.text)
        task = replace(task, origin_is_guess=is_guess and "destination" not in values)
    form = wishes.merged(task.form, values)
    if days := DAY_SHIFTS.get(str(values.get("shift"))):
        is_return = request.question.asked == "return_date" or task.side == BACK
        slot = "return_date" if is_return else "depart_date"
        day = (form.day(slot) or form.day("depart_date") or scene.today) + timedelta(days)
        form = wishes.merged(form, {slot: day.isoformat()})
    return task.with_form(_completed(scene, form))


def _is_misheard_origin(task: Task, request: Request) -> bool:
    """By phone, "leaving from" is close to "leaving for"."""
    is_news = task.form.text("destination") not in (None, request.values.get("destination"))
    may_be_from = "from" not in request.text.split() and any(
        "from" in text.split() for text in request.close_texts
    )
    is_answer = request.question.asked == "origin" and not SAYS_CORRECTION.search(request.text)
    return is_answer and is_news and may_be_from


def _replaces_an_end(task: Task, request: Request) -> bool:
    """Then a bare city needs its role at once, so that a doubtful one is asked about."""
    is_for_trip = task.goal is not None and request.question != questions.WHICH_CITY
    return is_for_trip and request.act == INFORM and all(role in task.form for role in ENDS)


def _with_joining(request: Request) -> Request:
    text = request.text
    if not (SAYS_MORE.search(text) or (SAYS_COMPANY.search(text) and not SAYS_TOTAL.search(text))):
        return request
    slots = {JOINING if name == "passengers" else name: s for name, s in request.slots.items()}
    return replace(request, slots=slots)


def _for_return(task: Task, request: Request) -> Mapping[str, Slot]:
    """While the return is being chosen, "Monday" and "from Denver" are said of the return."""
    slots, form = dict(request.slots), task.form
    if task.side == BACK and task.way.query and not _is_about_outward(task, request):
        for role, other in zip(ENDS, reversed(ENDS), strict=True):
            if role in slots and slots[role].value == form.values.get(other):
                slots = {name: slot for name, slot in slots.items() if name not in slots_of(role)}
        slots = {wishes.FOR_RETURN.get(name, name): slot for name, slot in slots.items()}
    if "return_date" not in slots:
        return slots
    if request.values.get("round_trip") is False:  # a one-way trip's only day is its departure
        day = slots.pop("return_date")
        return slots if "depart_date" in form else {"depart_date": day} | slots
    leaving = {name: slot.value for name, slot in slots.items() if name == "depart_date"}
    slots["return_date"] = _after_leaving(form.filled(leaving), slots["return_date"])
    return slots


def _is_about_outward(task: Task, request: Request) -> bool:
    day, leaves = request.slots.get("depart_date"), task.form.text("depart_date")
    is_too_early = day and str(day.value) < str(leaves) and not day.recurs
    is_asked = request.question.asked == "depart_date"
    names_both = "return_date" in request.slots
    return bool(is_too_early or is_asked or names_both or SAYS_OUTWARD.search(request.text))


def _after_leaving(form: Form, returns: Slot) -> Slot:
    """A return "on Sunday" is the first Sunday after leaving, not the first from today."""
    leaves, said = form.day("depart_date"), date.fromisoformat(str(returns.value))
    if not (leaves and returns.recurs and said < leaves):
        return returns
    part = RECURRING_PART[returns.recurs]
    days = (leaves + timedelta(ahead) for ahead in range(LIKELY_STAY_DAYS))
    rolled = next((day for day in days if day.strftime(part) == said.strftime(part)), said)
    return replace(returns, value=rolled.isoformat())


def _with_places(scene: Scene, task: Task, request: Request) -> dict[str, Value]:
    values = request.values
    if request.question.name in ("region", "city_in_region"):
        _, picked = request.question.menu.get(str(values.get("choice")), ("", {}))
        values |= picked
    said = Form(values)
    if places.is_named(said, "place") and not all(places.is_named(said, role) for role in ENDS):
        return _recast(values, "place", places.role_for(scene, task.form, said))
    return values


def _second_day(task: Task, request: Request, values: dict[str, Value]) -> dict[str, Value]:
    """Of a round trip's two days, said in either order, the earlier is the departure."""
    form = task.form
    known, said = form.text("depart_date"), values.get("depart_date")
    after = {**form.values, **values}
    lacks_return = after.get("round_trip") and "return_date" not in after
    is_asked = request.question.asked == "depart_date"
    if not (known and said and lacks_return) or is_asked or SAYS_LEAVING.search(request.text):
        return values
    leaves, returns = sorted((known, str(said)))
    return values if known == said else values | {"depart_date": leaves, "return_date": returns}


def _second_city(task: Task, values: Mapping[str, Value]) -> dict[str, Value]:
    """After "Denver" and then "leaving from Boston", Denver was the destination all along."""
    old, new = task.form.text("origin"), values.get("origin")
    is_open = "destination" not in {**task.form.values, **values}
    if not (task.origin_is_guess and old and new and is_open) or places.sound_alike(old, str(new)):
        return {}
    return _recast(task.form.only(*slots_of("origin")).values, "origin", "destination")


def _recast(slots: Mapping[str, Held], old: str, new: str) -> dict[str, Held]:
    names = dict(zip(slots_of(old), slots_of(new), strict=True))
    return {names.get(name, name): held for name, held in slots.items()}


def _completed(scene: Scene, form: Form) -> Form:
    """Fill in what follows from the rest."""
    leaves, stay = form.day("depart_date"), form.number("stay_days")
    if leaves and stay is not None and stay <= MAX_STAY_DAYS:
        form = form.filled({"return_date": (leaves + timedelta(stay)).isoformat()})
    for role in ENDS:
        if role not in form and len(cities := places.cities_for(scene, form, role)) == 1:
            form = form.filled({role: cities[0].name})
    return form
