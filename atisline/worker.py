"""An object that lives in a child process, so that it can neither block nor crash the server.

`ProcessPoolExecutor` would do, but passes each request through two threads, and a busy line makes
hundreds a second. Requests are pickled only through the pipes between a process and its own child.
"""

import asyncio
import contextlib
import math
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, TypeVarTuple

from atisline.resident import LENGTH, ONE_THREAD, framed

Resident = TypeVar("Resident")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# glibc hands large blocks back to the system at once, and fetching them again takes a quarter of
# Piper's time. So they are kept, until the worker has been idle for a while.
KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "GLIBC_TUNABLES": "glibc.malloc.mxfast=0",  # Vosk is 3% quicker if small blocks merge at once
}
# Or numpy has the heap around its large arrays kept in pages of 2 MB, which are seldom all free.
SMALL_PAGES = {"NUMPY_MADVISE_HUGEPAGE": "0"}
WATCH_SECONDS = 1


class WorkerLostError(Exception):
    """The process died, or was ended because it hung."""


class Worker(Generic[Resident]):
    """Answers requests one at a time, in order. Once it is lost, start another."""

    def __init__(self, name: str, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._name = name
        self._process, self._requests = process, process.stdin
        self._waiting: deque[tuple[asyncio.Future[Any], float]] = deque()
        self._silent_seconds = 0.0
        self._watchdog: asyncio.TimerHandle | None = None
        self._reader = asyncio.create_task(self._read_answers(process.stdout))

    @classmethod
    async def start(cls, name: str, create: Callable[[], Resident], *, niceness: int = 0) -> Self:
        """Return once `create` has run in the new process."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "atisline.resident", name, str(niceness)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=os.environ | ONE_THREAD | KEEP_MEMORY | SMALL_PAGES,
            # Ctrl-C is for the server, which ends its workers in order. A session of their own
            # would do that too, but Linux shares the CPU out by session, whatever the niceness.
            process_group=0,
        )
        worker = cls(name, process)
        try:
            await worker._request(create)
        except BaseException:
            await worker.close()
            raise
        return worker

    @property
    def is_alive(self) -> bool:
        return not self._reader.done()

    async def call(
        self,
        method: Callable[[Resident, *Arguments], Result],
        *arguments: *Arguments,
        within: float = math.inf,
    ) -> Result:
        """Run a method of the resident. A process that spends `within` seconds on it is ended."""
        result: Result = await self._request((method, arguments), within)
        return result

    async def close(self) -> None:
        self._kill()
        await asyncio.shield(self._reader)
        await self._process.wait()

    def _kill(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()

    def _watch(self) -> None:
        """It counts its own beats, so that a pause of the whole machine is not taken for a hang."""
        self._watchdog = None
        if self._waiting:
            if self._silent_seconds >= self._waiting[0][1]:
                self._kill()
            self._silent_seconds += WATCH_SECONDS
            self._watchdog = asyncio.get_running_loop().call_later(WATCH_SECONDS, self._watch)

    def _request(self, request: object, within: float = math.inf) -> asyncio.Future[Any]:
        if not self.is_alive:
            raise WorkerLostError(f"the {self._name} process has ended")
        self._requests.write(framed(request))
        answer = asyncio.get_running_loop().create_future()
        self._waiting.append((answer, within))
        if self._watchdog is None:
            self._watch()
        return answer

    async def _read_answers(self, answers: asyncio.StreamReader) -> None:
        with contextlib.suppress(asyncio.IncompleteReadError):
            while True:
                [length] = LENGTH.unpack(await answers.readexactly(LENGTH.size))
                self._deliver(pickle.loads(await answers.readexactly(length)))
        while self._waiting:
            self._deliver(WorkerLostError(f"the {self._name} process has ended"))

    def _deliver(self, answer: object) -> None:
        (future, _), self._silent_seconds = self._waiting.popleft(), 0.0
        if future.cancelled():
            return
        if isinstance(answer, Exception):
            future.set_exception(answer)
        else:
            future.set_result(answer)
