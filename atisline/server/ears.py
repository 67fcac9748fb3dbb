"""The pool of hearing processes, and each call's place in it."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Protocol

import numpy as np

from atisline.audio.clip import Samples
from atisline.audio.quiet import QuietMeter
from atisline.models.meaning import Meaning
from atisline.recognizer.listener import Activity
from atisline.server.hearing import Guess, Hearing, Sound
from atisline.server.settings import Settings, core_count
from atisline.worker import Worker, WorkerLostError

CALLS_BEFORE_GROWING = 8
HUNG_SECONDS = 10
PLACE_SECONDS = 20  # for a process to start, when none is left
NICENESS = 1  # sending each packet on time goes first
MAX_UNSENT_SOUNDS = 24
MAX_UNSENT_SECONDS = 0.7
LAG_SMOOTHING_SECONDS = 3
MAX_LAG_SECONDS = 0.15  # less is met whenever several callers happen to speak at once
FRESH_LAG_SECONDS = 2

Preparation = Callable[[Worker[Hearing]], Awaitable[None]]
"""Makes a new process ready for calls."""

log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Member:
    worker: Worker[Hearing]
    calls: int = 0
    is_outdated: bool = False
    lag_seconds: float = 0.0
    """How long audio has lately waited for it."""
    fed_at: float = 0.0

    def note_lag(self, seconds: float, now: float) -> None:
        """Weighed by time, and capped: one slow turn holds up every call, but is no overload."""
        weight = min(now - self.fed_at, 1) / LAG_SMOOTHING_SECONDS
        self.lag_seconds += weight * (min(seconds, 2 * MAX_LAG_SECONDS) - self.lag_seconds)
        self.fed_at = now

    @property
    def is_busy(self) -> bool:
        is_lagging = self.calls > 1 and self.lag_seconds > MAX_LAG_SECONDS
        return is_lagging or self.calls >= CALLS_BEFORE_GROWING


class Ears:
    """Starts with one process, since each takes much memory, and grows to one a core under load."""

    def __init__(self, settings: Settings, preparation: Preparation) -> None:
        self._settings, self._preparation = settings, preparation
        self._members: list[_Member] = []
        self._changing = asyncio.Lock()

    @property
    def is_deaf(self) -> bool:
        """No process is left, until another has started."""
        return not self._ready

    @property
    def lag_seconds(self) -> float:
        """That a new call would meet."""
        return min((m.lag_seconds if m.calls else 0.0 for m in self._ready), default=0.0)

    async def tend(self) -> None:
        """Replace what has died, end what is outdated and idle, and grow if that would help."""
        for member in self._members:
            # Calls that type or hold send no audio, and would leave an old figure standing.
            if asyncio.get_running_loop().time() - member.fed_at > FRESH_LAG_SECONDS:
                member.lag_seconds = 0.0
        async with self._changing:
            for member in list(self._members):
                if not member.worker.is_alive or (member.is_outdated and not member.calls):
                    self._members.remove(member)
                    await member.worker.close()
            is_busy = all(member.is_busy for member in self._ready)
            if is_busy and len(self._ready) < core_count():
                self._members.append(await self._new_member())

    async def renew(self) -> None:
        """Hear new calls with the present values and model. The others keep their process."""
        async with self._changing:
            newcomer = await self._new_member()
            for member in self._members:
                member.is_outdated = True
            self._members.append(newcomer)

    async def take_place(self) -> _Member:
        if not self._ready:
            async with asyncio.timeout(PLACE_SECONDS):
                await self.tend()
        member = min(self._ready, key=lambda member: member.calls)
        member.calls += 1
        return member

    async def close(self) -> None:
        await asyncio.gather(*(member.worker.close() for member in self._members))

    @property
    def _ready(self) -> list[_Member]:
        return [m for m in self._members if m.worker.is_alive and not m.is_outdated]

    async def _new_member(self) -> _Member:
        create = partial(Hearing, self._settings)
        worker = await Worker[Hearing].start("hearing", create, niceness=NICENESS)
        try:
            await self._preparation(worker)
        except BaseException:
            await worker.close()
            raise
        return _Member(worker)


class Source(Protocol):
    """Where an ear's sound comes from: a `Leg`, or a file."""

    sample_rate: int
    hears_itself: bool


class Ear:
    """One call's listener. After a WorkerLostError, `begin` finds it another process."""

    _member: _Member

    def __init__(
        self, ears: Ears, call_id: str, leg: Source, clock: Callable[[], datetime]
    ) -> None:
        self._ears, self._id, self._leg, self._clock = ears, call_id, leg, clock
        self._has_place = False
        self._asked: str | None = None
        self._words = ""
        self._said: deque[Sound] = deque(maxlen=MAX_UNSENT_SOUNDS)
        self._unsent: list[Samples] = []
        self._meter = QuietMeter(leg.sample_rate)
        self.activity = Activity(0.0, 0.0)

    async def begin(self, asked: str | None) -> None:
        if not (self._has_place and self._member.worker.is_alive):
            self._member, self._has_place = await self._ears.take_place(), True
            call = (self._id, self._leg.sample_rate, self._leg.hears_itself)
            await self._member.worker.call(Hearing.join, *call, within=HUNG_SECONDS)
        self._asked, self._words, self.activity = asked, "", Activity(0.0, 0.0)
        await self._member.worker.call(Hearing.begin, self._id, asked, within=HUNG_SECONDS)

    def expect_echo(self, samples: Samples, position: int | None) -> None:
        self._said.append((samples, position))

    async def feed(self, samples: Samples, *, wants_words: bool) -> str | None:
        """The words so far, if they are wanted and have changed."""
        self._unsent.append(samples)
        if self._meter.is_quiet(samples) and self._may_wait():
            silence = self.activity.silence_seconds + len(samples) / self._leg.sample_rate
            self.activity = replace(self.activity, silence_seconds=silence)
            return None
        member, loop, said = self._member, asyncio.get_running_loop(), list(self._said)
        samples, self._unsent = np.concatenate(self._unsent), []
        self._said.clear()
        start = loop.time()
        self.activity, words = await member.worker.call(
            Hearing.feed, self._id, samples, said, wants_words, within=HUNG_SECONDS
        )
        member.note_lag(loop.time() - start, loop.time())
        if not words or words == self._words:
            return None
        self._words = words
        return words

    def _may_wait(self) -> bool:
        """Until a turn has speech in it, its quiet is not worth waking the process for."""
        seconds = sum(map(len, self._unsent)) / self._leg.sample_rate
        has_room = seconds < MAX_UNSENT_SECONDS and len(self._said) < MAX_UNSENT_SOUNDS // 2
        return has_room and not self.activity.speech_seconds

    async def guess(self) -> Guess | None:
        today = self._clock().date()
        return await self._member.worker.call(Hearing.guess, self._id, today, within=HUNG_SECONDS)

    async def read(self, text: str) -> Meaning:
        return await self._member.worker.call(
            Hearing.read, text, self._asked, self._clock().date(), within=HUNG_SECONDS
        )

    async def close(self) -> None:
        if self._has_place:
            self._member.calls -= 1
            with contextlib.suppress(WorkerLostError):
                await self._member.worker.call(Hearing.leave, self._id, within=HUNG_SECONDS)
