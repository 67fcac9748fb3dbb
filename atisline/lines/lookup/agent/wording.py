"""Queries and rows in words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

from atisline.dialog import saying
from atisline.dialog.prompts import PLACEHOLDER, Filler, Prompts
from atisline.dialog.saying import Words
from atisline.lines.canonical.candidate import names_in
from atisline.lines.lookup.database import Record
from atisline.lines.lookup.mapping import TEMPORAL, Kind, TableMapping, wordings
from atisline.lines.lookup.money import currency_of, without_unit
from atisline.lines.lookup.query import POSITION, Condition, Op, Query
from atisline.models import numerals
from atisline.models.meaning import Value

_NEAR_DAYS = {0: "today", -1: "yesterday", 1: "tomorrow"}
_BOUNDS = (Op.OVER, Op.FROM, Op.TO, Op.UNDER)


@dataclass(frozen=True)
class Wording:
    mapping: TableMapping
    prompts: Prompts
    today: date

    def sentence(self, prompt: str, **values: Filler) -> Words:
        """With its full stop, which would be lost with a last phrase that is empty."""
        said = self.prompts.say(prompt, **values)
        return (
            said
            if said[-1].text.endswith((*saying.SENTENCE_ENDS, ":"))
            else saying.glued(said, ".")
        )

    def query(self, query: Query, model: Record | None = None) -> Words:
        """Every condition that is applied, so that the caller hears what was understood."""
        parts = [
            self.condition(n, own)
            for n, own in query.conditions.items()
            if n not in (query.similar, POSITION)
        ]
        if query.similar:
            like = self.name(model) if query.similar == POSITION and model else None
            like = like or self._names(next(iter(query.conditions[query.similar].values())))
            parts.insert(0, self.prompts.say("condition.similar", value=like))
        parts += self._order(query)
        return saying.with_commas(parts) if parts else ()

    def condition(self, name: str, condition: Condition) -> Words:
        say, kind, topic = (
            self.prompts.say,
            self.mapping.columns[name].kind,
            self.mapping.called(name),
        )
        if Op.EMPTY in condition:
            return say(
                "condition.empty" if condition[Op.EMPTY] else "condition.filled", topic=topic
            )
        if kind is Kind.FLAG:
            said = self._phrase(name, ())
            return said if condition[Op.IS] else say("condition.not", text=said)
        if kind in (Kind.NAME, Kind.TEXT):
            parts = [
                self._of_name(name, op, value)
                for op, value in condition.items()
                if op is not Op.OUTSIDE
            ]
            said = saying.with_commas(parts)
        else:
            currency = self._currency(name, condition.values())
            is_date = kind is Kind.DATE
            value = self._period(condition) if is_date else self._range(kind, condition, currency)
            said = self._phrase(name, value, currency)
        return say("condition.not", text=said) if condition.get(Op.OUTSIDE) else said

    def name(self, row: Record) -> Words:
        return self.value(self.mapping.label, row[self.mapping.label]) or saying.words(
            self.mapping.one
        )

    def row(self, row: Record) -> Words:
        """A phrase that would hold an empty cell is left out."""
        said = []
        for piece in (self.mapping.say or f"{{{self.mapping.label}}}").split("|"):
            parts = PLACEHOLDER.split(piece.strip(" ,."))
            for at in range(1, len(parts), 2):
                if currency := self._currency(parts[at], [row[parts[at]]]):
                    for beside in (at - 1, at + 1):
                        parts[beside] = without_unit(parts[beside], currency)
            if all(row[name] is not None for name in parts[1::2]):
                filled = (self.value(p, row[p]) if at % 2 else p for at, p in enumerate(parts))
                said.append(saying.glued(*filled))
        return saying.with_commas(said) if said else self.name(row)

    def fact(self, name: str, row: Record) -> Words:
        if (cell := row[name]) is None:
            return ()
        kind = self.mapping.columns[name].kind
        if kind is Kind.DATE:
            return self._phrase(name, self._moment(datetime.fromisoformat(str(cell))))
        return self.condition(name, {Op.IS: bool(cell) if kind is Kind.FLAG else str(cell)})

    def value(self, name: str, cell: object) -> Words:
        if cell is None:
            return ()
        match self.mapping.columns[name].kind:
            case Kind.NUMBER:
                return _amount(str(cell), self._currency(name, [cell]))
            case Kind.YEAR:
                return _year(str(cell))
            case Kind.DATE:
                return self._day(datetime.fromisoformat(str(cell)).date())
            case Kind.FLAG:
                return self.condition(name, {Op.IS: bool(cell)})
            case Kind.TEXT:
                return saying.contact(str(cell))
        return saying.name(str(cell))

    def _of_name(self, name: str, op: Op, value: Value) -> Words:
        if op is Op.HAS:
            heard = saying.private(saying.words(str(value)))
            if name != self.mapping.label:
                return self._phrase(name, heard)
            return self.prompts.say("condition.has", value=heard, topic=self.mapping.called(name))
        is_text = self.mapping.columns[name].kind is Kind.TEXT
        said = self._phrase(name, self.value(name, value) if is_text else self._names(value))
        return self.prompts.say("condition.not", text=said) if op is Op.NOT else said

    def _names(self, value: Value) -> Words:
        either = saying.text_of(self.prompts.say("condition.or"))
        return saying.listed([saying.name(own) for own in names_in(value)], either)

    def _currency(self, name: str, amounts: Iterable[object]) -> str | None:
        """If the amounts have cents, which "12.5 dollars" would not say as people do."""
        texts = [str(own) for own in amounts if not isinstance(own, bool)]
        is_plain = all(re.fullmatch(r"\d+(\.\d\d?)?", text) for text in texts)
        has_cents = is_plain and any(float(text) % 1 for text in texts)
        return currency_of(name, self.mapping.columns[name]) if has_cents else None

    def _phrase(self, name: str, value: Words, currency: str | None = None) -> Words:
        column = self.mapping.columns[name]
        if column.say is None:
            return self.prompts.say(
                f"condition.{column.kind}", topic=self.mapping.called(name), value=value
            )
        is_one = re.search(r"(?<![\d.,])1$", saying.text_of(value))
        template = without_unit(column.say, currency) if currency else column.say
        before, _, after = template.replace("(s)", "" if is_one else "s").partition("{value}")
        return saying.glued(before, value, after)

    def _range(self, kind: Kind, condition: Condition, currency: str | None) -> Words:
        table = "when" if kind is Kind.YEAR else "condition"
        say = _year if kind is Kind.YEAR else partial(_amount, currency=currency)
        if Op.IS in condition:
            said = say(str(condition[Op.IS]))
            return self.prompts.say("when.in", value=said) if kind is Kind.YEAR else said
        if Op.FROM in condition and Op.TO in condition:
            first, second = (say(str(condition[op])) for op in (Op.FROM, Op.TO))
            return self.prompts.say(f"{table}.between", first=first, second=second)
        return saying.listed(
            [
                self.prompts.say(f"{table}.{op[1:]}", value=say(str(condition[op])))
                for op in _BOUNDS
                if op in condition
            ]
        )

    def _period(self, condition: Condition) -> Words:
        say = self.prompts.say
        start, end = (
            datetime.fromisoformat(str(condition[op])) if op in condition else None
            for op in (Op.FROM, Op.UNDER)
        )
        if not (start and end):
            moment = start or end
            assert moment
            way = "under" if end else "since" if moment.date() < self.today else "from"
            return say(f"when.{way}", value=self._point(moment))
        last = end - timedelta(minutes=1)
        if start.date() == last.date():
            if end - start == timedelta(1):
                return self._moment(start)
            first, second = (saying.clock_time(own.time()) for own in (start, end))
            day = self._moment(start.replace(hour=0, minute=0))
            return say("when.hours", day=day, first=first, second=second)
        if start.day == end.day == 1 and start.month == end.month == 1:
            first, second = _year(str(start.year)), _year(str(last.year))
        elif start.day == end.day == 1:
            first, second = _month(start), _month(last)
        else:
            first, second = self._day(start.date()), self._day(last.date())
        return (
            say("when.in", value=first)
            if first == second
            else say("when.between", first=first, second=second)
        )

    def _point(self, moment: datetime) -> Words:
        if moment.hour or moment.minute:
            return self.prompts.say(
                "when.at", day=self._day(moment.date()), time=saying.clock_time(moment.time())
            )
        if moment.day == 1:
            return _year(str(moment.year)) if moment.month == 1 else _month(moment)
        return self._day(moment.date())

    def _moment(self, moment: datetime) -> Words:
        day = self._day(moment.date())
        if (moment.date() - self.today).days not in _NEAR_DAYS:
            day = self.prompts.say("when.on", value=day)
        if moment.hour or moment.minute:
            return self.prompts.say("when.at", day=day, time=saying.clock_time(moment.time()))
        return day

    def _day(self, day: date) -> Words:
        if near := _NEAR_DAYS.get((day - self.today).days):
            return self.prompts.say(f"when.{near}")
        return saying.calendar_day(day, self.today)[1:]

    def rank(self, query: Query, count: int) -> Words:
        """What stands between "the" and the noun: "3 longest", "second", "last"."""
        extreme, is_last = self._extreme(query), query.choice < 0 or query.sort == POSITION
        end = extreme or self.prompts.say("order.last" if is_last else "order.first")
        if abs(query.choice) > 1:
            place = saying.ordinal(abs(query.choice))
            return saying.glued(place, " ", end) if extreme or is_last else place
        if count == 1:
            return end
        number = saying.number(count)
        return saying.glued(number, " ", end) if extreme else saying.glued(end, " ", number)

    def _extreme(self, query: Query) -> Words:
        column = self.mapping.columns.get(query.sort)
        said = wordings(column.most if query.descending else column.least) if column else []
        return saying.words(" ".join(said[0])) if said else ()

    def _order(self, query: Query) -> Iterator[Words]:
        column, extreme = self.mapping.columns.get(query.sort), self._extreme(query)
        if extreme and not (query.limit or query.choice):
            yield self.prompts.say("order.extreme", extreme=extreme)
        elif column and not extreme:
            way = "latest" if column.kind in TEMPORAL else "descending"
            way = way if query.descending else "by"
            yield self.prompts.say(f"order.{way}", topic=self.mapping.called(query.sort))


def _amount(text: str, currency: str | None) -> Words:
    return saying.money(Decimal(text), currency) if currency else _number(text)


def _number(text: str) -> Words:
    shown = (
        f"{float(text):.12f}".rstrip("0").rstrip(".")
        if abs(float(text)) < 1
        else f"{float(text):.15g}"
    )
    whole, _, fraction = shown.removeprefix("-").partition(".")
    (said,) = saying.number(int(whole))
    spoken = "minus " * shown.startswith("-") + said.spoken
    return saying.words(
        shown, f"{spoken} point {numerals.digit_by_digit(fraction)}" if fraction else spoken
    )


def _year(text: str) -> Words:
    is_early = 2000 < int(text) < 2010  # "two thousand one"
    return saying.words(text, numerals.cardinal(int(text)) if is_early else numerals.numeral(text))


def _month(moment: datetime) -> Words:
    return saying.glued(f"{numerals.MONTHS[moment.month - 1].title()} ", _year(str(moment.year)))
