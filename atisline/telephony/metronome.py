"""One 20 ms timer for all the calls of a front end: it costs far less than a timer each."""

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


class Metronome:
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._listeners: list[OnBeat] = []
        self._number = 0
        self._timer: asyncio.TimerHandle | None = None
        self._selector = self._loop.selector if isinstance(self._loop, BeatingLoop) else None

    def add(self, listener: OnBeat) -> None:
        self._listeners = [*self._listeners, listener]
        if len(self._listeners) == 1:
            self._schedule(int(self._loop.time() / FRAME_SECONDS) + 1)

    def discard(self, listener: OnBeat) -> None:
        self._listeners = [other for other in self._listeners if other != listener]
        if self._listeners:
            return
        if self._selector is not None:
            self._selector.alarms.pop(self._beat, None)
        elif self._timer:
            self._timer.cancel()

    def _schedule(self, number: int) -> None:
        self._number = number
        if self._selector is not None:
            self._selector.alarms[self._beat] = number * FRAME_SECONDS
        else:
            self._timer = self._loop.call_at(number * FRAME_SECONDS, self._ring)

    def _ring(self) -> None:
        self._beat(self._loop.time())

    def _beat(self, now: float) -> bool:
        number, has_work = self._number, False
        if (present := int(now / FRAME_SECONDS)) - number > MAX_CATCH_UP_BEATS:
            number = present
        self._schedule(number + 1)
        for listener in self._listeners:
            try:
                has_work |= listener(number, now)
            except Exception:
                log.exception("a call's sound has stopped")
                self.discard(listener)
                has_work = True
        return has_work


class _BeatingSelector(selectors.DefaultSelector):
    def __init__(self) -> None:
        super().__init__()
        self.alarms: dict[Callable[[float], bool], float] = {}
        self._own_file = [self.fileno()]

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        now = time.monotonic()
        end = math.inf if timeout is None else now + timeout
        while self.alarms:
            soonest = min(self.alarms.values())
            if soonest > now:
                if soonest > end:
                    break
                if select.select(self._own_file, (), (), soonest - now)[0]:
                    return super().select(0)
                now = time.monotonic()
            else:
                end = now  # the loop is behind, and must not starve
            for alarm, due in self.alarms.copy().items():
                if due <= now and alarm(now):
                    end = now
            if (now := time.monotonic()) >= end:
                break
        return super().select(None if end == math.inf else end - now)


class BeatingLoop(asyncio.SelectorEventLoop):
    """Beats while it waits. After 20 ms of sleep the processor's caches are cold, and a whole turn
    of the loop would cost more than the packets do. A metronome works on any other loop too."""

    def __init__(self) -> None:
        self.selector = _BeatingSelector()
        super().__init__(self.selector)
