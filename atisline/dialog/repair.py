"""The moves that are the same on every line: asking again, helping, handing over and leaving."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Generic

from atisline.dialog.agent import Agent, Question, Task
from atisline.dialog.grounding import certain
from atisline.dialog.prompts import Prompts
from atisline.dialog.replies import People, Replies, Try
from atisline.dialog.saying import Words, rest_from
from atisline.dialog.state import Aside, CallState
from atisline.dialog.turns import HangUp, Step, Transfer
from atisline.models.meaning import CONFIRM

WAIT_SECONDS = 45.0


@dataclass(frozen=True)
class Repair(Generic[Task]):
    agent: Agent[Task]
    prompts: Prompts
    replies: Replies
    people: People

    def ask_again(
        self, state: CallState[Task], lead: Words, now: datetime
    ) -> Step[CallState[Task]]:
        """A shorter question, an example, the keypad, and then a person or a polite end."""
        unreachable = self.people.out_of_reach(state.task.caller, now)
        if state.failures <= Try.KEYPAD:
            if state.failures == Try.KEYPAD and not unreachable:
                lead += self.prompts.say("person.key")
            return self.replies.asking(state, lead, Try(state.failures))
        if state.is_deserted:
            return self.leave(state, self.prompts.say("give_up.silence"))
        apology = self.prompts.say("give_up.not_understood")
        if unreachable:
            return self.leave(state, apology + self.people.contact(self.prompts))
        return self._transfer(state, apology)

    def repeat(self, state: CallState[Task], _now: datetime) -> Step[CallState[Task]]:
        if state.aside and state.aside.doubt:
            return self.replies.asking(state, ())
        return self.replies.asking(replace(state, unheard=state.question.must_be_heard), state.news)

    def resume(self, state: CallState[Task], cut_at: int | None) -> Step[CallState[Task]]:
        """Go on after an "uh huh"."""
        if cut_at is None or state.unheard:
            return self.replies.asking(state, (), Try.SHORT)
        return self.replies.saying(state, rest_from(state.said, min(cut_at, len(state.said) - 1)))

    def help(self, state: CallState[Task], now: datetime) -> Step[CallState[Task]]:
        lead = self.prompts.say("help")
        if not self.people.out_of_reach(state.task.caller, now):
            lead += self.prompts.say("person.key")
        return self.replies.asking(state, lead, Try.EXAMPLE)

    def wait(self, state: CallState[Task], _now: datetime) -> Step[CallState[Task]]:
        step = self.replies.saying(state, self.prompts.say("wait"))
        return replace(step, answer_seconds=WAIT_SECONDS)

    def goodbye(self, state: CallState[Task], _now: datetime) -> Step[CallState[Task]]:
        return self.leave(state, ())

    def leave(self, state: CallState[Task], lead: Words) -> Step[CallState[Task]]:
        words = lead + self._last_words(state) + self.prompts.say("goodbye")
        return self.replies.ending(state, words, HangUp())

    def person(self, state: CallState[Task], now: datetime) -> Step[CallState[Task]]:
        if reason := self.people.out_of_reach(state.task.caller, now):
            return self.do_without_person(state, self.prompts.say(reason))
        return self._transfer(state, ())

    def offer_person(self, state: CallState[Task], now: datetime) -> Step[CallState[Task]]:
        if reason := self.people.out_of_reach(state.task.caller, now):
            return self.do_without_person(state, state.news + self.prompts.say(reason))
        offer = Aside(Question("agent", CONFIRM), certain("agent"))
        return self.replies.asking(replace(state, aside=offer), state.news)

    def do_without_person(self, state: CallState[Task], lead: Words) -> Step[CallState[Task]]:
        news = lead + self.people.contact(self.prompts)
        return self.replies.asking(replace(state, aside=None, news=news), news)

    def _transfer(self, state: CallState[Task], lead: Words) -> Step[CallState[Task]]:
        assert self.people.address is not None
        words = lead + self._last_words(state) + self.prompts.say("person.transfer")
        return self.replies.ending(state, words, Transfer(self.people.address))

    def _last_words(self, state: CallState[Task]) -> Words:
        return state.owed + self.agent.left_undone(state.task)
