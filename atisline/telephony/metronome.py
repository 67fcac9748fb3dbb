"""One 20 ms timer for all calls: it costs far less than a timer each."""

import asyncio
import logging
import math
import select
import selectors
import time
from collections.abc import Callable

FRAME_SECONDS = 0.02
# After a longer stall the missed beats are skipped: a burst would overflow the far end's buffer.
MAX_CATCH_UP_BEATS = 5

OnBeat = Callable[[int, float], bool]
"""Takes the beat's number, which keeps step with the clock, and the time.

It returns whether it may have given the event loop something to do.
"""

log = logging.getLogger(__name__)


def get_metronome() -> "Metronome":
    """For the running loop, of whatever kind."""
    loop = asyncio.get_running_loop()
    return loop.metronome if isinstance(loop, BeatingLoop) else _TimerMetronome()


class Metronome:
    def __init__(self) -> None:
        self._listeners: list[OnBeat] = []
        self._number = 0
        self.due = math.inf

    def add(self, listener: OnBeat) -> None:
        if not self._listeners:
            self._number = int(time.monotonic() / FRAME_SECONDS) + 1
            self.due = self._number * FRAME_SECONDS
        self._listeners = [*self._listeners, listener]

    def discard(self, listener: OnBeat) -> None:
        self._listeners = [other for other in self._listeners if other != listener]
        if not self._listeners:
            self.due = math.inf

    def beat(self) -> bool:
        now, number, has_work = time.monotonic(), self._number, False
        if now - self.due > (MAX_CATCH_UP_BEATS + 1) * FRAME_SECONDS:
            number = int(now / FRAME_SECONDS)
        self._number, self.due = number + 1, (number + 1) * FRAME_SECONDS
        for listener in self._listeners:
            try:
                has_work |= listener(number, now)
            except Exception:
                log.exception("a call's sound has stopped")
                self.discard(listener)
                has_work = True
        return has_work


class _TimerMetronome(Metronome):
    _is_set = False

    def add(self, listener: OnBeat) -> None:
        super().add(listener)
        if not self._is_set:
            self._ring()

    def _ring(self) -> None:
        if self._is_set and self.due <= time.monotonic():
            self.beat()
        self._is_set = self.due < math.inf
        if self._is_set:
            asyncio.get_running_loop().call_at(self.due, self._ring)


class _BeatingSelector(selectors.DefaultSelector):
    def __init__(self, metronome: Metronome) -> None:
        super().__init__()
        self._metronome, self._own_file = metronome, [self.fileno()]

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        end = math.inf if timeout is None else time.monotonic() + timeout
        while (due := self._metronome.due) < end:
            wait = due - time.monotonic()
            has_events = wait > 0 and select.select(self._own_file, (), (), wait)[0]
            # A beat that is late ends the wait too, so that beats cannot starve the sockets.
            if has_events or self._metronome.beat() or wait <= 0:
                return super().select(0)
        return super().select(None if timeout is None else end - time.monotonic())


class BeatingLoop(asyncio.SelectorEventLoop):
    """Beats while it waits: after 20 ms of sleep the processor's caches are cold, and a whole turn
    of the loop would cost as much as sending the packet."""

    def __init__(self) -> None:
        self.metronome = Metronome()
        super().__init__(_BeatingSelector(self.metronome))
