"""The air travel agent, as the dialog manager and the server see it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import Engine

from atisline.dialog.agent import Request
from atisline.dialog.form import Field
from atisline.dialog.prompts import Prompts
from atisline.dialog.saying import Words
from atisline.dialog.turns import Caller, Phrase
from atisline.lines.atis.agent import (
    acts,
    booking,
    currencies,
    fields,
    flow,
    managing,
    questions,
    roles,
    stock,
)
from atisline.lines.atis.agent.scene import Scene
from atisline.lines.atis.agent.task import Goal, Reply, Task
from atisline.lines.atis.bookings.desk import BookingDesk
from atisline.lines.atis.bookings.model import Refusal, RefusedError
from atisline.lines.atis.bookings.webhook import delivering
from atisline.lines.atis.flights.database import FlightDatabase
from atisline.lines.atis.flights.speakable import value_rows
from atisline.lines.settings import LineSettings
from atisline.models.meaning import Slot

MENDED_BY_CHOOSING = (
    Refusal.SOLD_OUT,
    Refusal.FLIGHT_CHANGED,
    Refusal.FARE_CHANGED,
    Refusal.DEPARTED,
    Refusal.RETURN_TOO_EARLY,
)


class Agent:
    takes_bookings = True

    def __init__(
        self, folder: Path, settings: LineSettings, prompts: Prompts, engine: Engine
    ) -> None:
        self._settings, self._prompts, self._engine = settings, prompts, engine
        self._flights = FlightDatabase(engine, folder / "data")
        self._desk = BookingDesk(self._flights, settings)
        self._fields = fields.fields(self._scene, fields.usual_surnames(folder))

    @property
    def fields(self) -> Mapping[str, Field]:
        return self._fields

    def notices(self) -> Words:
        return self._prompts.say("demonstration") if self._flights.catalog().demonstration else ()

    def start(self, caller: Caller) -> Reply:
        return Reply(Task(caller), questions.OPENING)

    def in_context(self, task: Task, request: Request) -> Mapping[str, Slot]:
        return roles.in_context(self._scene(), task, request)

    def act(self, task: Task, request: Request, now: datetime) -> Reply | None:
        scene, handler = self._scene(now), acts.HANDLERS.get(request.act)
        request = currencies.in_currency(request, self._settings.currency)
        if request.act != "more":
            task = replace(task, unsaid=())
        reply = handler(scene, task, request) if handler else None
        wish = request.values.get("wish")
        if wish is None or request.act in acts.SERVICES or request.act == "restriction":
            return reply
        return (reply or flow.advance(scene, task)).after(scene.say("cannot.wish", wish=str(wish)))

    def commit(self, task: Task, now: datetime) -> Reply:
        scene = self._scene(now)
        try:
            if task.goal in flow.MANAGING and task.booking is None:
                return acts.opened(scene, managing.open_booking(scene, task))
            return (managing.cancel if task.goal is Goal.CANCEL else booking.write)(scene, task)
        except RefusedError as refused:
            return _after_refusal(scene, task, refused.reason)

    def left_undone(self, task: Task) -> Words:
        return booking.left_undone(self._scene(), task)

    def stock_phrases(self, now: datetime) -> Iterable[Phrase]:
        return stock.phrases(self._scene(now))

    def version(self) -> int:
        return self._flights.version()

    def values(self) -> dict[str, list[dict[str, str]]]:
        return value_rows(self._flights.catalog())

    @contextmanager
    def running(self) -> Iterator[None]:
        with delivering(self._engine, self._settings):
            yield

    def _scene(self, now: datetime | None = None) -> Scene:
        now = now or datetime.now(ZoneInfo(self._settings.time_zone))
        return Scene(self._flights, self._desk, self._settings, self._prompts, now)


def _after_refusal(scene: Scene, task: Task, reason: Refusal) -> Reply:
    if reason is Refusal.NOT_FOUND and task.booking is None:
        return managing.not_found(scene, task)
    words = scene.say(f"refused.{reason}")
    if reason is Refusal.BOOKING_CHANGED:
        return flow.advance(scene, Task(task.caller, task.form.only("phone"), task.goal), words)
    if reason in MENDED_BY_CHOOSING and task.goal is not Goal.CANCEL:
        reply = flow.advance(scene, booking.rechecked(scene, task), words)
        # The same order would only be refused again.
        if reply.task.order != task.order or not (reply.question and reply.question.read_back):
            return reply
    return booking.give_up(scene, task, reason)
