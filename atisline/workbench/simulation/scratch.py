"""A throwaway line with the operator's timetable, and nothing else of theirs."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Engine

from atisline.errors import UserError
from atisline.lines.atis.bookings import records
from atisline.lines.atis.bookings.model import Booking, Status
from atisline.lines.dialogs import read_line_settings
from atisline.lines.folders import find_line
from atisline.server.offline import OfflineLine
from atisline.server.settings import Settings
from atisline.storage import tables
from atisline.storage.backup import copy_tables
from atisline.storage.database import SQLITE_FILE, open_database, reading, writing
from atisline.workbench.simulation.goals import Goal

TIMETABLE_TABLES = (
    tables.timetables,
    tables.live_timetable,
    tables.flights,
    tables.airports,
    tables.cities,
    tables.airlines,
    tables.aircraft,
    tables.codes,
    tables.ground_transport,
)
CALLERS_TABLES = (tables.outbox, tables.wrong_guesses, tables.booked_legs, tables.bookings)


@contextmanager
def scratch_line(settings: Settings) -> Iterator[OfflineLine]:
    """Its clock stands still, so that a run over midnight has one today."""
    now = settings.clock(read_line_settings(find_line(settings.line), settings).time_zone)
    with tempfile.TemporaryDirectory(prefix="atisline-simulation-") as folder:
        if settings.database_url or (settings.data_dir / SQLITE_FILE).exists():
            _copy_timetable(settings, Path(folder))
        scratch = {"data_dir": Path(folder), "database_url": None, "webhook_url": None}
        stopped = {"today": now.date(), "now": now.time()}
        line = OfflineLine(settings.model_copy(update={**scratch, **stopped}))
        try:
            if not line.backend.profile.takes_bookings:
                raise UserError(f"simulated callers book flights, which {settings.line} does not")
            yield line
        finally:
            line.backend.engine.dispose()


def _copy_timetable(settings: Settings, folder: Path) -> None:
    source = open_database(settings.data_dir, settings.database_url, read_only=True)
    copy = open_database(folder)
    with reading(source) as old, writing(copy) as new:
        copy_tables(old, new, TIMETABLE_TABLES)
    source.dispose()
    copy.dispose()


def clear(engine: Engine) -> None:
    """Forget the last caller, so that no call depends on another."""
    with writing(engine) as connection:
        for table in CALLERS_TABLES:
            connection.execute(table.delete())


def hold(engine: Engine, goal: Goal) -> None:
    """Store the booking that the caller rings about, if there is one."""
    if goal.held:
        status = Status.REQUESTED if goal.held.is_request else Status.CONFIRMED
        booking = Booking(goal.code, status, goal.held, None, False, 1, datetime.now(UTC))
        with writing(engine) as connection:
            records.insert_booking(connection, booking, goal.code)


def stored_bookings(engine: Engine) -> list[Booking]:
    with reading(engine) as connection:
        return records.read_bookings(connection)
