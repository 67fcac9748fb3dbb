"""Call records, as they are stored and as the API gives them.

Stored turns must stay readable: a field can be added with a default, but not renamed.
"""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, Field

from atisline.models.meaning import Explanation, Value

CALL_ID_PATTERN = r"^[a-z0-9]{1,32}$"


class Outcome(StrEnum):
    LIVE = "live"
    COMPLETED = "completed"
    TRANSFERRED = "transferred"
    ABANDONED = "abandoned"
    FAILED = "failed"


class Trouble(StrEnum):
    """Why a turn is worth an operator's look."""

    REJECTED = "rejected"
    DOUBTFUL = "doubtful"
    CORRECTED = "corrected"


class Understood(BaseModel):
    text: str
    act: str = Field(description="The best act, even when it is not accepted.")
    accepted: bool
    confidence: float
    tags: list[str] = Field(description="One BIO tag for each space-separated token of the text.")
    slots: dict[str, Value]
    slot_confidence: dict[str, float]
    runners_up: dict[str, list[tuple[Value, float]]]
    leading_acts: list[tuple[str, float]] = []
    hypotheses: list[Explanation] = Field([], description="The N-best list, the chosen one first.")


class Statement(BaseModel):
    sql: str
    parameters: str | None = Field(description="Left out where they may be a caller's details.")
    milliseconds: float


class TurnRecord(BaseModel):
    """What the caller did, and the line's reply."""

    number: int
    kind: Literal["speech", "text", "keys", "silence", "none"] = Field(
        description="none: the line spoke of itself, as in the greeting."
    )
    seconds: float = Field(description="Into the call.")
    asked: str | None = Field(description="The slot that the turn was heard as an answer to.")
    keys: str | None = None
    understood: Understood | None = None
    interrupted: bool = Field(description="The caller cut the reply before this short.")
    reply: str
    statements: list[Statement]
    milliseconds: dict[str, float] = Field(
        description="By stage, from the end of the caller's words to the reply's first sound."
    )
    has_audio: bool = False
    trouble: Trouble | None = Field(None, description="Set while the turn waits for a label.")


class CallSummary(BaseModel):
    id: str
    position: int = Field(description="Later calls have higher ones.")
    front_end: str
    caller: str | None
    began_at: datetime
    seconds: int
    outcome: Outcome
    question: str = Field(description="The last that the line asked.")
    turns: int
    rejected: int
    opening: str = Field(description="The caller's first words.")
    gathered: dict[str, Value]


class CallRecord(CallSummary):
    transcript: list[TurnRecord]
