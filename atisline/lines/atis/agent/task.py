"""What a call about flights has got to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self
from uuid import uuid4

from atisline.dialog.agent import Errand, Move, Request
from atisline.dialog.form import Form
from atisline.dialog.listing import MAX_ENTRIES, NEXT, OFFERED, Entry
from atisline.dialog.saying import Words, clock_time, text_of
from atisline.lines.atis.bookings.model import Booking, Order
from atisline.lines.atis.flights.model import Query, Trip
from atisline.models.meaning import Value

OUT, BACK = 0, 1
PAGE = 3


class Goal(Enum):
    SEARCH = auto()
    BOOK = auto()
    FIND = auto()
    CHANGE = auto()
    CANCEL = auto()


@dataclass(frozen=True)
class Way:
    """The outward or the return flight: what was found, what is on offer and what was chosen."""

    query: Query | None = None
    trips: tuple[Trip, ...] = ()
    start: int = 0
    size: int = PAGE
    chosen: Trip | None = None

    @property
    def shown(self) -> tuple[Trip, ...]:
        return self.trips[self.start : self.start + self.size]


@dataclass(frozen=True)
class Inquiry:
    """A question that is answered apart from the trip being planned."""

    act: str
    form: Form


@dataclass(frozen=True)
class Task(Errand):
    goal: Goal | None = None
    topic: str = "flight"
    """The act that asked for the search, which decides what is said of each flight."""
    ways: tuple[Way, Way] = (Way(), Way())
    side: int = OUT
    planned: Mapping[str, Value] = field(default_factory=dict)
    """The form's values when `ways` was last brought into line with them."""
    inquiry: Inquiry | None = None
    unsaid: tuple[Words, ...] = ()
    """The rest of a long list, for "more"."""
    origin_is_guess: bool = False
    """The origin was said with no "from", and taken as that only since it was asked for."""
    doubled_end: str | None = None
    """The end that was last asked for again, since it was the same place as the other."""
    surname_unheard: bool = False
    order: Order | None = None
    """What was last read back."""
    key: str = field(default_factory=lambda: uuid4().hex)
    """Makes the next booking once, however often it is committed."""
    booking: Booking | None = None
    is_spent: bool = False
    """The form describes a booking that is done with, not a trip being planned."""
    is_reported: bool = False
    """The booking has been read out, so a caller who asks for one again means another."""
    postponed: Request | None = None
    """A change that was asked for before its booking was open."""
    misses: int = 0

    @property
    def way(self) -> Way:
        return self.ways[self.side]

    @property
    def sides(self) -> tuple[int, ...]:
        return (OUT, BACK) if self.form.values.get("round_trip") else (OUT,)

    @property
    def chosen(self) -> tuple[Trip, ...]:
        return tuple(trip for side in self.sides if (trip := self.ways[side].chosen))

    @property
    def is_ordering(self) -> bool:
        """A flight has been chosen for a booking or a change that is not yet written."""
        return self.goal in (Goal.BOOK, Goal.CHANGE) and bool(self.chosen)

    @property
    def holder(self) -> str | None:
        """The booking whose own seats count as free."""
        return self.booking.code if self.booking and self.goal is Goal.CHANGE else None

    @property
    def passengers(self) -> int:
        return self.form.number("passengers") or 1

    @property
    def is_answered(self) -> bool:
        return self.is_reported or (self.goal is Goal.SEARCH and bool(self.way.trips))

    @property
    def is_under_way(self) -> bool:
        return self.goal not in (None, Goal.SEARCH)

    @property
    def has_written(self) -> bool:
        return self.is_spent

    def listing(self) -> tuple[Entry, ...]:
        """The flights that have been chosen, and those being read out with the next few."""
        if self.is_spent and self.booking:
            return tuple(_entry(trip, "booked") for trip in self.booking.order.trips)
        way = self.way
        listed = () if way.chosen else way.trips[way.start : way.start + MAX_ENTRIES]
        return (
            *(_entry(trip, "chosen") for trip in self.chosen),
            *(_entry(trip, OFFERED if at < way.size else NEXT) for at, trip in enumerate(listed)),
        )

    def holds(self, trip: Trip) -> bool:
        """Whether the booking being changed has seats enough on it, which keep their fare."""
        order = self.booking.order if self.booking and self.holder else None
        return order is not None and trip in order.trips and self.passengers <= order.passengers

    def with_way(self, way: Way, side: int | None = None) -> Self:
        side = self.side if side is None else side
        return replace(self, ways=(way, self.ways[BACK]) if side == OUT else (self.ways[OUT], way))

    def in_step_with(self, form: Form) -> Self:
        """Change the form without calling the flights found so far into question."""
        return replace(self, form=form, planned=form.values)

    def afresh(self, goal: Goal | None) -> "Task":
        form = Form(self.form.only("phone").values)
        return Task(self.caller, form, goal, booking=self.booking)


Reply = Move[Task]


def _entry(trip: Trip, status: str) -> Entry:
    ends = (trip.departs, trip.arrives)
    airports = (trip.origin.code, *(leg.destination.code for leg in trip.legs))
    cells = {
        "Flight": (", ".join(f"{leg.airline.name} {leg.number}" for leg in trip.legs),),
        "Route": ("\N{EN DASH}".join(airports), "one stop" if trip.via else "nonstop"),
        "Times": (
            " \N{EN DASH} ".join(text_of(clock_time(end.time())) for end in ends),
            " to ".join(dict.fromkeys(f"{end:%a, %b} {end.day}" for end in ends)),
        ),
        "Fare": ("on request" if trip.fare is None else f"{trip.fare:,.2f}", trip.cabin),
    }
    return Entry(cells, status)
