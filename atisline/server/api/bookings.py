"""/api/bookings."""

import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel
from sqlalchemy import ColumnElement, Engine, func, or_, select, tuple_

from atisline.lines.atis.bookings import export
from atisline.lines.atis.bookings.model import Booking, Disruption, Status
from atisline.lines.atis.bookings.records import read_bookings
from atisline.server.api import common
from atisline.server.api.common import Limit, Search
from atisline.server.guard import Guard
from atisline.storage.database import reading
from atisline.storage.tables import bookings

EXPORTED_AT_ONCE = 200
MAX_TERMS = 4


class BookedFlight(BaseModel):
    trip: str
    airline: str
    number: int
    origin: str
    destination: str
    departs: str
    arrives: str
    cabin: str
    fare: str | None


class BookingRecord(BaseModel):
    code: str
    status: Status
    disruption: Disruption | None
    surname: str
    surname_confirmed: bool
    phone: str
    passengers: int
    total: str | None
    flights: list[BookedFlight]
    demonstration: bool
    revision: int
    created_at: datetime


def bookings_router(engine: Engine, guard: Guard) -> APIRouter:
    router = APIRouter(**common.for_operator(guard, "Bookings"))

    @router.get("/bookings")
    def list_bookings(
        search: Search = "",
        status: Status | None = None,
        before: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}$")] = None,
        limit: Limit = 25,
    ) -> list[BookingRecord]:
        """By code, surname or phone, the latest first. For the next page, give the last `code`."""
        found = _page(engine, _matching(search, status), before, limit)
        return [BookingRecord(**export.as_json(booking)) for booking in found]

    @router.get(
        "/bookings.csv",
        response_class=StreamingResponse,
        responses={200: {"content": {"text/csv": {}}}},
    )
    def export_bookings(search: Search = "", status: Status | None = None) -> StreamingResponse:
        """Every booking that matches, for a spreadsheet."""
        pieces = _csv(engine, _matching(search, status))
        return StreamingResponse(pieces, 200, common.attachment("bookings.csv"), "text/csv")

    return router


def _matching(search: str, status: Status | None) -> list[ColumnElement[bool]]:
    conditions = [bookings.c.status == status] if status else []
    # "(617) 555-0100" is one number.
    for term in re.findall(r"\d[\d ().-]*|[^\W\d_]+", search.lower())[:MAX_TERMS]:
        if digits := re.sub(r"\D", "", term):
            conditions.append(
                or_(bookings.c.code.contains(digits), bookings.c.phone.contains(digits))
            )
        else:
            conditions.append(func.lower(bookings.c.surname).contains(term))
    return conditions


def _page(
    engine: Engine, conditions: list[ColumnElement[bool]], before: str | None, limit: int
) -> list[Booking]:
    codes = select(bookings.c.code).where(*conditions)
    with reading(engine) as connection:
        if before is not None:
            made = connection.scalar(select(bookings.c.created_at).where(bookings.c.code == before))
            codes = codes.where(
                tuple_(bookings.c.created_at, bookings.c.code) < (made or 0, before)
            )
        latest = codes.order_by(bookings.c.created_at.desc(), bookings.c.code.desc()).limit(limit)
        on_page = bookings.c.code.in_(connection.scalars(latest).all())
        return read_bookings(connection, on_page)[::-1]


def _csv(engine: Engine, conditions: list[ColumnElement[bool]]) -> Iterator[str]:
    before = None
    while True:
        page = _page(engine, conditions, before, EXPORTED_AT_ONCE)
        export.write_csv(page, text := io.StringIO())
        yield text.getvalue() if before is None else text.getvalue().partition("\n")[2]
        if len(page) < EXPORTED_AT_ONCE:
            return
        before = page[-1].code
