"""What the API's routes share: who may use them, and how they refuse."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from atisline.server.guard import Guard
from atisline.server.records.model import CALL_ID_PATTERN

BEARER = Depends(HTTPBearer(auto_error=False, description="The operator's token."))

Found = TypeVar("Found")
Limit = Annotated[int, Query(ge=1, le=200)]
Before = Annotated[int | None, Query(ge=0, lt=2**31, description="Where the last page ended.")]
Number = Annotated[int, Path(ge=0, lt=2**31)]
CallId = Annotated[str, Path(pattern=CALL_ID_PATTERN)]
Search = Annotated[str, Query(max_length=200, pattern=r"^[^\x00]*$")]


class Problem(BaseModel):
    detail: str


def refusals(**causes: str) -> dict[int | str, dict[str, Any]]:
    """For OpenAPI: `refusals(_404="No such call")`."""
    return {int(code[1:]): {"model": Problem, "description": why} for code, why in causes.items()}


def guarded(*checks: Callable[[Request], bool], tag: str) -> dict[str, Any]:
    """A router's options, under which a request must pass one of the checks."""
    return {
        "tags": [tag],
        "dependencies": [BEARER, Depends(_requiring(checks))],
        "responses": refusals(
            _400="The request makes no sense",
            _401="The token is missing or wrong",
            _413="The request is too large",
            _503="The database or a hearing process failed",
        ),
    }


def for_operator(guard: Guard, tag: str) -> dict[str, Any]:
    return guarded(guard.is_operator, tag=tag)


def require(found: Found | None, what: str) -> Found:
    if not found:
        raise HTTPException(404, f"there is no such {what}")
    return found


def attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _requiring(
    checks: tuple[Callable[[Request], bool], ...],
) -> Callable[[Request], Awaitable[None]]:
    async def check(request: Request) -> None:
        if not any(passes(request) for passes in checks):
            raise HTTPException(
                401, "the token is missing or wrong", {"WWW-Authenticate": "Bearer"}
            )

    return check
