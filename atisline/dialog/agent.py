"""What a line's own code gives the dialog manager, and is given by it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Generic, Protocol, Self, TypeVar

from atisline.dialog.form import Field, Form
from atisline.dialog.listing import Entry
from atisline.dialog.prompts import Filler
from atisline.dialog.saying import Words
from atisline.dialog.turns import Caller, Phrase
from atisline.models.meaning import Slot, Value

INFORM, AFFIRM, DENY, SELECT = "inform", "affirm", "deny", "select"
ACKNOWLEDGE, REPEAT = "acknowledge", "repeat"
ANYTHING_ELSE = "anything_else"
"""The name of the question that follows an errand."""
SKIP = "skip"
"""Not a caller's act: the manager has given up on an optional question."""


@dataclass(frozen=True)
class Errand:
    """What a caller is trying to get done. A line adds its own fields."""

    caller: Caller
    form: Form = field(default_factory=Form)

    def with_form(self, form: Form) -> Self:
        return replace(self, form=form)

    @property
    def is_answered(self) -> bool:
        """The caller has what they asked for."""
        return False

    @property
    def is_under_way(self) -> bool:
        """Something has been begun that may yet come to nothing."""
        return False

    @property
    def has_written(self) -> bool:
        return False

    def listing(self) -> tuple[Entry, ...]:
        return ()


Task = TypeVar("Task", bound=Errand)

Menu = Mapping[str, tuple[str, Mapping[str, Value]]]
"""The act and the values that each key stands for."""


@dataclass(frozen=True)
class Question:
    name: str
    """Its prompts are ask.NAME.first and, for later tries, .short, .example and .keypad."""
    asked: str | None
    values: Mapping[str, Filler] = field(default_factory=dict)
    menu: Menu = field(default_factory=dict)
    read_back: Words = ()
    """What a yes agrees to. A yes counts only if it is sure, and all of this has been heard."""
    reminder: Words = ()
    """The gist of the read-back, said when something else has been spoken of since."""
    notice: Words = ()
    """Said before the question. What the caller cuts off of it is said with the next reply."""
    optional: bool = False
    """If no answer can be had, the call goes on without one."""

    @property
    def must_be_heard(self) -> Words:
        return self.notice + self.read_back


@dataclass(frozen=True)
class Request:
    """A caller's turn. By `Agent.act`, a yes or a no that brings new values is an `inform`."""

    act: str
    slots: Mapping[str, Slot]
    question: Question
    text: str = ""
    pointed: int | None = None
    """The option that was being read when the caller spoke."""
    echoed: tuple[str, ...] = ()
    """The slots that the last reply confirmed in passing."""
    close_texts: tuple[str, ...] = ()
    """What else the caller may have said, the likeliest first."""

    @property
    def values(self) -> dict[str, Value]:
        return {name: slot.value for name, slot in self.slots.items()}


@dataclass(frozen=True)
class Move(Generic[Task]):
    task: Task
    question: Question | None
    """Without one, the call ends, unless the move `needs_commit`."""
    says: Words = ()
    needs_commit: bool = False
    offers_person: bool = False
    recap: Words = ()
    """What "repeat" says afterwards, where that is not `says`."""
    transfer_to: str | None = None
    """Where the call goes once `says` is said. If that fails, the question is asked."""

    def after(self, words: Words) -> Self:
        return replace(self, says=(*words, *self.says))


class Agent(Protocol[Task]):
    @property
    def fields(self) -> Mapping[str, Field]: ...

    def notices(self) -> Words:
        """What every caller is told after the greeting."""

    def start(self, caller: Caller) -> Move[Task]: ...

    def in_context(self, task: Task, request: Request) -> Mapping[str, Slot]:
        """The turn's slots in the roles that the call gives them, before any is checked."""

    def act(self, task: Task, request: Request, now: datetime) -> Move[Task] | None:
        """Only reads. None means that the request makes no sense here."""

    def commit(self, task: Task, now: datetime) -> Move[Task]: ...

    def left_undone(self, task: Task) -> Words:
        """What a caller who leaves now must be told, such as that nothing was booked."""

    def stock_phrases(self, now: datetime) -> Iterable[Phrase]: ...
