"""The dialog manager: it settles what the caller said, and leaves what it means to an agent."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import Generic

from atisline.dialog import grounding, keypad, names, saying
from atisline.dialog.agent import (
    ACKNOWLEDGE,
    AFFIRM,
    DENY,
    INFORM,
    REPEAT,
    SELECT,
    SKIP,
    Agent,
    Move,
    Question,
    Task,
)
from atisline.dialog.apologies import Apologies
from atisline.dialog.grounding import Doubt, certain
from atisline.dialog.prompts import Prompts
from atisline.dialog.repair import Repair
from atisline.dialog.replies import People, Replies, Try
from atisline.dialog.saying import Words
from atisline.dialog.state import Aside, CallState
from atisline.dialog.turns import Caller, Keyed, Phrase, Silence, Step, Transfer, Turn
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.meaning import CONFIRM, Meaning, Slot

BINDING_YES_FROM = 0.9
"""How sure a yes must be before something is written."""
DRASTIC_ACTS = ("goodbye", "start_over", "agent")
DRASTIC_FROM = 0.75
"""How sure an act must be that throws away what the call has gathered."""
LEAD_INS = (AFFIRM, ACKNOWLEDGE, "wait", "help", "greet", "thanks")
"""Acts that yield to a new value said with them: "yes, but Friday", "wait, two seats"."""
OPTIONAL_TRIES = 4


class Manager(Generic[Task]):
    """A `Dialog` for any line."""

    def __init__(
        self, agent: Agent[Task], prompts: Prompts, people: People, greeting: Words
    ) -> None:
        self._greeting = greeting
        self.apologies = Apologies(prompts, people)
        self._agent, self._prompts, self._fields = agent, prompts, agent.fields
        self._replies = Replies(prompts, agent.fields)
        self._repair = repair = Repair(agent, prompts, self._replies, people)
        self._universal = {
            REPEAT: repair.repeat,
            "help": repair.help,
            "wait": repair.wait,
            "agent": repair.person,
            "goodbye": repair.goodbye,
        }

    def greet(self, caller: Caller, now: datetime) -> Step[CallState[Task]]:
        move = self._agent.start(caller).after(self._welcome())
        assert move.question is not None
        return self._make(CallState(move.task, move.question), move, now)

    def respond(self, state: CallState[Task], turn: Turn, now: datetime) -> Step[CallState[Task]]:
        state, said = state.heard_until(turn.cut_at), turn.said
        if isinstance(said, Silence):
            return self._fail(state, "silence", now)
        if isinstance(said, Keyed):
            return self._take_keys(state, said.keys, now)
        if grounding.is_unsure(said):
            state = state.troubled()
        if (asked := state.question.asked or "") in self._fields and self._fields[asked].spelled:
            # "L for Lima" names no city.
            least = grounding.ECHO_BELOW if asked in said.slots else grounding.UNSURE_BELOW
            said = grounding.only_sure(said, least, self._fields, keep=asked)
        if said.slots and not state.aside:
            slots = self._agent.in_context(state.task, state.request(said))
            said = grounding.without_strays(replace(said, slots=slots), self._fields, asked)
        if said.act == AFFIRM and not said.slots and not grounding.is_unsure(said):
            # Plain words make up for some doubt. Before a write, a yes must be far surer.
            said = replace(said, accepted=said.accepted or self._is_plain_yes(said, state))
        if state.open_question.asked == CONFIRM and grounding.may_be_yes(said, self._fields):
            return self._fail(state.troubled(), "doubtful_yes", now)
        if not said.accepted or said.act == OUT_OF_SCOPE:
            guess = grounding.salvaged(said, state.task.form, self._fields, state.question.asked)
            if guess is None or said.act in (*DRASTIC_ACTS, *self._universal):
                return self._fail(state, "not_understood", now)
            said = guess
        if said.act == ACKNOWLEDGE and not said.slots:
            return self._repair.resume(state, turn.cut_at)
        return self._hear(state, said, state.option_at(turn.cut_at), now)

    def commit(self, state: CallState[Task], now: datetime) -> Step[CallState[Task]]:
        return self._make(state, self._agent.commit(state.task, now), now)

    def transfer_failed(self, state: CallState[Task], now: datetime) -> Step[CallState[Task]]:
        # Another try would only keep the caller waiting again.
        task = replace(state.task, caller=replace(state.task.caller, can_transfer=False))
        state = replace(state, task=task, failures=0, silences=0)
        return self._repair.do_without_person(state, self._prompts.say("person.failed"))

    def stock_phrases(self, now: datetime) -> Iterator[Phrase]:
        seen = set()
        for phrase in chain(self._welcome(), self._agent.stock_phrases(now)):
            if (sound := saying.sound_of(phrase)) not in seen:
                seen.add(sound)
                yield replace(phrase, private=False)  # out of any call, a digit group is no secret

    def _welcome(self) -> Words:
        return self._greeting + self._agent.notices()

    def _take_keys(self, state: CallState[Task], keys: str, now: datetime) -> Step[CallState[Task]]:
        if meaning := keypad.meaning_of(keys, state, self._fields, now.date()):
            return self._hear(state, meaning, None, now)
        step = self._fail(state, "keys", now)
        # The caller may be keying a number, whose digits must not each count as a failure.
        return replace(step, max_keys=None) if step.max_keys == 1 else step

    def _hear(
        self, state: CallState[Task], meaning: Meaning, pointed: int | None, now: datetime
    ) -> Step[CallState[Task]]:
        if meaning.act in LEAD_INS and state.task.form.changes(meaning.values):
            meaning = replace(meaning, act=INFORM)
        if meaning.act in DRASTIC_ACTS and meaning.confidence < DRASTIC_FROM:
            aside = Aside(Question(meaning.act, CONFIRM), replace(meaning, confidence=1.0))
            return self._replies.asking(replace(state, aside=aside), ())
        if meaning.act in self._universal and not (meaning.act == REPEAT and meaning.slots):
            return self._universal[meaning.act](state, now)
        if meaning.act == "start_over":
            move = self._agent.start(state.task.caller).after(self._prompts.say("start_over"))
            step = self._make(state, move, now)
            rest = replace(meaning, act=INFORM)
            return self._ground(step.state, rest, None, now) if meaning.slots else step
        if state.aside:
            return self._settle(replace(state, aside=None), state.aside, meaning, now)
        return self._join_digits(state, meaning, pointed, now)

    def _settle(
        self, state: CallState[Task], aside: Aside, answer: Meaning, now: datetime
    ) -> Step[CallState[Task]]:
        """Take the answer to the manager's own question."""
        held, doubt = aside.held, aside.doubt
        if doubt is None:
            if answer.act == DENY:
                return self._replies.asking(replace(state, news=()), ())
            return self._hear(state, held if answer.act == AFFIRM else answer, None, now)
        answer = grounding.in_role(answer, doubt.slot, self._fields)
        if (picked := doubt.picked_by(answer)) is not None:
            held = grounding.settled(held, doubt.slot, picked, self._fields)
            held = held if held.act == AFFIRM else replace(held, confidence=1.0)
            answer = grounding.dropping(replace(answer, act=INFORM), "choice", self._fields)
            answer = grounding.dropping(answer, doubt.slot, self._fields)
        elif answer.act == DENY or doubt.slot in answer.slots:
            form = state.task.form.refusing(doubt.slot, *doubt.candidates)
            state = replace(state, task=state.task.with_form(form))
            held = grounding.dropping(held, doubt.slot, self._fields)
            held = grounding.only_sure(held, grounding.UNSURE_BELOW, self._fields)
            was_answer = held.act in (INFORM, DENY) or state.question.asked is not None
            if was_answer and not held.slots and not answer.slots:
                return self._fail(state, "misheard", now)
        elif answer.act == AFFIRM:
            return self._fail(replace(state, aside=aside), "not_understood", now)
        else:  # The caller went on without objecting, so it is confirmed in passing.
            passing = Slot(doubt.candidates[0], grounding.ASK_BELOW)
            held = grounding.setting(held, doubt.slot, passing)
            if doubt.slot in state.task.form:  # silence on it is not enough to unseat a value
                held = grounding.dropping(held, doubt.slot, self._fields)
        act = held.act if answer.act in (INFORM, DENY) else answer.act
        merged = replace(held, act=act, slots={**held.slots, **answer.slots})
        if act == DENY and not state.task.form.changes(merged.values):
            merged = replace(merged, act=INFORM)  # the no belonged to the value that fell away
        merged = replace(merged, slots=self._agent.in_context(state.task, state.request(merged)))
        return self._join_digits(state, merged, None, now)

    def _join_digits(
        self, state: CallState[Task], meaning: Meaning, pointed: int | None, now: datetime
    ) -> Step[CallState[Task]]:
        """Let through only whole numbers, and keep the pieces of the one that was asked for."""
        meaning = grounding.by_length(meaning, self._fields, state.question.asked)
        name = next((n for n, f in self._fields.items() if f.lengths and n in meaning.slots), None)
        pieces, state = state.digits, replace(state, digits=None)
        if name is None:
            if pieces and meaning.act in (AFFIRM, DENY):
                return self._fail(state, "digits" if meaning.act == AFFIRM else "misheard", now)
            return self._ground(state, meaning, pointed, now)
        field, is_asked = self._fields[name], name == state.question.asked
        heard = meaning.slots[name]
        number = grounding.joined_digits(pieces if is_asked else None, heard, field)
        heard_count = len(str(heard.value)) + (len(str(pieces.value)) if pieces else 0)
        if whole := field.whole(str(number.value)):
            meaning = grounding.setting(meaning, name, replace(number, value=whole))
            step = self._ground(state, meaning, pointed, now)
            # A runner-up may have made up the last digit, which the caller is about to say.
            is_longest = min(len(whole), heard_count) == max(field.lengths)
            return replace(step, finished=is_longest and is_asked, unfinished=not is_longest)
        is_short = len(str(number.value)) < max(field.lengths) + len(field.prefix)
        if not is_asked:
            task = state.task.with_form(state.task.form.without(name))
            rest = grounding.dropping(meaning, name, self._fields)
            step = self._ground(replace(state, task=task), rest, pointed, now)
            return replace(step, unfinished=is_short)
        if not is_short or grounding.lacks_digits(number, field):
            return replace(self._fail(state.troubled(), "digits", now), unfinished=is_short)
        step = self._replies.saying(replace(state, digits=number), self._prompts.say("go_on"))
        return replace(step, unfinished=True)

    def _ground(
        self, state: CallState[Task], heard: Meaning, pointed: int | None, now: datetime
    ) -> Step[CallState[Task]]:
        state, heard = self._pool_names(state, heard)
        form = state.task.form
        meaning = grounding.without_refused(heard, form, self._fields, state.question.asked)
        if not meaning.slots and (heard.slots or (heard.act == INFORM and heard.text)):
            return self._fail(state, "not_understood", now)
        meaning = grounding.as_news(meaning, form, self._fields)
        if doubt := grounding.first_doubt(meaning, form, self._fields, state.question.asked):
            aside = Aside(self._question_about(doubt, now), meaning, doubt)
            return self._replies.asking(replace(state, aside=aside), ())
        if meaning.act == AFFIRM and state.question.read_back:
            if state.unheard:
                return self._replies.asking(state, self._prompts.say("hear_the_rest"))
            if meaning.confidence < BINDING_YES_FROM or not self._is_plain_yes(meaning, state):
                return self._fail(state.troubled(), "doubtful_yes", now)
        is_bare_no = meaning.act == DENY and not form.changes(meaning.values)
        if is_bare_no and (denied := self._denied(state, meaning)):
            for name in denied:
                form = form.refusing(name, form.values[name])
                form = form.without(*self._fields[name].companions)
            state, meaning = replace(state, task=state.task.with_form(form)), certain(INFORM)
        return self._act(state, meaning, pointed, now)

    def _is_plain_yes(self, said: Meaning, state: CallState[Task]) -> bool:
        return self._prompts.is_made_of(said.text, "polite", "yes", state.question.name)

    def _pool_names(
        self, state: CallState[Task], heard: Meaning
    ) -> tuple[CallState[Task], Meaning]:
        form = state.task.form
        for name, slot in heard.slots.items():
            if name in self._fields and self._fields[name].is_name:
                was_wrong = bool(form.refusals(name))
                tried = names.with_said(slot, heard.text, self._fields[name], was_wrong=was_wrong)
                form, likeliest = names.pooled(form, name, tried, self._fields[name])
                heard = grounding.setting(heard, name, likeliest)
        return replace(state, task=state.task.with_form(form)), heard

    def _denied(self, state: CallState[Task], denial: Meaning) -> list[str]:
        """The values that a no is aimed at: those that it names, or those just echoed."""
        named = denial.slots or (() if state.question.asked == CONFIRM else state.echoed)
        return [name for name in named if name in self._fields and name in state.task.form]

    def _act(
        self, state: CallState[Task], meaning: Meaning, pointed: int | None, now: datetime
    ) -> Step[CallState[Task]]:
        form = state.task.form
        request = state.request(meaning, pointed)
        corrects = meaning.act == DENY and form.changes(request.values)
        if corrects:
            request = replace(request, act=INFORM)
        move = self._agent.act(state.task, request, now)
        if move is None:
            if meaning.act == REPEAT:
                return self._repair.repeat(state, now)
            if request.act != INFORM and form.changes(request.values) & self._fields.keys():
                return self._act(state, replace(meaning, act=INFORM), pointed, now)
            if meaning.act in ("greet", "thanks"):
                return self._replies.asking(state, self._prompts.say(meaning.act))
            return self._fail(state, "not_understood", now)
        if move == Move(move.task, state.question) and move.task.form == form:
            # Going round in circles is a failure too.
            is_lost = form.changes(request.values) or (meaning.act == SELECT and not meaning.slots)
            cause = "not_understood" if is_lost else "no_news"
            return self._fail(replace(state, task=move.task), cause, now)
        if corrects:
            move = replace(move, task=move.task.with_form(move.task.form.correcting(form)))
        echoes = {
            name: self._fields[name].say(move.task.form.values[name], now.date())
            for name in grounding.to_echo(meaning, form, move.task.form, self._fields)
        }
        told = saying.text_of(move.says + (move.question.read_back if move.question else ()))
        untold = [echo for echo in echoes.values() if echo[-1].text not in told]
        if untold:
            move = move.after(self._prompts.say("echo", values=saying.with_commas(untold)))
        return self._make(state, move, now, tuple(echoes) if untold else ())

    def _make(
        self, before: CallState[Task], move: Move[Task], now: datetime, echoed: tuple[str, ...] = ()
    ) -> Step[CallState[Task]]:
        """Carry out the agent's move."""
        question = move.question or before.question
        is_same = question.must_be_heard == before.question.must_be_heard
        unheard = before.unheard if is_same else question.must_be_heard
        move = move if is_same else move.after(before.owed)
        if is_same and move.says and unheard != question.must_be_heard:
            move = replace(move, says=move.says + question.reminder)
        news = move.recap or move.says
        state = CallState(move.task, question, news=news, unheard=unheard, echoed=echoed)
        state = replace(state, troubles=before.troubles)
        if move.needs_commit:
            return replace(self._replies.saying(state, ()), needs_commit=True)
        if move.question is None:
            return self._repair.leave(state, move.says)
        if move.transfer_to:
            return self._replies.ending(state, move.says, Transfer(move.transfer_to))
        if move.offers_person:
            return self._repair.offer_person(state, now)
        # A value that keeps being refused is not being heard, so it is asked for in another way.
        refusals = len(move.task.form.refusals(question.asked))
        if question.optional and refusals >= OPTIONAL_TRIES:
            return self._act(state, certain(SKIP), None, now)
        field = self._fields.get(question.asked or "")
        was_misheard = question.asked in before.echoed or (field is not None and field.spelled)
        attempt = Try(min(refusals + 1, Try.KEYPAD)) if refusals and was_misheard else Try.FIRST
        return self._replies.asking(state, move.says, attempt)

    def _fail(self, state: CallState[Task], cause: str, now: datetime) -> Step[CallState[Task]]:
        cause = "digits" if state.digits and cause == "silence" else cause
        silences = state.silences + 1 if cause == "silence" else 0
        state = replace(state, failures=state.failures + 1, silences=silences)
        state = replace(state, digits=None, echoed=())
        state = state if cause in ("silence", "no_news", "keys") else state.troubled()
        if state.question.optional and state.failures >= OPTIONAL_TRIES and not state.is_deserted:
            return self._act(replace(state, aside=None), certain(SKIP), None, now)
        return self._repair.ask_again(state, self._prompts.say(f"sorry.{cause}"), now)

    def _question_about(self, doubt: Doubt, now: datetime) -> Question:
        said: list[Words] = [self._fields[doubt.slot].say(v, now.date()) for v in doubt.candidates]
        if len(said) == 1:
            return Question("heard", CONFIRM, {"value": said[0]})
        return Question(
            "which", doubt.slot, {"first": said[0], "second": said[1]}, keypad.choices(2)
        )
