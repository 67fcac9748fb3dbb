"""/api/calls and /api/statistics."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import APIRouter, HTTPException, Query, Response

from atisline.server.api import common
from atisline.server.api.common import Before, CallId, Limit, Number, Search, refusals, require
from atisline.server.backend import Backend
from atisline.server.guard import Guard
from atisline.server.records import reading as records
from atisline.server.records.model import CallRecord, CallSummary, Outcome
from atisline.server.records.statistics import Statistics, statistics
from atisline.storage.database import reading, writing

NO_CALL = refusals(_404="No such call")


def calls_router(backend: Backend, guard: Guard) -> APIRouter:
    router, engine = APIRouter(**common.for_operator(guard, "Calls")), backend.engine

    @router.get("/calls")
    def list_calls(
        search: Search = "",
        outcome: Outcome | None = None,
        question: Search = "",
        before: Before = None,
        limit: Limit = 25,
    ) -> list[CallSummary]:
        """Live and past calls, the latest first. For the next page, give the last `position`."""
        with reading(engine) as connection:
            return records.find_calls(
                connection,
                search=search,
                outcome=outcome,
                question=question,
                before=before,
                limit=limit,
            )

    @router.get("/calls/{call_id}", responses=NO_CALL)
    def read_call(call_id: CallId) -> CallRecord:
        """A call with its transcript, and each turn's explanation."""
        with reading(engine) as connection:
            return require(records.read_call(connection, call_id), "call")

    @router.delete(
        "/calls/{call_id}", status_code=204, responses=NO_CALL | refusals(_409="The call is live")
    )
    def delete_call(call_id: CallId) -> None:
        """Delete a call with its recordings and its labels."""
        with writing(engine) as connection:
            if (call := records.read_call(connection, call_id)) and call.outcome is Outcome.LIVE:
                raise HTTPException(409, "the call is still going on")
            require(records.delete_call(connection, call_id), "call")

    @router.get(
        "/calls/{call_id}/turns/{number}/audio",
        response_class=Response,
        responses={200: {"content": {"audio/flac": {}}}} | refusals(_404="No such recording"),
    )
    def read_recording(call_id: CallId, number: Number) -> Response:
        """The caller's side of a turn, if the line records audio."""
        with reading(engine) as connection:
            flac = require(records.read_recording(connection, call_id, number), "recording")
        return Response(flac, media_type="audio/flac")

    @router.get("/statistics")
    def read_statistics(days: Annotated[int, Query(ge=1, le=366)] = 7) -> Statistics:
        """Volume, outcomes, delay and rejection, and the questions at which callers give up."""
        with reading(engine) as connection:
            now = datetime.now(ZoneInfo(backend.line_settings.time_zone))
            return statistics(connection, days, now)

    return router
