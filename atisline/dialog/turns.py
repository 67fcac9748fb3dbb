"""What passes between the call loop and a dialog."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from atisline.models.meaning import Meaning, Value

if TYPE_CHECKING:
    from atisline.dialog.apologies import Apologies

State = TypeVar("State")


@dataclass(frozen=True)
class Caller:
    call_id: str
    number: str | None = None
    """The caller's ID as the network gave it. It may be a user name, and it may be forged."""
    can_transfer: bool = False


@dataclass(frozen=True)
class Keyed:
    """Keys pressed as one entry, without the closing "#"."""

    keys: str


@dataclass(frozen=True)
class Silence:
    """The caller let the time for an answer pass."""


@dataclass(frozen=True)
class Turn:
    said: Meaning | Keyed | Silence
    cut_at: int | None = None
    """The index of the last reply's phrase that was playing, if the caller cut that reply short."""


@dataclass(frozen=True)
class Phrase:
    """A piece of a reply that is synthesized, and cached, on its own."""

    text: str
    """As it is shown: "Flight 1234 leaves at 8:05 AM,".

    A number that is said in several phrases is shown whole by the last, so this may be empty.
    """
    spoken: str
    """As it is said: "Flight twelve thirty-four leaves at eight oh five A M,"."""
    private: bool = False
    """Holds the caller's own details, and so is never written to disk as audio."""
    option: int | None = None
    """Which of the options being read out this is part of, from 1."""


@dataclass(frozen=True)
class HangUp:
    """End the call once the reply has been said."""


@dataclass(frozen=True)
class Transfer:
    """Hand the call to a person once the reply has been said."""

    target: str


@dataclass(frozen=True)
class Step(Generic[State]):
    """The line's move. It changes nothing outside itself, so it can be thrown away."""

    state: State
    phrases: tuple[Phrase, ...]
    asked: str | None = None
    slots: Mapping[str, Value] = field(default_factory=dict)
    """All that the call has gathered so far."""
    max_keys: int | None = 1
    """A keyed answer is complete at this many keys, at "#", or after a pause.

    With None one key is expected, but it counts only if no other follows it closely.
    """
    answer_seconds: float = 7.0
    """How long the caller may stay silent after the reply."""
    unfinished: bool = False
    """The turn that led here seems to lack its end, like seven of ten digits."""
    finished: bool = False
    """The turn that led here is certainly whole, like ten of ten digits."""
    needs_commit: bool = False
    """This step writes something: once the turn is final, `Dialog.commit` gives the real one."""
    ending: HangUp | Transfer | None = None

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases if phrase.text)


class Dialog(Protocol[State]):
    """A line's side of every call. It is shared between calls and threads, and keeps no state."""

    def greet(self, caller: Caller, now: datetime) -> Step[State]: ...

    def respond(self, state: State, turn: Turn, now: datetime) -> Step[State]:
        """Only reads, so a turn that goes on can be replayed from the same state."""

    def commit(self, state: State, now: datetime) -> Step[State]:
        """Write what a step that `needs_commit` decided on, and say how it went."""

    def transfer_failed(self, state: State, now: datetime) -> Step[State]: ...

    @property
    def apologies(self) -> "Apologies": ...

    def stock_phrases(self, now: datetime) -> Iterable[Phrase]:
        """Phrases worth synthesizing before any call needs them, the likeliest first."""
