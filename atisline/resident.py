"""A worker's side of the pipe, apart from the server's so that it loads no asyncio."""

import contextlib
import ctypes
import os
import pickle
import platform
import signal
import struct
import sys
import traceback

from atisline.errors import UserError

LENGTH = struct.Struct("!I")
# Each worker is one thread of work: libraries' own pools would only fight over the cores.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
IDLE_SECONDS = 5
HAS_GLIBC = platform.libc_ver()[0] == "glibc"


class WorkerError(Exception):
    """A request failed. The message is the child's traceback."""


def return_free_memory() -> None:
    if HAS_GLIBC:
        ctypes.CDLL(None).malloc_trim(0)


def framed(message: object) -> bytes:
    payload = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(payload)) + payload


def serve_requests() -> None:
    """It ends when the parent closes the pipe, or dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # some engines print, which must not end up among the answers
    # A service manager may tell every process to stop, while calls have yet to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(int(sys.argv[2]))
    if HAS_GLIBC:
        signal.signal(signal.SIGALRM, lambda *_: return_free_memory())
    resident: object = None
    while header := sys.stdin.buffer.read(LENGTH.size):
        payload = sys.stdin.buffer.read(*LENGTH.unpack(header))
        answer: object = None
        try:
            if resident is None:
                resident = pickle.loads(payload)()
            else:
                method, arguments = pickle.loads(payload)
                answer = method(resident, *arguments)
        except UserError as error:
            answer = UserError(str(error))
        except Exception:
            answer = WorkerError(traceback.format_exc())
        answers.write(framed(answer))
        answers.flush()
        if HAS_GLIBC:
            signal.alarm(IDLE_SECONDS)


if __name__ == "__main__":
    # Under its real name, so that the parent can unpickle this module's errors.
    from atisline import resident

    with contextlib.suppress(BrokenPipeError):
        resident.serve_requests()
