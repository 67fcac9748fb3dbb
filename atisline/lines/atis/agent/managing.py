"""Opening a booking, to hear it, change it or cancel it."""

from dataclasses import replace

from atisline.dialog import saying
from atisline.dialog.agent import Question
from atisline.dialog.form import Form
from atisline.dialog.saying import Words
from atisline.lines.atis.agent import booking as bookings
from atisline.lines.atis.agent import questions, wishes
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import BACK, OUT, Goal, Reply, Task, Way
from atisline.lines.atis.bookings.model import Booking, Disruption, Status
from atisline.models.meaning import CONFIRM, Value

MAX_MISSES = 3
BOOKED_PHONE = Question("booked_phone", "phone")


def identify(scene: Scene, task: Task) -> Reply:
    """Gather the code and the phone number. Trying them is a write, as wrong guesses count."""
    if "booking_code" not in task.form:
        return Reply(task, questions.for_slot("booking_code"))
    if "phone" not in task.form and (task.misses or not bookings.caller_phone(scene, task)):
        return Reply(task, BOOKED_PHONE)
    return Reply(task, None, needs_commit=True)


def open_booking(scene: Scene, task: Task) -> Task:
    """Raises RefusedError."""
    code, caller = task.form.text("booking_code"), task.caller
    phone = task.form.text("phone") or bookings.caller_phone(scene, task)
    caller_id = bookings.caller_phone(scene, task) or caller.number
    assert code and phone
    booking = scene.desk.open(code, phone, call=caller.call_id, caller_id=caller_id)
    return loaded(scene, task, booking)


def not_found(scene: Scene, task: Task) -> Reply:
    task = replace(task, misses=task.misses + 1)
    code, phone = task.form.text("booking_code") or "", task.form.text("phone")
    if phone is None:
        words = scene.say("manage.not_under_caller", code=saying.digits(code))
        return Reply(task, BOOKED_PHONE, words)
    words = scene.say("manage.not_found", code=saying.digits(code), phone=saying.digits(phone))
    task = task.with_form(task.form.without("booking_code", "phone"))
    if task.misses >= MAX_MISSES:
        return Reply(Task(task.caller), questions.ANYTHING_ELSE, words, offers_person=True)
    return Reply(task, questions.for_slot("booking_code"), words)


def loaded(scene: Scene, task: Task, booking: Booking) -> Task:
    """The task with the booking as its plan, so that a change is only a correction."""
    order = booking.order
    outward, *back = order.trips
    values: dict[str, Value] = {
        "booking_code": booking.code,
        "phone": order.phone,
        "passengers": order.passengers,
        "cabin": outward.cabin.value,
        **wishes.route_and_day(outward),
    }
    if order.surname_confirmed:
        values["surname"] = order.surname
    if back:
        values |= {"round_trip": True, "return_date": back[0].departs.date().isoformat()}
    return Task(
        task.caller,
        Form(values),
        task.goal,
        ways=(Way(chosen=outward), Way(chosen=back[0] if back else None)),
        side=BACK if back and outward.departs <= scene.now else OUT,
        planned=values,
        surname_unheard=not order.surname_confirmed,
        booking=booking,
        postponed=task.postponed,
    )


def describe(scene: Scene, booking: Booking) -> Words:
    words = scene.say("manage.found") + bookings.describe(scene, booking.order)
    if booking.status is not Status.CONFIRMED:
        words += scene.say(f"status.{booking.status}")
    if booking.disruption and booking.is_open:
        words += scene.say(f"status.{booking.disruption}")
    return words


def report(scene: Scene, task: Task, booking: Booking) -> Reply:
    words = describe(scene, booking)
    if booking.is_open:
        words += bookings.price(scene, booking.order) + scene.say("manage.options")
    task = replace(bookings.finished(task, booking), is_reported=True)
    return Reply(task, questions.ANYTHING_ELSE, words)


def without_dropped(scene: Scene, task: Task, booking: Booking) -> Task:
    """A flight that the timetable no longer has must be chosen anew."""
    if booking.disruption is not Disruption.DROPPED:
        return task
    for side, trip in enumerate(booking.order.trips):
        if trip.departs > scene.now and scene.flights.refresh(trip) is None:
            task = replace(task.with_way(Way(), side), side=side)
    return task


def ask_to_cancel(scene: Scene, task: Task, booking: Booking) -> Reply:
    words, order = describe(scene, booking), booking.order
    if len(order.trips) > 1 or order.passengers > 1:
        words += scene.say("manage.cancels_all")
    return Reply(task, Question("cancel", CONFIRM, read_back=words))


def cancel(scene: Scene, task: Task) -> Reply:
    """Raises RefusedError."""
    assert task.booking is not None and task.goal is Goal.CANCEL
    booking = scene.desk.cancel(task.booking, now=scene.now)
    question = replace(questions.ANYTHING_ELSE, notice=scene.say("done.cancelled"))
    return Reply(bookings.finished(task, booking), question)
