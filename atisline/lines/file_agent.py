"""What the lines that only answer from a file have in common."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Generic, NoReturn, TypeVar

from atisline.dialog.agent import Errand
from atisline.dialog.saying import Words
from atisline.errors import UserError

Content = TypeVar("Content")
Built = TypeVar("Built")

log = logging.getLogger(__name__)


class FollowedFile(Generic[Built]):
    """What is built from a file that may be edited. After a faulty edit, the last good stays."""

    def __init__(
        self, path: Path, read: Callable[[], Content], build: Callable[[Content], Built]
    ) -> None:
        self._path, self._read, self._build = path, read, build
        self._lock = threading.Lock()
        self._stamp = self._read_stamp()
        self._content = read()
        self.current = build(self._content)
        self.version = 0

    def refresh(self) -> int:
        """Read the file if it has been saved, and tell how often its content has changed."""
        with self._lock:
            if (stamp := self._read_stamp()) != self._stamp:
                self._stamp = stamp
                try:
                    if (content := self._read()) != self._content:
                        self.current, self._content = self._build(content), content
                        self.version += 1
                except UserError as error:
                    log.error("Calls are still answered from the file as it was: %s", error)
            return self.version

    def _read_stamp(self) -> tuple[int, int, int] | None:
        try:
            status = self._path.stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_ctime_ns


class FileAgent(Generic[Built]):
    """The part of a `LineAgent` that follows from its writing nothing."""

    takes_bookings = False

    def __init__(self, file: FollowedFile[Built]) -> None:
        self._file = file

    def version(self) -> int:
        return self._file.refresh()

    def commit(self, task: Errand, now: datetime) -> NoReturn:
        raise AssertionError("this line writes nothing")

    def left_undone(self, task: Errand) -> Words:
        return ()

    def running(self) -> AbstractContextManager[None]:
        return nullcontext()
