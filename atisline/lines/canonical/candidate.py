"""One way to take the words of a slot."""

from collections.abc import Mapping
from dataclasses import dataclass

from atisline.models.meaning import Value

Words = tuple[str, ...]

EITHER = " | "
"""Between the names in a value that has several: "DL | UA"."""


def names_in(value: Value) -> list[str]:
    return str(value).split(EITHER)


@dataclass(frozen=True, slots=True)
class Candidate:
    values: Mapping[str, Value]
    """By slot, the main one first: an airport gives its city and its code."""
    probability: float = 1.0
    """That the words mean this, if they are what the caller said."""
    plausibility: float = 1.0
    """Under 1 for what callers seldom say, like a city in the wrong state."""
    recurs: str | None = None
