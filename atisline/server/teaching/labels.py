"""The queue of troubled turns, and the operator's labels."""

import time
from datetime import datetime
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, func, select

from atisline.models.example import Example
from atisline.models.meaning import MAX_TEXT_LENGTH
from atisline.server.records import masking
from atisline.server.records.model import CALL_ID_PATTERN, Trouble, TurnRecord
from atisline.server.records.reading import is_of_turn, turn_of
from atisline.storage.tables import labels, turns

CallId = Annotated[str, Field(pattern=CALL_ID_PATTERN)]
Name = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]
TurnNumber = Annotated[int, Field(ge=0, lt=2**31)]


class NewLabel(BaseModel):
    text: str = Field(pattern=r"^[^\x00]+$", max_length=MAX_TEXT_LENGTH)
    act: Name
    tags: list[Name] = Field(
        max_length=MAX_TEXT_LENGTH, description="O, B-slot or I-slot for each token of the text."
    )
    asked: Name | None = None
    call_id: CallId | None = Field(None, description="With `number`, the turn that it labels.")
    number: TurnNumber | None = None


class Label(NewLabel):
    id: int
    created_at: datetime


class Queued(BaseModel):
    id: int
    call_id: str
    turn: TurnRecord


def queue(
    connection: Connection, trouble: Trouble | None, before: int | None, limit: int
) -> list[Queued]:
    """The latest first."""
    found: list[Row[Any]] = []
    # One kind at a time, since the index has each in order and would have to sort them together.
    for kind in [trouble] if trouble else Trouble:
        waiting = select(turns).where(turns.c.trouble == kind).order_by(turns.c.id.desc())
        waiting = waiting if before is None else waiting.where(turns.c.id < before)
        found += connection.execute(waiting.limit(limit))
    latest = sorted(found, key=lambda row: -row.id)[:limit]
    return [Queued(id=row.id, call_id=row.call_id, turn=turn_of(row)) for row in latest]


def queue_lengths(connection: Connection) -> dict[Trouble, int]:
    count = select(func.count()).select_from(turns)
    return {kind: connection.scalar(count.where(turns.c.trouble == kind)) or 0 for kind in Trouble}


def dismiss(connection: Connection, call_id: str, number: int) -> bool:
    """Take a turn out of the queue. False if there is no such turn."""
    that_turn = is_of_turn(turns, call_id, number)
    return connection.execute(turns.update().where(that_turn).values(trouble=None)).rowcount > 0


def add_label(connection: Connection, label: NewLabel) -> Label:
    """In place of any that its turn had."""
    is_private = any(tag[2:] in masking.PRIVATE_SLOTS for tag in label.tags)
    is_private |= label.asked in masking.PRIVATE_SLOTS
    fields = label.model_dump() | {
        "text": masking.mask_words(label.text, every_number=is_private),
        "created_at": int(time.time()),
    }
    if label.call_id is not None:
        connection.execute(labels.delete().where(is_of_turn(labels, label.call_id, label.number)))
    return _label(connection.execute(labels.insert().values(fields).returning(labels)).one())


def read_labels(
    connection: Connection, before: int | None = None, limit: int | None = None
) -> list[Label]:
    """The latest first."""
    chosen = select(labels).order_by(labels.c.id.desc()).limit(limit)
    chosen = chosen if before is None else chosen.where(labels.c.id < before)
    return list(map(_label, connection.execute(chosen)))


def label_ids(connection: Connection) -> set[int]:
    return set(connection.scalars(select(labels.c.id)))


def delete_label(connection: Connection, label_id: int) -> bool:
    return connection.execute(labels.delete().where(labels.c.id == label_id)).rowcount > 0


def as_example(label: Label) -> Example:
    """With made-up digits where the caller's were masked."""
    random = Random(label.id)
    words: list[str] = []
    tags: list[str] = []
    for token, tag in zip(label.text.split(), label.tags, strict=True):
        said = random.choices(masking.UNITS, k=token.count(masking.DOT)) or [token]
        words += said
        tags += [tag, *[tag.replace("B-", "I-", 1)] * (len(said) - 1)]
    group = f"label: {label.text.casefold()}"
    return Example(" ".join(words), label.act, tuple(tags), label.asked, group)


def _label(row: Row[Any]) -> Label:
    return Label(**row._asdict())
