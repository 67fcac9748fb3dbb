"""The generic query (Jamoussi et al. 2003, section 4.1): what is wanted, before it is SQL.

It passes from understanding to the dialog as slots: `year_from`, `genre_not`, `limit`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Self

from atisline.lines.canonical.candidate import EITHER
from atisline.models.meaning import Value

POSITION = "row_number"
"""Every table has this column: the row's place in the file."""


class Op(StrEnum):
    IS = ""
    NOT = "_not"
    HAS = "_has"
    """A name holds these words."""
    OVER = "_over"
    FROM = "_from"
    TO = "_to"
    UNDER = "_under"
    OUTSIDE = "_outside"
    """The column's other conditions are turned round, and an empty cell meets them."""
    EMPTY = "_empty"


Condition = Mapping[Op, Value]


@dataclass(frozen=True)
class Query:
    conditions: Mapping[str, Condition] = field(default_factory=dict)
    sort: str = ""
    descending: bool = False
    limit: int = 0
    choice: int = 0
    """The one row at this place, from 1, or from the end if it is negative."""
    similar: str = ""
    """The column whose condition names the rows that those wanted are to be like."""
    how_many: bool = False
    asks_for: str = ""
    refers: str = ""
    """`NOTHING`, `ROWS` or `ROW`: what the sentence leaves to the turns before it."""
    wish: str = ""
    """What was asked for and cannot be done."""
    unknown: str = ""
    """Words that seem to be a condition, and mean nothing to the line."""

    @classmethod
    def own_slots(cls) -> list[str]:
        return [POSITION, *(own.name for own in fields(cls))]

    @classmethod
    def of_slots(cls, slots: Mapping[str, Value], columns: Iterable[str]) -> Self:
        conditions = {
            column: condition
            for column in columns
            if (condition := {op: slots[column + op] for op in Op if column + op in slots})
        }
        own = {own.name: slots[own.name] for own in fields(cls) if own.name in slots}
        return replace(cls(conditions), **own)  # type: ignore[arg-type]

    def slot_groups(self) -> dict[str, dict[str, Value]]:
        """The slots that stand or fall together."""
        groups = {
            column: {column + op: value for op, value in condition.items()}
            for column, condition in self.conditions.items()
        }
        for name, value in vars(self).items():
            if value and name != "conditions":
                groups.setdefault("sort" if name == "descending" else name, {})[name] = value
        return groups

    def slots(self) -> dict[str, Value]:
        return {name: value for own in self.slot_groups().values() for name, value in own.items()}

    def after(self, earlier: "Query") -> Self:
        """With what a follow-up leaves unsaid: "only the jazz", "what about last week"."""
        conditions = dict(earlier.conditions)
        for column, condition in self.conditions.items():
            before = conditions.get(column, {})
            if condition.keys() == {Op.NOT} and Op.NOT in before:
                condition = {Op.NOT: f"{before[Op.NOT]}{EITHER}{condition[Op.NOT]}"}
            elif _is_other_side(before, condition):
                condition = {**before, **condition}
            conditions[column] = condition
        is_ranked = self.sort or self.limit or self.choice
        ranked = self if is_ranked else earlier
        keeps_question = not is_ranked and bool(self.conditions)
        return replace(
            self,
            conditions=conditions,
            sort=self.sort or earlier.sort,
            descending=self.descending if self.sort else earlier.descending,
            limit=ranked.limit,
            choice=ranked.choice,
            similar=self.similar or earlier.similar,
            how_many=self.how_many or (keeps_question and earlier.how_many),
            asks_for=self.asks_for or (earlier.asks_for if keeps_question else ""),
        )

    def without(self, column: str) -> Self:
        kept = {name: own for name, own in self.conditions.items() if name != column}
        return replace(self, conditions=kept)


NOTHING, ROWS, ROW = "nothing", "rows", "row"


def _is_other_side(before: Condition, now: Condition) -> bool:
    """Whether one is a lower bound and the other an upper one, with room between them."""
    for low, high in ((before, now), (now, before)):
        if low and high and low.keys() <= {Op.OVER, Op.FROM} and high.keys() <= {Op.TO, Op.UNDER}:
            least, most = (_comparable(next(iter(side.values()))) for side in (low, high))
            return least < most
    return False


def _comparable(value: Value) -> tuple[float, str]:
    try:
        return float(value), ""
    except ValueError:
        return 0.0, str(value)  # a date
