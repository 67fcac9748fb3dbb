"""What goes into understanding, and what comes out of it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum

Value = str | int | bool

CONFIRM = "confirm"
"""What `asked` is after a yes-or-no question; after any other it is a slot's name, or None."""

MAX_TEXT_LENGTH = 2000
"""Characters of one turn."""
MAX_HYPOTHESES = 100
"""Of one N-best list. Later ones are not read."""


class Method(StrEnum):
    BEST = "best"
    PAPER = "paper"


@dataclass(frozen=True)
class Hypothesis:
    """One entry of an N-best list, with its natural-log score in two parts.

    A score that cannot be split, as in another recognizer's list, is all `acoustic`.
    """

    text: str
    acoustic: float = 0.0
    language: float = 0.0
    seconds: float = 0.0
    """From the beginning of the speech to its end, if that is known."""

    @property
    def score(self) -> float:
        return self.acoustic + self.language


@dataclass(frozen=True)
class Scores:
    acoustic: float
    language: float
    ffcmm: float
    verification: float


@dataclass(frozen=True)
class Explanation:
    """How one hypothesis was read."""

    text: str
    fragments: tuple[str, ...]
    classes: tuple[int, ...]
    act: str
    scores: Scores


@dataclass(frozen=True)
class Slot:
    """A canonical value, the probability that the caller said it, and the likeliest others."""

    value: Value
    confidence: float = 1.0
    runners_up: tuple[tuple[Value, float], ...] = ()
    recurs: str | None = None
    """For a date said without its "week", "month" or "year": which, so that it can be rolled on."""

    @property
    def ranked(self) -> tuple[tuple[Value, float], ...]:
        """The value and then its runners-up, each with its probability."""
        return ((self.value, self.confidence), *self.runners_up)


@dataclass(frozen=True)
class Meaning:
    """What the caller meant. `act` is the best act even when it is not `accepted`."""

    text: str
    act: str
    accepted: bool
    confidence: float
    slots: Mapping[str, Slot] = field(default_factory=dict)
    tags: tuple[str, ...] = ()
    hypotheses: tuple[Explanation, ...] = ()
    leading_acts: tuple[tuple[str, float], ...] = ()
    """The likeliest few acts, each with its probability."""
    has_unheard_speech: bool = False
    """It was rejected because the speech lasted longer than its words can account for."""

    @property
    def values(self) -> dict[str, Value]:
        return {name: slot.value for name, slot in self.slots.items()}

    def to_json(self, *, explain: bool = False) -> dict[str, object]:
        fields: dict[str, object] = {
            "text": self.text,
            "act": self.act,
            "accepted": self.accepted,
            "confidence": round(self.confidence, 4),
            "tags": list(self.tags),
            "slots": self.values,
            "slot_confidence": {
                name: round(slot.confidence, 4) for name, slot in self.slots.items()
            },
            "runners_up": {
                name: [[value, round(probability, 4)] for value, probability in slot.runners_up]
                for name, slot in self.slots.items()
                if slot.runners_up
            },
        }
        if explain:
            fields["hypotheses"] = [asdict(explanation) for explanation in self.hypotheses]
            fields["leading_acts"] = [[act, round(share, 4)] for act, share in self.leading_acts]
        return fields
