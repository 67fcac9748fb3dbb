"""The line's voice, behind a phrase cache.

Phrases that were said lately are kept in memory. Only the line's stock phrases are kept on disk,
so nothing that a caller said can be found there.
"""

import asyncio
import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from cachetools import LRUCache
from filelock import AsyncFileLock

from atisline.audio.clip import Clip, Samples
from atisline.cache import content_key
from atisline.dialog.turns import Phrase
from atisline.errors import UserError
from atisline.tts.speaker import Speaker, VoiceChoice
from atisline.worker import Worker, WorkerLostError

MEMORY_BYTES = 24 * 2**20
HUNG_SECONDS = 8
START_SECONDS = 120
KEPT_RATE = 16000
# Only a reply's later phrases are synthesized during a call, so listening goes first.
NICENESS = 4
BACKGROUND_NICENESS = 19

log = logging.getLogger(__name__)


class Voice:
    def __init__(self, choice: VoiceChoice, cache_dir: Path) -> None:
        self.choice = choice
        self.unrendered = 0
        """How many stock phrases are still to be rendered."""
        self.is_mute = False
        """The last try at starting a process failed."""
        self._kept: dict[str, Clip] = {}
        self._folder = cache_dir / "phrases" / choice.key
        self._recent: LRUCache[tuple[str, int], Samples] = LRUCache(MEMORY_BYTES, _size)
        self._worker: Worker[Speaker] | None = None
        self._turn = asyncio.Lock()

    async def start(self) -> Worker[Speaker]:
        if self._worker is None or not self._worker.is_alive:
            try:
                async with asyncio.timeout(START_SECONDS):
                    self._worker = await self._new_worker(NICENESS)
            except Exception:
                self.is_mute = True
                raise
            self.is_mute = False
        return self._worker

    async def tend(self) -> None:
        """Replace a process that has died, before a caller has to wait for that."""
        async with self._turn:
            await self.start()

    async def keep(self, phrases: Iterable[Phrase]) -> None:
        """From now on these need no process, disk or thread."""
        for phrase in phrases:
            self._kept[_script(phrase)] = Clip(await self.say(phrase, KEPT_RATE), KEPT_RATE)

    async def close(self) -> None:
        if self._worker:
            await self._worker.close()

    async def say(self, phrase: Phrase, sample_rate: int) -> Samples:
        if kept := self._kept.get(_script(phrase)):
            return kept.resampled(sample_rate).samples
        key = (_script(phrase), sample_rate)
        samples = self._recent.get(key)
        if samples is None:
            samples = await asyncio.to_thread(self._read_stock, *key)
        if samples is None:
            clip = await self._synthesize(_script(phrase))
            samples = (await asyncio.to_thread(clip.resampled, sample_rate)).samples
        if not phrase.private:
            self._recent[key] = samples
        return samples

    async def render_ahead(self, phrases: Iterable[Phrase]) -> None:
        """Put the missing ones on disk, in order, using only time that calls leave over."""
        missing = await asyncio.to_thread(self._missing, phrases)
        self.unrendered = len(missing)
        if not missing:
            return
        lock = AsyncFileLock(self._folder / "lock")  # other servers may share the folder
        async with await lock.acquire(poll_interval=1):
            worker = await self._new_worker(BACKGROUND_NICENESS)
            try:
                for path, text in missing.items():
                    if not path.exists():
                        await worker.call(Speaker.store, text, path)
                    self.unrendered -= 1
            finally:
                await worker.close()

    def _missing(self, phrases: Iterable[Phrase]) -> dict[Path, str]:
        self._folder.mkdir(parents=True, exist_ok=True)
        texts = {self._path(_script(p)): _script(p) for p in phrases}
        return {path: text for path, text in texts.items() if not path.exists()}

    def _path(self, text: str) -> Path:
        return self._folder / f"{content_key([text])}.flac"

    def _read_stock(self, text: str, sample_rate: int) -> Samples | None:
        path = self._path(text)
        if not path.exists():
            return None
        try:
            return Clip.read(path).resampled(sample_rate).samples
        except UserError as error:
            log.warning("Dropping a damaged phrase from the cache: %s", error)
            path.unlink(missing_ok=True)
            return None

    async def _synthesize(self, text: str) -> Clip:
        # Requests queue here and not in the pipe, so that those of a dropped reply cost nothing.
        async with self._turn:
            try:
                return await (await self.start()).call(Speaker.speak, text, within=HUNG_SECONDS)
            except WorkerLostError as error:
                log.error("%s: starting another", error)
                return await (await self.start()).call(Speaker.speak, text, within=HUNG_SECONDS)

    async def _new_worker(self, niceness: int) -> Worker[Speaker]:
        return await Worker[Speaker].start(
            "voice", partial(Speaker, self.choice), niceness=niceness
        )


def _script(phrase: Phrase) -> str:
    """A closing comma or full stop is heard as the pause that follows, so one sound serves both."""
    return phrase.spoken.rstrip(",.;:")


def _size(samples: Samples) -> int:
    return samples.nbytes
