"""The slots of a trip, how new values displace old ones, and the query that they make."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, time

from atisline.dialog.form import Form
from atisline.lines.atis.agent import places
from atisline.lines.atis.agent.places import ENDS, slots_of
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import BACK, OUT, Task
from atisline.lines.atis.flights.model import Cabin, Meal, Query, Sort, Trip
from atisline.lines.canonical.candidate import EITHER, names_in
from atisline.models.meaning import Value

ROUTE = (*slots_of("origin"), *slots_of("destination"))
DEPARTURE = ("depart_after", "depart_before")
ARRIVAL = ("arrive_after", "arrive_before")
RETURN_WINDOW = ("return_after", "return_before")
OUTWARD = ("depart_date", "arrive_date", *DEPARTURE, *ARRIVAL, "flight_number", *slots_of("via"))
RETURN = ("return_date", "round_trip", "stay_days", *RETURN_WINDOW)
EITHER_WAY = (
    *("airline", "avoid_airline", "nonstop", "stops"),
    *("sort", "max_fare", "meal_type", "aircraft_type"),
)
SEATS = ("cabin", "passengers")
TRIP = (*ROUTE, *OUTWARD, *RETURN, *EITHER_WAY, *SEATS)
DETAILS = ("surname", "phone", "booking_code")
OF_FIELD = {
    "time": (*DEPARTURE, *ARRIVAL, *RETURN_WINDOW),
    "airline": ("airline", "avoid_airline"),
    "cabin": ("cabin",),
    "fare": ("max_fare",),
}
NARROWING = (*OF_FIELD["time"], *EITHER_WAY, "flight_number", *slots_of("via"))
# A new value for one slot of a group replaces the whole group.
GROUPS = (DEPARTURE, ARRIVAL, RETURN_WINDOW, OF_FIELD["airline"], ("nonstop", "stops"))
FOR_RETURN = dict(zip(("depart_date", *DEPARTURE), ("return_date", *RETURN_WINDOW), strict=True))
OTHER_END = dict(zip(ROUTE, (*slots_of("destination"), *slots_of("origin")), strict=True))


def merged(form: Form, values: Mapping[str, Value]) -> Form:
    """The form with new values, less the old ones that they displace."""
    news = form.changes(values)
    for role in (*ENDS, "via"):
        if role in news and role in form:
            form = form.without(*slots_of(role), "flight_number")
    if "avoid_airline" in values:  # "not Delta", and then "not United either"
        avoided = dict.fromkeys((*_avoided(form), *names_in(values["avoid_airline"])))
        avoided.pop(str(values.get("airline")), None)
        values = {**values, "avoid_airline": EITHER.join(avoided)}
    for group in GROUPS:
        if values.keys() & group:
            form = form.without(*group)
    if "depart_date" in news:
        form = form.without("arrive_date")
    elif "arrive_date" in news and "depart_date" not in values:
        values = {"depart_date": values["arrive_date"], **values}
    if values.keys() & ("return_date", "stay_days", *RETURN_WINDOW):
        values = {**values, "round_trip": True}
        form = form.without("stay_days", *(["return_date"] if "stay_days" in values else []))
    elif values.get("round_trip") is False:
        form = form.without(*RETURN)
    return form.filled({slot: value for slot, value in values.items() if slot in TRIP + DETAILS})


def _avoided(form: Form) -> tuple[str, ...]:
    return tuple(names_in(codes)) if (codes := form.text("avoid_airline")) else ()


def route_and_day(trip: Trip) -> dict[str, Value]:
    values: dict[str, Value] = {"depart_date": trip.departs.date().isoformat()}
    for role, airport in zip(ENDS, (trip.origin, trip.destination), strict=True):
        values |= {role: airport.city, f"{role}_region": airport.region}
    return values


def day_slot(side: int) -> str:
    return "depart_date" if side == OUT else "return_date"


def query_for(scene: Scene, form: Form, day: date) -> Query:
    """The outward flight's wishes."""

    def codes(role: str) -> tuple[str, ...]:
        place = places.find(scene, form, role)
        return place.codes if place else ()

    def moment(slot: str) -> time | None:
        return time.fromisoformat(text) if (text := form.text(slot)) else None

    meal, cabin, sort = form.text("meal_type"), form.text("cabin"), form.text("sort")
    return Query(
        day,
        codes("origin"),
        codes("destination"),
        codes("via"),
        stops=0 if form.values.get("nonstop") else form.number("stops"),
        not_before=scene.now,
        depart_after=moment("depart_after"),
        depart_before=moment("depart_before"),
        arrive_after=moment("arrive_after"),
        arrive_before=moment("arrive_before"),
        arrive_day=form.day("arrive_date"),
        airline=form.text("airline"),
        avoid_airlines=_avoided(form),
        number=form.number("flight_number"),
        aircraft=form.text("aircraft_type"),
        meal=Meal(meal) if meal in list(Meal) else None,
        cabin=Cabin(cabin) if cabin else None,
        passengers=form.number("passengers") or 1,
        max_fare=form.number("max_fare"),
        sort=Sort(sort) if sort else None,
    )


def reversed_trip(form: Form) -> Form:
    """The return's wishes, as an outward flight's."""
    names = OTHER_END | {back: out for out, back in FOR_RETURN.items()}
    return _renamed(form.without(*OUTWARD, "round_trip", "stay_days"), names)


def swapped(form: Form) -> Form:
    """The same wishes, with the two ends of the trip changed over."""
    return _renamed(form.without("flight_number"), OTHER_END)


def _renamed(form: Form, names: Mapping[str, str]) -> Form:
    return Form({names.get(slot, slot): value for slot, value in form.values.items()})


def form_for(task: Task, side: int) -> Form:
    return task.form if side == OUT else reversed_trip(task.form)


def side_query(scene: Scene, task: Task, side: int) -> Query:
    form = form_for(task, side)
    query = query_for(scene, form, form.day("depart_date") or scene.today)
    if side == BACK and (outward := task.ways[OUT].chosen):
        return replace(query, not_before=max(scene.now, outward.arrives))
    return query
