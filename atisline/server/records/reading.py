"""Finding stored calls, and deleting them."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, select

from atisline.server.records import rows
from atisline.server.records.model import CallRecord, CallSummary, Outcome, Trouble, TurnRecord
from atisline.storage.tables import calls, labels, recordings, turns

MAX_TERMS = 8


def find_calls(
    connection: Connection,
    *,
    search: str = "",
    outcome: Outcome | None = None,
    question: str | None = None,
    before: int | None = None,
    limit: int,
) -> list[CallSummary]:
    """The latest first. Each word of `search` must be among those said or gathered."""
    conditions = [calls.c.words.contains(term) for term in rows.search_terms(search)[:MAX_TERMS]]
    if outcome:
        conditions.append(calls.c.outcome == outcome)
    if question:
        conditions.append(calls.c.question == question)
    if before is not None:
        conditions.append(calls.c.position < before)
    # Positions first: where an index finds many, only they are sorted and not whole rows.
    latest = calls.c.position.desc()
    page = select(calls.c.position).where(*conditions).order_by(latest).limit(limit)
    found = select(calls).where(calls.c.position.in_(page)).order_by(latest)
    return [CallSummary(**row._asdict()) for row in connection.execute(found)]


def read_call(connection: Connection, call_id: str) -> CallRecord | None:
    if (row := connection.execute(select(calls).where(calls.c.id == call_id)).first()) is None:
        return None
    its_turns = select(turns).where(turns.c.call_id == call_id).order_by(turns.c.number)
    transcript = list(map(turn_of, connection.execute(its_turns)))
    return CallRecord(**row._asdict(), transcript=transcript)


def is_of_turn(table: Table, call_id: str, number: int | None) -> ColumnElement[bool]:
    return (table.c.call_id == call_id) & (table.c.number == number)


def turn_of(row: Row[Any]) -> TurnRecord:
    record = rows.unpack(row.detail)
    record.trouble = Trouble(row.trouble) if row.trouble else None
    return record


def read_recording(connection: Connection, call_id: str, number: int) -> bytes | None:
    that_turn = is_of_turn(recordings, call_id, number)
    flac: bytes | None = connection.scalar(select(recordings.c.flac).where(that_turn))
    return flac


def delete_call(connection: Connection, call_id: str) -> bool:
    """With its turns, recordings and labels. The labels may be all that is left of it."""
    deletions = (
        labels.delete().where(labels.c.call_id == call_id),
        calls.delete().where(calls.c.id == call_id),
    )
    return sum(connection.execute(deletion).rowcount for deletion in deletions) > 0
