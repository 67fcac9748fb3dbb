"""All that the dialog manager remembers of one call."""

from dataclasses import dataclass, replace
from typing import Generic, Self

from atisline.dialog.agent import Question, Request, Task
from atisline.dialog.grounding import Doubt
from atisline.dialog.saying import Words, rest_from
from atisline.models.meaning import Meaning, Slot

HARD_TO_HEAR_FROM = 3
CLOSE_HYPOTHESES = 3


@dataclass(frozen=True)
class Aside:
    """The manager's own question, which holds back a turn until it is answered."""

    question: Question
    held: Meaning
    doubt: Doubt | None = None


@dataclass(frozen=True)
class CallState(Generic[Task]):
    task: Task
    question: Question
    aside: Aside | None = None
    said: Words = ()
    """The last reply."""
    news: Words = ()
    """What "repeat" says again before the question."""
    unheard: Words = ()
    """The end of the question's read-back or notice that the caller has not yet heard."""
    unheard_at: int | None = None
    """Where that begins in the last reply, if it is there."""
    echoed: tuple[str, ...] = ()
    """Slots that the last reply confirmed in passing."""
    digits: Slot | None = None
    """The first pieces of a number."""
    failures: int = 0
    silences: int = 0
    """How many of the latest failures, in a row, were silence."""
    troubles: int = 0
    """The signs, in the whole call, that the caller is not heard well."""

    @property
    def is_hard_to_hear(self) -> bool:
        return self.troubles >= HARD_TO_HEAR_FROM

    def troubled(self) -> Self:
        return replace(self, troubles=self.troubles + 1)

    @property
    def is_deserted(self) -> bool:
        return self.silences > 1

    @property
    def open_question(self) -> Question:
        return self.aside.question if self.aside else self.question

    @property
    def owed(self) -> Words:
        return self.unheard if self.question.notice else ()

    def heard_until(self, cut_at: int | None) -> Self:
        """Strike from the read-back the sentences that were played to their end."""
        if self.unheard_at is None:
            return self
        played = len(self.unheard) if cut_at is None else max(cut_at - self.unheard_at, 0)
        return replace(self, unheard=rest_from(self.unheard, played), unheard_at=None)

    def request(self, said: Meaning, pointed: int | None = None) -> Request:
        close = tuple(own.text for own in said.hypotheses[1 : CLOSE_HYPOTHESES + 1])
        return Request(said.act, said.slots, self.question, said.text, pointed, self.echoed, close)

    def option_at(self, cut_at: int | None) -> int | None:
        return self.said[cut_at].option if cut_at is not None and cut_at < len(self.said) else None
