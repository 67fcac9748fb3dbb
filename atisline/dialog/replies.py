"""Putting a reply together: the news, what is left of a read-back, and the question."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from enum import IntEnum

from atisline.dialog import keypad, saying
from atisline.dialog.agent import Question, Task
from atisline.dialog.form import Field
from atisline.dialog.hours import Hours
from atisline.dialog.prompts import Prompts
from atisline.dialog.saying import Words
from atisline.dialog.state import CallState
from atisline.dialog.turns import Caller, HangUp, Step, Transfer
from atisline.models.meaning import CONFIRM

SPELLING_SECONDS = 12.0
"""Callers look for a number or a code before they say it."""


class Try(IntEnum):
    """The ways to put a question, each for one more failure."""

    FIRST = 0
    SHORT = 1
    EXAMPLE = 2
    KEYPAD = 3


@dataclass(frozen=True)
class People:
    """The people behind the line."""

    address: str | None = None
    hours: Hours | None = None
    has_contact: bool = False

    def out_of_reach(self, caller: Caller, now: datetime) -> str | None:
        """The prompt that says why no person can be reached, if none can."""
        if self.address is None or not caller.can_transfer:
            return "person.none"
        return None if self.hours is None or self.hours.include(now) else "person.closed"

    def contact(self, prompts: Prompts) -> Words:
        return prompts.say("person.contact") if self.has_contact else ()


@dataclass(frozen=True)
class Replies:
    prompts: Prompts
    fields: Mapping[str, Field]

    def asking(
        self, state: CallState[Task], lead: Words, attempt: Try = Try.FIRST
    ) -> Step[CallState[Task]]:
        question = self.question(state.open_question, attempt)
        if state.is_hard_to_hear and (state.failures or self._is_worth_keying(state)):
            with_keys = self.question(state.open_question, Try.KEYPAD)
            # Some keypad prompts, like a day's, do not say what is being asked.
            is_first = attempt is Try.FIRST and not (state.failures or state.aside)
            is_new = is_first and state.question.asked != CONFIRM
            question = question + with_keys if is_new and question != with_keys else with_keys
        if state.aside:
            return self.saying(state, (*lead, *question))
        step = self.saying(state, (*lead, *state.unheard, *question))
        return replace(step, state=replace(step.state, unheard_at=len(lead)))

    def saying(self, state: CallState[Task], words: Words) -> Step[CallState[Task]]:
        """Say something while the question stays open."""
        question = state.open_question
        held = state.aside.held.values if state.aside else {}
        pieces = str(state.digits.value) if state.digits else ""
        phrases = saying.capitalized(words)
        step = Step(
            replace(state, said=phrases),
            phrases,
            question.asked,
            {**state.task.form.values, **held},
            keypad.max_keys(question, self.fields, pieces),
        )
        field = self.fields.get(question.asked or "")
        return replace(step, answer_seconds=SPELLING_SECONDS) if field and field.spelled else step

    def ending(
        self, state: CallState[Task], words: Words, ending: HangUp | Transfer
    ) -> Step[CallState[Task]]:
        return replace(self.saying(state, words), asked=None, ending=ending)

    def question(self, question: Question, attempt: Try) -> Words:
        """In the nearest form that the line's files have."""
        names = [f"ask.{question.name}.{form.name.lower()}" for form in Try if form <= attempt]
        name = next(name for name in reversed(names) if self.prompts.has(name))
        words = self.prompts.say(name, **question.values)
        if question.asked == CONFIRM and attempt >= Try.EXAMPLE:
            words += self.prompts.say(f"yes_or_no.{attempt.name.lower()}")
        return words

    def _is_worth_keying(self, state: CallState[Task]) -> bool:
        """A pick, a yes or no, a number, or a value that has already come out wrong."""
        question = state.open_question
        if question.asked is None:
            return False
        field = self.fields.get(question.asked)
        is_keyable = (
            field and field.read_keys and (field.lengths or question.asked in state.task.form)
        )
        return bool(question.menu or question.asked == CONFIRM or is_keyable)
