"""The next step towards the call's goal, whatever the last turn was about."""

from dataclasses import replace

from atisline.dialog.saying import Words
from atisline.lines.atis.agent import booking, managing, questions, search, wording
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import Goal, Reply, Task
from atisline.lines.atis.flights.model import Trip

MANAGING = (Goal.FIND, Goal.CHANGE, Goal.CANCEL)


def advance(scene: Scene, task: Task, news: Words = ()) -> Reply:
    return _next(scene, task).after(news)


def _next(scene: Scene, task: Task) -> Reply:
    if task.goal is None:
        return Reply(task, questions.ANYTHING_ELSE)
    if task.goal in MANAGING:
        if task.booking is None:
            return managing.identify(scene, task)
        if task.goal is Goal.FIND or not task.booking.is_open:
            return managing.report(scene, task, task.booking)
        if task.goal is Goal.CANCEL:
            return managing.ask_to_cancel(scene, task, task.booking)
    if reply := search.gather(scene, task):
        return reply
    before = task.chosen if task.planned.get("passengers", 1) == task.passengers else ()
    task, lost = search.replan(scene, task)
    if reply := search.offer(scene, task):
        return reply.after(lost)
    if task.goal is not Goal.SEARCH:
        return booking.read_back(scene, task)
    return Reply(task, questions.BOOK_IT, () if task.chosen == before else chosen(scene, task))


def chosen(scene: Scene, task: Task) -> Words:
    """What has been chosen, for a caller who has not yet asked to book."""
    fares = [trip.fare for trip in task.chosen if trip.fare is not None]
    words = picked(scene, task.way.chosen or task.chosen[-1])
    if len(fares) == len(task.sides):
        cabin = wording.cabin(scene, task.chosen[task.side].cabin)
        total = scene.money(sum(fares) * task.passengers)
        kind = "round_trip" if task.sides[1:] else "one_way"
        words += scene.say(f"chosen.{kind}", count=task.passengers, cabin=cabin, total=total)
    return words


def picked(scene: Scene, trip: Trip) -> Words:
    return scene.say(
        "chosen.flight",
        flight=wording.flight(scene, trip.legs[0]),
        departure=wording.departure(trip),
        arrival=wording.arrival(scene, trip),
    )


def planning(task: Task, goal: Goal) -> Task:
    """Take up, or go on with, the planning of a trip. A change stays a change."""
    if task.is_spent or task.goal in (Goal.FIND, Goal.CANCEL):
        return task.afresh(goal)
    if task.goal is Goal.CHANGE:
        return task
    return replace(task, goal=Goal.BOOK if task.goal is Goal.BOOK else goal, inquiry=None)
