"""What `doctor` checks. Each check returns what it found, or raises an error with the remedy."""

import asyncio
import importlib
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import partial

from sqlalchemy.exc import DatabaseError

from atisline.audio.clip import Clip
from atisline.dialog.turns import Phrase
from atisline.errors import UserError
from atisline.lines.line import load_line
from atisline.models.meaning import Meaning
from atisline.recognizer.opening import SpeechModel, find_speech_model
from atisline.resident import WorkerError
from atisline.server.adapting import ensure_adapted
from atisline.server.backend import ValueRows
from atisline.server.hearing import Hearing
from atisline.server.settings import ServeSettings
from atisline.storage.database import failures_told, has_database, open_database, reading
from atisline.tts.speaker import choose_voice
from atisline.tts.voice import Voice
from atisline.workbench import machine
from atisline.workbench.machine import ShortcomingError
from atisline.workbench.preparation import open_backend, ready_hearing
from atisline.worker import WorkerLostError

TEST_SENTENCES = {
    "repeat": "Can you repeat that, please?",
    "agent": "I would like to speak to a person.",
    "goodbye": "That's all, thank you. Goodbye.",
}
TEST_RATE = 8000
OTHER_MODELS = "Try another --voice or --vosk-model"


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


@dataclass(frozen=True)
class Finding:
    subject: str
    grade: Grade
    text: str


class Checkup:
    def __init__(self, settings: ServeSettings) -> None:
        self._settings = settings
        self._has_sound_database = False
        self._values: ValueRows | None = None
        self._acts: Sequence[str] = ()
        self._speech_model: SpeechModel | None = None
        self._speech: dict[str, Clip] = {}

    def findings(self) -> Iterator[Finding]:
        settings = self._settings
        checks: dict[str, Callable[[], str]] = {
            "variables": machine.check_variables,
            "cache": partial(machine.check_folder, settings.cache_dir, "--cache-dir"),
            "data": partial(machine.check_folder, settings.data_dir, "--data-dir"),
            "database": self._database,
            "line": self._line,
            "recognizer": self._recognizer,
            "voice": self._voice,
            "self-test": self._self_test,
            "microphone": machine.check_microphone,
            "access": partial(machine.check_access, settings),
            "ports": partial(machine.check_ports, settings),
            "capacity": partial(machine.check_capacity, settings),
            "TLS": partial(machine.check_certificates, settings),
        }
        return (_finding(subject, check) for subject, check in checks.items())

    def _database(self) -> str:
        data_dir, url = self._settings.data_dir, self._settings.database_url
        if not has_database(data_dir, url):
            return "none yet: the first start makes one"
        try:
            engine = open_database(data_dir, url)
            with failures_told(engine), reading(engine) as connection:
                is_sqlite = engine.dialect.name == "sqlite"
                if is_sqlite and connection.exec_driver_sql("PRAGMA quick_check").scalar() != "ok":
                    raise UserError(f"{engine.url.database} is damaged")
            engine.dispose()
        except (UserError, DatabaseError) as error:
            remedy = (
                "See that it is running, and that --database-url is right"
                if url
                else "See that this user owns it. If it is damaged, move it away and use restore"
            )
            raise UserError(f"{_cause(error)}. {remedy}") from error
        self._has_sound_database = True
        return str(engine.url.set(query={}))

    def _line(self) -> str:
        with open_backend(self._settings, is_scratch=not self._has_sound_database) as backend:
            values = backend.agent.values()
        line = load_line(self._settings.line, self._settings.cache_dir)
        self._values, self._acts = values, line.acts
        return f"{line.name}, {len(line.acts)} speech acts"

    def _recognizer(self) -> str:
        settings = self._settings
        model = find_speech_model(
            settings, settings.cache_dir, may_fall_back=settings.host.is_loopback
        )
        try:
            importlib.import_module(model.name)
        except OSError as error:
            raise UserError(f"{error}. On Debian: apt install libatomic1") from error
        ensure_adapted(model, settings)
        self._speech_model = model
        if model.warning:
            raise ShortcomingError(model.warning)
        return f"{model.name} {model.vosk_folder or ''}".strip()

    def _voice(self) -> str:
        choice = choose_voice(self._settings, self._settings.cache_dir)
        self._speech = asyncio.run(_spoken(Voice(choice, self._settings.cache_dir)))
        if choice.warning:
            raise ShortcomingError(choice.warning)
        return f"{choice.engine} {choice.voice or ''}".strip()

    def _self_test(self) -> str:
        if self._values is None or not (self._speech_model and self._speech):
            raise ShortcomingError("not run: it needs the line, the recognizer and the voice")
        meanings = asyncio.run(self._heard(self._speech_model, self._values))
        return judge_self_test({act: meanings[act] for act in meanings if act in self._acts})

    async def _heard(self, model: SpeechModel, values: ValueRows) -> dict[str, Meaning]:
        worker = await ready_hearing(self._settings, model, values)
        try:
            return {act: await worker.call(_hear, clip) for act, clip in self._speech.items()}
        finally:
            await worker.close()


def judge_self_test(meanings: dict[str, Meaning]) -> str:
    """`meanings` are what the line made of the test sentences, by their true acts."""
    if not meanings:
        raise ShortcomingError(f"the line has none of the acts {', '.join(TEST_SENTENCES)}")
    missed = [act for act, heard in meanings.items() if heard.act != act or not heard.accepted]
    shown = (missed or list(meanings))[0]
    result = (
        f"{len(meanings) - len(missed)} of {len(meanings)} sentences understood. "
        f'The voice said "{TEST_SENTENCES[shown]}" and the line heard "{meanings[shown].text}"'
    )
    if missed:
        failure = UserError if len(missed) == len(meanings) else ShortcomingError
        raise failure(f"{result}. {OTHER_MODELS}")
    return result


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, Grade.OK, check())
    except ShortcomingError as shortcoming:
        return Finding(subject, Grade.WARNING, str(shortcoming))
    except UserError as error:
        return Finding(subject, Grade.PROBLEM, " ".join(str(error).split()))
    except OSError as error:
        remedy = "See that this user may use it, and that its disk has room"
        return Finding(subject, Grade.PROBLEM, f"{error}. {remedy}")
    except (WorkerError, WorkerLostError, subprocess.CalledProcessError) as error:
        cause = str(error).strip().splitlines()[-1].rstrip(".")
        return Finding(subject, Grade.PROBLEM, f"{cause}. A model may be damaged. {OTHER_MODELS}")


def _cause(error: Exception) -> str:
    return str(getattr(error, "orig", error)).strip().rstrip(".")


def _hear(hearing: Hearing, clip: Clip) -> Meaning:
    return hearing.understanding.understand(clip, None, date.today())


async def _spoken(voice: Voice) -> dict[str, Clip]:
    try:
        return {
            act: Clip(await voice.say(Phrase(text, text, private=True), TEST_RATE), TEST_RATE)
            for act, text in TEST_SENTENCES.items()
        }
    finally:
        await voice.close()
