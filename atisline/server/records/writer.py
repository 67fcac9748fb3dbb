"""Storing notes, in a thread of its own. While it cannot, they wait and calls go on."""

import contextlib
import logging
import queue
import threading
import time
from collections.abc import Iterator
from typing import Self

from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import OperationalError

from atisline.dialog.turns import Caller
from atisline.server import metrics
from atisline.server.records import rows
from atisline.server.records.model import Outcome, Trouble
from atisline.server.records.notes import CallNote, Notetaker, TurnNote
from atisline.server.records.reading import is_of_turn
from atisline.storage.database import writing
from atisline.storage.tables import calls, recordings, turns

MAX_WAITING = 1000
BATCH_SECONDS = 0.5
RETRY_SECONDS = 2
SWEEP_SECONDS = 600
EXPIRED_AT_ONCE = 200  # bookings wait for the same lock
COMPLAINT_SECONDS = 60
CLOSING_SECONDS = 5

Entry = tuple[CallNote, TurnNote | None]

log = logging.getLogger(__name__)


class RecordWriter:
    def __init__(
        self, engine: Engine, retention_days: float, max_call_seconds: float, *, with_audio: bool
    ) -> None:
        self._engine, self._with_audio = engine, with_audio
        self._retention_seconds, self._max_call_seconds = 86400 * retention_days, max_call_seconds
        self._waiting: queue.Queue[Entry] = queue.Queue(MAX_WAITING)
        self._unstored: list[Entry] = []
        self._closing, self._has_work = threading.Event(), threading.Event()
        self._next_sweep = self._next_complaint = 0.0

    def notetaker(self, caller: Caller, front_end: str, sample_rate: int) -> Notetaker:
        call = CallNote(caller, front_end, sample_rate, time.time())
        return Notetaker(call, self.keep, with_audio=self._with_audio)

    def keep(self, call: CallNote, turn: TurnNote | None) -> None:
        try:
            self._waiting.put_nowait((call, turn))
        except queue.Full:
            self._lose(1, "too many are waiting for the database")
        self._has_work.set()

    @contextlib.contextmanager
    def running(self) -> Iterator[Self]:
        thread = threading.Thread(target=self._run, name="records", daemon=True)
        thread.start()
        try:
            yield self
        finally:
            self._closing.set()
            self._has_work.set()
            thread.join(CLOSING_SECONDS)

    def flush(self) -> None:
        """Notes that meet a lost database or a full disk are tried again, before any others."""
        if self._try_to_store():
            self._unstored = [self._waiting.get_nowait() for _ in range(self._waiting.qsize())]
            for _, turn in self._unstored:
                _measure(turn)
            self._try_to_store()

    def sweep(self, now: float) -> bool:
        """Delete some expired calls, and close those of a server that died. True if more remain."""
        limit = now - self._retention_seconds
        is_expired = (calls.c.hour <= limit // 3600) & (calls.c.began_at < int(limit))
        has_ended = calls.c.outcome != Outcome.LIVE
        some = select(calls.c.position).where(is_expired, has_ended).limit(EXPIRED_AT_ONCE)
        is_too_long = calls.c.began_at < int(now - self._max_call_seconds - SWEEP_SECONDS)
        orphans = calls.update().where(calls.c.outcome == Outcome.LIVE, is_too_long)
        with writing(self._engine) as connection:
            connection.execute(orphans.values(outcome=Outcome.FAILED))
            deleted = connection.execute(calls.delete().where(calls.c.position.in_(some)))
            return deleted.rowcount == EXPIRED_AT_ONCE

    def _run(self) -> None:
        while not self._closing.wait(RETRY_SECONDS if self._unstored else BATCH_SECONDS):
            self._has_work.clear()
            self.flush()
            if time.monotonic() >= self._next_sweep:
                self._next_sweep = time.monotonic() + SWEEP_SECONDS
                try:
                    if self.sweep(time.time()):
                        self._next_sweep = 0.0
                except Exception as error:
                    log.error("Old call records could not be deleted: %s", _cause(error))
            if not (self._unstored or self._closing.is_set()):
                self._has_work.wait(self._next_sweep - time.monotonic())
        self.flush()

    def _try_to_store(self) -> bool:
        try:
            if self._unstored and self._retention_seconds:
                self._store(self._unstored)
        except OperationalError as error:
            self._complain("Call records are waiting for the database", error.orig)
            return False
        except Exception as error:
            self._lose(len(self._unstored), _cause(error))
        self._unstored = []
        return True

    def _store(self, entries: list[Entry]) -> None:
        """The rows are made first, so that SQLite's lock is held only to write them."""
        latest = {call.caller.call_id: call for call, _ in entries}
        call_rows = [rows.call_row(call) for call in latest.values()]
        turn_rows, sound_rows, corrected = [], [], []
        for call, note in entries:
            if note is None:
                continue
            record = rows.turn_record(call, note)
            key = {"call_id": call.caller.call_id, "number": note.number}
            turn_rows.append(key | {"trouble": note.trouble, "detail": rows.pack(record)})
            if record.has_audio:
                sound_rows.append(key | {"flac": rows.flac(call, note)})
            if note.corrects and len(call.said) > 1:
                corrected.append((call.caller.call_id, note.number - 1))
        with writing(self._engine, alone=False) as connection:
            for row in call_rows:
                if not connection.execute(
                    calls.update().where(calls.c.id == row["id"]), row
                ).rowcount:
                    connection.execute(calls.insert(), row)
            for table, new_rows in ((turns, turn_rows), (recordings, sound_rows)):
                if new_rows:
                    connection.execute(table.insert(), new_rows)
            for call_id, number in corrected:
                _mark_corrected(connection, call_id, number)

    def _lose(self, count: int, cause: object) -> None:
        metrics.LOST_RECORDS.inc(count)
        self._complain("Call records are being lost", cause)

    def _complain(self, trouble: str, cause: object) -> None:
        if time.monotonic() >= self._next_complaint:
            self._next_complaint = time.monotonic() + COMPLAINT_SECONDS
            log.error("%s, though calls go on: %s", trouble, cause)


def _cause(error: Exception) -> object:
    """The database's own words. Any other error's could quote what a caller said."""
    return getattr(error, "orig", type(error).__name__)


def _measure(turn: TurnNote | None) -> None:
    if turn and turn.meaning:
        metrics.TURNS.labels(turn.trouble or "understood").inc()
        if stages := turn.stages:
            metrics.DELAY.observe(sum(stages.values()))
            for stage, seconds in stages.items():
                metrics.STAGES.labels(stage).observe(seconds)


def _mark_corrected(connection: Connection, call_id: str, number: int) -> None:
    that_turn = is_of_turn(turns, call_id, number)
    detail = connection.scalar(select(turns.c.detail).where(that_turn))
    if detail and rows.unpack(detail).understood:
        connection.execute(turns.update().where(that_turn).values(trouble=Trouble.CORRECTED))
