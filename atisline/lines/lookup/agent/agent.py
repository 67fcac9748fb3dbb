"""The agent of any lookup line, as the dialog manager and the server see it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path

from sqlalchemy import Engine

from atisline.dialog import grounding, saying
from atisline.dialog.agent import AFFIRM, DENY, Question, Request
from atisline.dialog.form import Field
from atisline.dialog.prompts import Prompts
from atisline.dialog.saying import Words
from atisline.dialog.turns import Caller, Phrase
from atisline.lines.file_agent import FileAgent, FollowedFile
from atisline.lines.lookup.agent.answers import MANY, Answers
from atisline.lines.lookup.agent.task import OPENING, PAGE, WHAT_ELSE, Reply, Task
from atisline.lines.lookup.agent.wording import Wording
from atisline.lines.lookup.database import Database, Record
from atisline.lines.lookup.mapping import Kind, read_mapping
from atisline.lines.lookup.query import NOTHING, POSITION, ROW, Op, Query
from atisline.lines.lookup.table import read_table
from atisline.lines.settings import LineSettings
from atisline.models.meaning import CONFIRM, Slot, Value

STOCKED_ROWS = 500
MOST_TOPICS = 6


class Agent(FileAgent[Database]):
    def __init__(
        self, folder: Path, settings: LineSettings, prompts: Prompts, engine: Engine
    ) -> None:
        self._prompts = prompts
        self._mapping = mapping = read_mapping(folder)
        read = partial(read_table, folder, mapping)
        super().__init__(FollowedFile(folder / mapping.table, read, Database))
        topics = mapping.of_kind(Kind.NAME, Kind.NUMBER, Kind.YEAR, Kind.DATE, Kind.FLAG)
        examples = mapping.examples or (f"Show me all the {mapping.many}",)
        prompts.define(
            row=saying.words(mapping.one),
            rows=saying.words(mapping.many),
            topics=saying.words(saying.text_of(self._topics(topics[:MOST_TOPICS]))),
            example=saying.name(examples[0].rstrip(".?!")),
            examples=saying.joined(map(saying.words, examples)),
        )
        self.fields = {
            name + op: Field(partial(self._say_condition, name, op))
            for name in mapping.of_kind(Kind.NAME)
            for op in (Op.IS, Op.NOT)
        }

    def notices(self) -> Words:
        return ()

    def start(self, caller: Caller) -> Reply:
        return Reply(Task(caller, database=self._file.current), OPENING)

    def in_context(self, task: Task, request: Request) -> Mapping[str, Slot]:
        """A doubtful range is kept, not dropped: the reply says it, and the caller can object."""
        return {
            name: slot
            if name in self.fields
            else replace(slot, confidence=max(slot.confidence, grounding.ASK_BELOW))
            for name, slot in request.slots.items()
        }

    def act(self, task: Task, request: Request, now: datetime) -> Reply | None:
        answers = Answers(Wording(self._mapping, self._prompts, now.date()))
        said = Query.of_slots(request.values, self._mapping.columns)
        wanted = replace(said, refers="", wish="", unknown="")
        refusal = self._refusal(request.slots)
        if wanted == Query() and (
            refusal or not said.refers or request.act in ("more", AFFIRM, DENY)
        ):
            return (
                Reply(task, WHAT_ELSE, refusal) if refusal else self._steer(answers, task, request)
            )
        is_of_one = said.refers != NOTHING and not said.conditions
        if said.wish and (is_of_one or self._mapping.label in said.conditions):
            return Reply(task, WHAT_ELSE, refusal)  # "delete the second one"
        return self._look_up(answers, task, said, request.pointed).after(refusal)

    def stock_phrases(self, now: datetime) -> Iterator[Phrase]:
        wording = Wording(self._mapping, self._prompts, now.date())
        yield from self._prompts.say("ask.opening.first")
        yield from self._prompts.fixed_phrases()
        for count in range(1, 4 * MANY):
            yield from self._prompts.say("found.some", count=count, conditions=())
        for row in self._file.current.rows(Query(), 0, STOCKED_ROWS):
            yield from wording.row(row)
            for name in self._mapping.of_kind(Kind.NAME, Kind.YEAR, Kind.FLAG):
                yield from wording.fact(name, row)

    def values(self) -> dict[str, list[dict[str, str]]]:
        """The line was trained with the names that the table had at the start."""
        return self._file.current.table.value_rows() if self._file.version else {}

    def _look_up(self, answers: Answers, task: Task, said: Query, pointed: int | None) -> Reply:
        label, pending = self._mapping.label, task.pending
        if pending and said == Query({label: said.conditions.get(label, {})}, refers=said.refers):
            conditions = {**pending.conditions, **said.conditions}
            similar = pending.similar and label
            return answers.to_query(task, replace(pending, conditions=conditions, similar=similar))
        is_pick = said.choice and not (said.conditions or said.sort) and said.refers != NOTHING
        row: Record | None = None
        if is_pick:
            row = grounding.option(task.page, said.choice)
        elif said.refers == ROW:
            row = grounding.option(task.page, pointed or 0) or task.focus
        if said.similar == POSITION:
            if row is None:
                return self._which_row(task, said)
            place = {POSITION: {Op.IS: int(str(row[POSITION]))}}
            return answers.to_query(
                task, replace(said, conditions={**said.conditions, **place}, choice=0)
            )
        if row:
            return Reply(replace(task, focus=row), WHAT_ELSE, answers.facts(row, said.asks_for))
        if said.refers == ROW and task.query is None:
            return self._which_row(task, said)
        follows = task.query and said.refers != NOTHING
        return answers.to_query(task, said.after(task.query) if task.query and follows else said)

    def _steer(self, answers: Answers, task: Task, request: Request) -> Reply | None:
        """The acts that bring no query."""
        say, is_offer = self._prompts.say, request.question.asked == CONFIRM
        if request.act == "more" or (is_offer and request.act in (AFFIRM, "no_preference")):
            if task.told < task.count:
                return answers.page(task, task.told)
            return Reply(
                task, WHAT_ELSE, say("found.no_more" if task.query else "found.nothing_yet")
            )
        if request.act == "go_back" and task.page:
            return answers.page(task, max(task.start - PAGE, 0))
        if request.act == "who_is_this":
            return Reply(task, request.question, say("who_is_this"))
        if request.act == "unsure":
            return Reply(task, WHAT_ELSE if is_offer else OPENING, say("help"))
        if request.act == "never_mind" or (is_offer and request.act == DENY):
            return Reply(task, WHAT_ELSE, say("all_right"))
        if request.question == WHAT_ELSE and request.act == AFFIRM:
            return Reply(task, OPENING)
        is_plain_no = request.act == DENY and self._prompts.is_made_of(request.text, "polite", "no")
        if request.question == WHAT_ELSE and request.act == DENY:
            return Reply(task, None) if is_plain_no else Reply(task, OPENING, say("sorry.misheard"))
        return None

    def _refusal(self, slots: Mapping[str, Slot]) -> Words:
        if "wish" in slots:
            return self._prompts.say("cannot.wish", wish=str(slots["wish"].value))
        if "unknown" not in slots:
            return ()
        if slots["unknown"].confidence < grounding.ECHO_BELOW:
            return self._prompts.say("cannot.unheard")
        heard = saying.private(saying.words(str(slots["unknown"].value)))
        return self._prompts.say("cannot.unknown", words=heard)

    def _which_row(self, task: Task, said: Query) -> Reply:
        topic = self._mapping.called(self._mapping.label)
        return Reply(replace(task, pending=said), Question("which_row", None, {"topic": topic}))

    def _topics(self, names: Iterable[str]) -> Words:
        return saying.listed([saying.words(self._mapping.called(name)) for name in names], "or")

    def _say_condition(self, name: str, op: Op, value: Value, today: date) -> Words:
        return Wording(self._mapping, self._prompts, today).condition(name, {op: value})
