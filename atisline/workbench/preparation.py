"""Doing ahead all that a first start would do."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from atisline.dialog.turns import Phrase
from atisline.recognizer.opening import SpeechModel, find_speech_model
from atisline.server.adapting import ensure_adapted
from atisline.server.backend import Backend, ValueRows
from atisline.server.hearing import Hearing
from atisline.server.settings import Settings
from atisline.storage.database import has_database
from atisline.tts.engines import VoiceEngine
from atisline.tts.speaker import choose_voice
from atisline.tts.voice import Voice
from atisline.worker import Worker


def prepare(settings: Settings, *, with_phrases: bool) -> None:
    """A model that cannot be had is an error here, since nothing would fetch it later."""
    cache_dir = settings.cache_dir
    is_new = not has_database(settings.data_dir, settings.database_url)
    with open_backend(settings, is_scratch=is_new) as backend:
        values, phrases = backend.agent.values(), backend.stock_phrases()
    model = find_speech_model(settings, cache_dir, may_fall_back=False)
    insisting = settings.model_copy(update={"tts": settings.tts or VoiceEngine.PIPER})
    voice = Voice(choose_voice(insisting, cache_dir), cache_dir)
    ensure_adapted(model, settings)
    asyncio.run(_compile(settings, model, values))
    asyncio.run(_render(voice, phrases if with_phrases else phrases[:1]))


@contextmanager
def open_backend(settings: Settings, *, is_scratch: bool) -> Iterator[Backend]:
    """A new database that was left behind might have the wrong owner, or end up in an image."""
    with tempfile.TemporaryDirectory() as scratch:
        if is_scratch:
            settings = settings.model_copy(update={"data_dir": Path(scratch), "database_url": None})
        backend = Backend(settings)
        try:
            yield backend
        finally:
            backend.engine.dispose()


async def ready_hearing(
    settings: Settings, model: SpeechModel, values: ValueRows
) -> Worker[Hearing]:
    """A hearing process like the server's, so that it compiles just what that will look for."""
    worker = await Worker[Hearing].start("hearing", partial(Hearing, settings))
    try:
        await worker.call(Hearing.prepare, model, values)
    except BaseException:
        await worker.close()
        raise
    return worker


async def _compile(settings: Settings, model: SpeechModel, values: ValueRows) -> None:
    await (await ready_hearing(settings, model, values)).close()


async def _render(voice: Voice, phrases: list[Phrase]) -> None:
    rendering, total = asyncio.create_task(voice.render_ahead(phrases)), 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Rendering phrases", total=None)
        while not rendering.done():
            await asyncio.wait([rendering], timeout=1)
            total = max(total, voice.unrendered)
            bar.update(task, total=total, completed=total - voice.unrendered)
    await rendering
