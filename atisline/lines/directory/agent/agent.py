"""The directory's agent, as the dialog manager and the server see it."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from sqlalchemy import Engine

from atisline.dialog import saying
from atisline.dialog.agent import Request
from atisline.dialog.form import Field
from atisline.dialog.prompts import Prompts
from atisline.dialog.saying import Words
from atisline.dialog.turns import Caller, Phrase
from atisline.lines.directory.agent import acts, answers
from atisline.lines.directory.agent.task import OPENING, Reply, Scene, Task, said_digits
from atisline.lines.directory.book import Book, follow_book, in_full, read_nicknames
from atisline.lines.directory.entries import read_entries
from atisline.lines.file_agent import FileAgent
from atisline.lines.settings import LineSettings
from atisline.models.meaning import Slot

OWN_FILE = Path("data", "directory.csv")
DEMONSTRATION = Path(__file__).parent.parent / OWN_FILE
MAX_KEYS = 10
RENDERED_AHEAD = 2000
"""Entries. The names of the others are synthesized when they are first asked for."""

_NAME = Field(
    lambda value, _today: saying.name(in_full(str(value))),
    companions=("department", "digits"),
    read_keys=lambda keys, _today: Slot(keys),
    max_keys=MAX_KEYS,
    checked=False,
)


class Agent(FileAgent[Book]):
    fields: Mapping[str, Field] = {"name": _NAME, "spelling": _NAME}

    def __init__(
        self, folder: Path, settings: LineSettings, prompts: Prompts, _engine: Engine
    ) -> None:
        self._settings, self._prompts = settings, prompts
        path = settings.directory.expanduser() if settings.directory else folder / OWN_FILE
        super().__init__(follow_book(path, read_nicknames(folder / "data" / "nicknames.csv")))
        self._demonstration = read_entries(DEMONSTRATION)

    def notices(self) -> Words:
        is_demonstration = self._file.current.entries == self._demonstration
        return self._prompts.say("demonstration") if is_demonstration else ()

    def start(self, caller: Caller) -> Reply:
        return Reply(Task(caller), OPENING)

    def in_context(self, task: Task, request: Request) -> Mapping[str, Slot]:
        return request.slots

    def act(self, task: Task, request: Request, now: datetime) -> Reply | None:
        return acts.respond(self._scene(), task, request)

    def stock_phrases(self, now: datetime) -> Iterator[Phrase]:
        scene = self._scene()
        yield from self._prompts.fixed_phrases()
        for entry in scene.book.entries[:RENDERED_AHEAD]:
            yield from scene.title(entry)
            yield from said_digits(entry.extension) if entry.extension else ()
            for number in entry.numbers:
                yield from answers.said(scene, number)

    def values(self) -> dict[str, list[dict[str, str]]]:
        return self._file.current.value_rows()

    def _scene(self) -> Scene:
        return Scene(self._file.current, self._settings, self._prompts)
