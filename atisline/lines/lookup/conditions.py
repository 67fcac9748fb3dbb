"""The WHERE of a generic query: which column each value of a sentence is a condition on."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from atisline.lines.canonical.candidate import EITHER, names_in
from atisline.lines.canonical.periods import Period
from atisline.lines.lookup.chain import EXTREMES, Chain
from atisline.lines.lookup.concepts import Concept, Own
from atisline.lines.lookup.mapping import TEMPORAL, Kind, TableMapping
from atisline.lines.lookup.query import Op
from atisline.models.meaning import Value

LEEWAY = 0.1
"""To each side of "around"."""
SEVERAL_RANGES = "several dates or amounts at once"
_COMPARISONS = {
    Concept.OVER: Op.OVER,
    Concept.AT_LEAST: Op.FROM,
    Concept.AT_MOST: Op.TO,
    Concept.UNDER: Op.UNDER,
    Concept.AFTER: Op.OVER,
    Concept.SINCE: Op.FROM,
    Concept.UNTIL: Op.TO,
    Concept.BEFORE: Op.UNDER,
}
_AFTERTHOUGHTS = {Concept.OR_MORE: Op.FROM, Concept.OR_LESS: Op.TO}
_OPPOSITES = {Op.OVER: Op.TO, Op.FROM: Op.UNDER, Op.TO: Op.OVER, Op.UNDER: Op.FROM}
_MIRRORED = {Op.OVER: Op.UNDER, Op.FROM: Op.TO, Op.TO: Op.FROM, Op.UNDER: Op.OVER}
_LINKS = (Concept.AND, Concept.OR, Concept.TO, Concept.UNTIL, Concept.AT_MOST)


class Conditions:
    def __init__(self, chain: Chain, mapping: TableMapping, timed: frozenset[str]) -> None:
        """`timed` are the date columns that hold times of day."""
        self._chain, self._mapping, self._timed = chain, mapping, timed
        self.found: dict[str, dict[Op, Value]] = {}
        self.places: dict[int, str] = {}
        """The column that each label of a value went to."""
        self.wishes: list[str] = []

    def read(self) -> None:
        chain = self._chain
        for at in chain.every(Own.COLUMN):
            if chain[at].text.startswith("un"):
                self._never(at)
        for at in chain.every(Own.VALUE, Own.UNKNOWN, Own.FLAG, Own.NUMBER, Own.PERIOD):
            if chain.has(at, Own.VALUE):
                self._name(at)
            elif chain.has(at, Own.UNKNOWN):
                self._part_of_name(at)
            elif chain.has(at, Own.FLAG):
                self._flag(at)
            elif not self._number(at) and chain.has(at, Own.PERIOD):
                self._period(at)
        for at in chain.every(Own.COLUMN):
            self._never(at)

    def _name(self, at: int) -> None:
        chain = self._chain
        columns = chain[at].columns(Own.VALUE)
        hints = [*self._named_beside(at), self.places.get(at - 2)]
        column = next((hint for hint in hints if hint in columns), columns[0])
        values = [str(s.value) for s in chain[at].senses if s.column == column]
        own = self.found.get(column, {})
        # "Not jazz or blues" refuses both.
        last = max((place for place in self.places if self.places[place] == column), default=at)
        between = (chain[gap].sense(*_LINKS[:2], Own.CUE) for gap in range(last + 1, at))
        is_listed = Op.NOT in own and last < at and all(between) and self._is_refused(last, own)
        op = Op.NOT if chain.take_negation(at) or is_listed else Op.IS
        earlier = names_in(own[op]) if op in own and not chain.is_corrected(at) else []
        self._add(at, column, {op: EITHER.join(dict.fromkeys([*earlier, *values]))})

    def _is_refused(self, at: int, condition: Mapping[Op, Value]) -> bool:
        return any(sense.value in names_in(condition[Op.NOT]) for sense in self._chain[at].senses)

    def _named_beside(self, at: int) -> list[str]:
        chain = self._chain
        named = chain[at - 1].columns(Own.CUE, Own.COLUMN) if chain.touches(at - 1, 1) else []
        return named + chain[at + 1 + chain.has(at + 1, Concept.WITH)].columns(Own.COLUMN)

    def _part_of_name(self, at: int) -> None:
        """Unknown words after "by", or before "in the title", are looked for in that column."""
        chain, end = self._chain, self._chain.end_of_unknown(at)
        named = chain[at - 1].columns(Own.CUE) if chain.touches(at - 1, 1) else []
        if chain.has(end + 1, Concept.WITH):
            named += chain[end + 2 + chain.has(end + 2, Concept.IT)].columns(Own.COLUMN)
        if chain.has(at - 1, Concept.WITH) and chain.touches(at - 2, 1):
            named += chain[at - 2].columns(Own.COLUMN)
        column = next((name for name in named if name in self._mapping.of_kind(Kind.NAME)), None)
        if column and column not in self.found:
            words = " ".join(chain[own].text for own in range(at, end + 1))
            outside = {Op.OUTSIDE: True} if chain.take_negation(at) else {}
            chain.used.update(range(at, end + 1))
            self._add(at, column, {Op.HAS: words, **outside})

    def _flag(self, at: int) -> None:
        chain = self._chain
        if chain.has(at, Concept.SIMILAR, Own.CANNOT) and not chain.is_verb(at):
            return
        is_reason = chain.is_verb(at) and chain.has(at + 1, Own.VALUE, Concept.IT)
        if is_reason and any(own > at for own in chain.every(Concept.SIMILAR)):
            chain.used.add(at)  # "I love this one, find something similar"
            return
        sense = chain[at].sense(Own.FLAG)
        assert sense and sense.column
        is_repeat = sense.column in self.found and not chain.is_corrected(at)
        if not is_repeat or chain.negation(at) is not None:
            self._add(at, sense.column, {Op.IS: bool(sense.value) != chain.take_negation(at)})
        chain.used.add(at)

    def _number(self, at: int) -> bool:
        chain = self._chain
        last = self._range_end(at, Own.NUMBER)
        if not chain.has(at, Own.NUMBER) or not (column := self._counted(at, last)):
            return False
        low, high = sorted(chain.number(own) for own in (at, last))
        if chain.has(last - 1, Concept.OR) and high - low > 1:  # "two or five", not "two or three"
            low = high = chain.number(at)
            self.wishes.append(SEVERAL_RANGES)
        op = self._comparison(at, last)
        if op is None and last == at and chain.take(at - 1, Concept.AROUND):
            low, high = low * (1 - LEEWAY), high * (1 + LEEWAY)
        is_negated = chain.take_negation(at)
        condition: dict[Op, Value]
        if op:
            condition = {_OPPOSITES[op] if is_negated else op: _plain(low)}
        else:
            sides = {Op.IS: low} if low == high else {Op.FROM: low, Op.TO: high}
            condition = {side: _plain(value) for side, value in sides.items()}
            condition |= {Op.OUTSIDE: True} if is_negated else {}
        self._add_range(at, last, column, condition)
        return True

    def _counted(self, at: int, last: int) -> str | None:
        """The number column that a unit, a comparison or a word before the number names."""
        chain, numbers = self._chain, self._mapping.of_kind(Kind.NUMBER)
        unit = last + 1 + chain.has(last + 1, *_AFTERTHOUGHTS)
        if chain.has(last + 1, Own.UNKNOWN) and chain.touches(last):
            return None  # "ninety seconds" is not ninety minutes
        named = chain[unit].columns(Own.UNIT) + chain[last + 1].columns(*_AFTERTHOUGHTS)
        named += chain[at - 1].columns(*_COMPARISONS)
        is_compared = chain.has(at - 1, *_COMPARISONS) or last > at or unit > last + 1
        is_rows = chain.has(unit, Concept.ROWS) and not is_compared
        is_bare = chain[at].text == "one" and not is_compared
        if not named and not (is_rows or is_bare or chain.has(at, Own.PERIOD)):
            lead = at - 1 - chain.has(at - 1, *_COMPARISONS, Concept.BETWEEN, Concept.AROUND)
            lead -= chain.has(lead, Concept.NOT)
            named = chain[lead].columns(Own.COLUMN, Own.UNIT) if lead not in self.places else []
            if is_compared:
                named += chain[unit].columns(Own.COLUMN)
                named += [self.places[own] for own in sorted(self.places, reverse=True)]
                units = (own for own in chain.every(Own.UNIT) if own > at)
                named += [name for own in units for name in chain[own].columns(Own.UNIT)]
                named += numbers if len(numbers) == 1 else []
        return next((name for name in named if name in numbers), None)

    def _period(self, at: int) -> None:
        chain, last = self._chain, self._range_end(at, Own.PERIOD)
        first, second = chain.period(at), chain.period(last)
        period = first.until(second) if last > at else first
        is_apart = first.end < second.start or second.end < first.start
        if is_apart and chain.has(last - 1, *_LINKS[:2]) and chain[at - 1].text != "between":
            period = first
            self.wishes.append(SEVERAL_RANGES)
        if not (column := self._dated(at, last, period)):
            return
        is_length = chain.has(at - 1, Concept.OVER, Concept.UNDER, Concept.AT_LEAST)
        is_age = chain[at - 1].text in ("older than", "newer than")
        op = self._comparison(at, last)
        is_negated = chain.take_negation(at)
        if period.is_distance and (is_length or is_age):
            op = _MIRRORED[op] if op and is_length else op
            if period.end - period.start > timedelta(1):  # a length, which runs up to today
                is_outside = op in (Op.UNDER, Op.TO)
                op, is_negated = None, is_outside or is_negated
        elif is_length and chain[at - 1].text == "over":  # "over the weekend"
            op = None
        condition = self._bounds(column, period if op else period.roughly or period, op)
        self._add_range(at, last, column, condition | ({Op.OUTSIDE: True} if is_negated else {}))

    def _dated(self, at: int, last: int, period: Period) -> str | None:
        """The column that the verb names, or else the one that suits the period."""
        chain, columns = self._chain, self._mapping.of_kind(*TEMPORAL)
        named = chain[at - 1].columns(*_COMPARISONS) if period.is_whole_years else []
        is_near = True
        for before in range(at - 1, -1, -1):
            if chain.has(before, Own.COLUMN) and (is_near or chain.is_verb(before)):
                named += self._meant_by(before, period)
            if self.places.get(before) in columns:
                goes_on = is_near and (
                    chain.is_corrected(at)
                    or chain.has(at - 1, *_COMPARISONS)
                    or not period.is_whole_years
                )
                named += [self.places[before]] if goes_on else []
                break
            is_near &= not chain[before].sense(Concept.ROWS, Own.VALUE, Own.FLAG)
        if period.is_whole_years and last == at and chain.touches(at - 1, 1):
            named[:0] = chain[at - 1].columns(Own.CUE) if not self._is_ongoing(at) else []
        later = next((own for own in chain.every(Own.COLUMN) if own > last), None)
        if later is not None and not any(
            own > later for own in chain.every(Own.PERIOD, Own.NUMBER)
        ):
            is_fronted = not period.is_whole_years or chain.has(at - 1, Concept.WITH)
            named += chain[later].columns(Own.COLUMN) if is_fronted else []
        suited = self._mapping.of_kind(Kind.YEAR) if period.is_whole_years else []
        named += [*suited, *self._mapping.of_kind(Kind.DATE), *columns]
        column = next((name for name in named if name in columns), None)
        verbs = [own for own in chain.every(Own.COLUMN) if column in chain[own].columns(Own.COLUMN)]
        chain.used.update(sorted(verbs, key=lambda own: (own > at, abs(own - at)))[:1])
        return column

    def _is_ongoing(self, at: int) -> bool:
        """In "used from 2020 on", "from" belongs to the verb."""
        return self._chain.has(at - 2, Own.COLUMN) and self._chain.has(at + 1, *_AFTERTHOUGHTS)

    def _meant_by(self, verb: int, period: Period) -> list[str]:
        chain = self._chain
        if chain.has(verb - 1, *EXTREMES, Concept.SORT):
            return []  # "most played" sorts, and dates nothing
        days = self._mapping.of_kind(Kind.DATE)
        wants_day = chain.is_verb(verb) or not period.is_whole_years  # "I made", "made in May"
        return sorted(chain[verb].columns(Own.COLUMN), key=lambda own: (own in days) != wants_day)

    def _bounds(self, column: str, period: Period, op: Op | None) -> dict[Op, Value]:
        if self._mapping.columns[column].kind is Kind.YEAR:
            first, last = period.start.year, (period.end - timedelta(minutes=1)).year
            if op:
                return {op: first if op in (Op.FROM, Op.UNDER) else last}
            return {Op.IS: first} if first == last else {Op.FROM: first, Op.TO: last}
        period = period if column in self._timed else period.in_whole_days()
        start, end = _iso(period.start), _iso(period.end)
        sides: dict[Op | None, dict[Op, Value]] = {
            None: {Op.FROM: start, Op.UNDER: end},
            Op.FROM: {Op.FROM: start},
            Op.OVER: {Op.FROM: end},
            Op.TO: {Op.UNDER: end},
            Op.UNDER: {Op.UNDER: start},
        }
        return sides[op]

    def _never(self, at: int) -> None:
        chain = self._chain
        columns = [name for name in chain[at].columns(Own.COLUMN) if name not in self.found]
        is_next = chain.touches(at - 1, 2) and chain.negation(at) == at - 1
        if columns == chain[at].columns(Own.COLUMN) and is_next:
            chain.take(at - 1, Concept.NOT)
            self._add(at, columns[0], {Op.EMPTY: True})

    def _range_end(self, at: int, concept: Own) -> int:
        chain = self._chain
        link = at + 1 + (concept is Own.NUMBER and chain.has(at + 1, Own.UNIT))
        is_joined = concept is Own.PERIOD or not chain.has(link, Concept.AND, Concept.OR)
        is_joined |= chain.has(at - 1, Concept.BETWEEN) or (
            link == at + 1 and chain.has(link, Concept.OR)
        )
        is_range = chain.has(link, *_LINKS) and chain.has(link + 1, concept) and is_joined
        return link + 1 if is_range else at

    def _comparison(self, at: int, last: int) -> Op | None:
        chain = self._chain
        if last > at:
            return None
        if before := chain.take(at - 1, *_COMPARISONS):
            return _COMPARISONS[Concept(before)]
        after = at + 1 + chain.has(at + 1, Own.UNIT)
        after += chain.has(after, Own.COLUMN, Own.ASKS) and chain.has(after + 1, *_AFTERTHOUGHTS)

        if said := chain.take(after, *_AFTERTHOUGHTS):
            return _AFTERTHOUGHTS[Concept(said)]
        is_open = chain[at - 1].text == "from" and chain[after].text == "on"
        return Op.FROM if is_open and after == len(chain) - 1 else None

    def _add_range(self, at: int, last: int, column: str, condition: dict[Op, Value]) -> None:
        chain, earlier = self._chain, self.found.get(column, {})
        if chain.is_corrected(at):
            self.found.pop(column, None)
        elif earlier and earlier != condition:
            is_or = any(chain.has(own, Concept.OR) for own in range(max(self.places), at))
            sides = [_MIRRORED.get(op, op) in (Op.UNDER, Op.TO) for op in (*earlier, *condition)]
            if is_or or sorted(sides) != [False, True] or {*earlier, *condition} - {*_MIRRORED}:
                self.wishes.append(SEVERAL_RANGES)
                condition = {}
        chain.used.update(range(at, last + 1))
        chain.take(last + 1, Own.UNIT)
        self._add(at, column, condition)

    def _add(self, at: int, column: str, condition: Mapping[Op, Value]) -> None:
        self._chain.used.add(at)
        self.places[at] = column
        self.found.setdefault(column, {}).update(condition)


def _plain(number: float) -> Value:
    return int(number) if number.is_integer() else f"{number:.10g}"


def _iso(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes").removesuffix(" 00:00")
