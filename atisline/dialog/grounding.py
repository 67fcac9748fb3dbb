"""What to do about a value, by how sure it is: go on, confirm it in passing, or ask."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeVar

from atisline.dialog.agent import AFFIRM, DENY, INFORM, SELECT
from atisline.dialog.form import Field, Form
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.meaning import Meaning, Slot, Value

Option = TypeVar("Option")

ECHO_BELOW = 0.9
UNSURE_BELOW = 0.6
"""A value under this is asked about if it has a rival."""
ASK_BELOW = 0.4
"""Without one, asking costs the turn that putting a wrong echo right would, so it is rarer."""
CLEAR_NO_FROM = 0.8
"""In noise a yes can pass for a no or another word, which would undo what was right."""
REPLACE_FROM = 0.6
"""A value that unseats another undoes what was built on it, so the whole turn must be this sure."""
SPELLED_ASK_BELOW = 0.25
"""Names and numbers take long to say back, and are read back or looked up anyway."""
RIVAL_FROM = 0.2
"""A runner-up this likely is named in the question: "Boston or Austin?"."""
INSISTED_FROM = 0.98
"""How clearly a refused value must be said, when its slot is asked for again, to be taken back."""


@dataclass(frozen=True)
class Doubt:
    slot: str
    candidates: tuple[Value, ...]

    def picked_by(self, answer: Meaning) -> Value | None:
        """The candidate that an answer names, points to or agrees to."""
        values = answer.values
        if self.slot in values:
            fitting = [own for own in self.candidates if _names(answer.slots[self.slot], own)]
            exact = values[self.slot] if values[self.slot] in fitting else None
            return fitting[0] if len(fitting) == 1 else exact
        if len(self.candidates) == 1:
            return self.candidates[0] if answer.act == AFFIRM else None
        return option(self.candidates, int(values.get("choice", 0)))


def _names(said: Slot, candidate: Value) -> bool:
    """A bare "Friday" names any Friday that is on offer."""
    if said.recurs != "week":
        return said.value == candidate
    return len({date.fromisoformat(str(day)).weekday() for day in (said.value, candidate)}) == 1


def option(options: Sequence[Option], choice: int) -> Option | None:
    """The option that a caller counts to: from 1, or from the end if `choice` is negative."""
    if not 0 < abs(choice) <= len(options):
        return None
    return options[choice - 1 if choice > 0 else choice]


def by_length(meaning: Meaning, fields: Mapping[str, Field], asked: str | None) -> Meaning:
    """Digits that do not fit their slot go to the one that was asked for, or one that they fit."""
    numbers = {name: field for name, field in fields.items() if field.lengths}
    for name in [name for name in numbers if name in meaning.slots and name != asked]:
        slot = meaning.slots[name]
        fitting = [other for other, field in numbers.items() if field.whole(str(slot.value))]
        better = [asked] if asked in numbers else fitting
        if name not in fitting and better and better[0] not in (None, *meaning.slots):
            meaning = setting(dropping(meaning, name, fields), str(better[0]), slot)
    return meaning


def joined_digits(pieces: Slot | None, heard: Slot, field: Field) -> Slot:
    """A number so far. One that is whole by itself replaces the earlier pieces."""
    if pieces is None or len(str(heard.value)) >= max(field.lengths):
        pieces = Slot("")
    ranked = [
        (f"{pieces.value}{value}", pieces.confidence * chance) for value, chance in heard.ranked
    ]
    whole = [(digits, chance) for digits, chance in ranked if field.whole(digits)]
    # One digit too few or too many is likelier the recognizer's slip than the caller's.
    if whole and len(ranked[0][0]) >= min(field.lengths) - 1:
        ruled_out = sum(chance for digits, chance in ranked if not field.whole(digits))
        left = max(1 - ruled_out, sum(chance for _, chance in whole), RIVAL_FROM)
        ranked = [(digits, chance / left) for digits, chance in whole]
    return Slot(*ranked[0], tuple(ranked[1:]))


def lacks_digits(number: Slot, field: Field) -> bool:
    """Most of a number, badly heard, is likelier a whole one with gaps than its first piece."""
    return number.confidence < UNSURE_BELOW and len(str(number.value)) > min(field.lengths) / 2


def is_unsure(meaning: Meaning) -> bool:
    chances = (meaning.confidence, *(slot.confidence for slot in meaning.slots.values()))
    return min(chances) < UNSURE_BELOW or meaning.has_unheard_speech


def may_be_yes(answer: Meaning, fields: Mapping[str, Field]) -> bool:
    """Whether this answer, which brings no value to ask about, may be a misheard yes."""
    is_close = dict(answer.leading_acts).get(AFFIRM, 0.0) >= 1 - CLEAR_NO_FROM
    is_close |= answer.accepted and answer.confidence < ASK_BELOW  # "correct" as "direct"
    return is_close and answer.act != AFFIRM and fields.keys().isdisjoint(answer.slots)


def without_strays(meaning: Meaning, fields: Mapping[str, Field], asked: str | None) -> Meaning:
    """Drop the unlikely values that nobody asked for and that cannot be asked about."""
    checked = {asked, *fields, *(name for field in fields.values() for name in field.companions)}
    kept = {n: s for n, s in meaning.slots.items() if n in checked or s.confidence >= ASK_BELOW}
    return meaning if meaning.act == SELECT else replace(meaning, slots=kept)


def without_refused(
    meaning: Meaning, form: Form, fields: Mapping[str, Field], asked: str | None
) -> Meaning:
    """Give each refused value's place to the runners-up."""
    for name, slot in meaning.slots.items():
        refused = form.refusals(name)
        if not refused or slot.confidence >= (INSISTED_FROM if name == asked else UNSURE_BELOW):
            continue
        left = [(value, chance) for value, chance in slot.ranked if value not in refused]
        if not left or left[0][0] != slot.value:
            meaning = dropping(meaning, name, fields)
        if left:
            meaning = setting(meaning, name, Slot(*left[0], tuple(left[1:])))
    return meaning


def salvaged(
    rejected: Meaning, form: Form, fields: Mapping[str, Field], asked: str | None
) -> Meaning | None:
    """A turn whose act is unclear but which holds a clear new value, with that value in doubt."""
    news = form.changes(rejected.values)
    if rejected.act == OUT_OF_SCOPE:  # then only an answer to the question is worth asking about
        news &= {asked}
    if rejected.act == OUT_OF_SCOPE or rejected.confidence < RIVAL_FROM:
        rejected = replace(rejected, act=INFORM)
    clear = [n for n in fields if n in news and rejected.slots[n].confidence >= ASK_BELOW]
    if not clear:
        return None
    doubted = replace(rejected.slots[clear[0]], confidence=RIVAL_FROM)
    return setting(rejected, clear[0], doubted)


def as_news(meaning: Meaning, form: Form, fields: Mapping[str, Field]) -> Meaning:
    """A caller who seems to say only what the line has more likely said its close runner-up."""
    if meaning.act not in (INFORM, DENY) or len(meaning.slots) != 1:
        return meaning
    [(name, slot)] = meaning.slots.items()
    rivals = [Slot(value, RIVAL_FROM) for value, chance in slot.runners_up if chance >= RIVAL_FROM]
    is_old = name in fields and form.values.get(name) == slot.value
    return setting(meaning, name, rivals[0]) if is_old and rivals else meaning


def first_doubt(
    meaning: Meaning, form: Form, fields: Mapping[str, Field], asked: str | None
) -> Doubt | None:
    news = form.changes(meaning.values)
    for name, field in fields.items():
        if name not in news or not field.checked:
            continue
        slot = meaning.slots[name]
        rivals = [value for value, chance in slot.runners_up[:1] if chance >= RIVAL_FROM]
        if field.spelled and slot.confidence < SPELLED_ASK_BELOW:
            return Doubt(name, (slot.value,))
        unseats = name in form and name != asked and meaning.act != DENY
        is_rash = unseats and slot.confidence * meaning.confidence < REPLACE_FROM
        is_unlikely = slot.confidence < (UNSURE_BELOW if rivals else ASK_BELOW)
        if not field.spelled and (is_unlikely or is_rash):
            return Doubt(name, (slot.value, *rivals))
    return None


def to_echo(
    meaning: Meaning, before: Form, after: Form, fields: Mapping[str, Field]
) -> tuple[str, ...]:
    """The new values that were not heard for sure, or that the line has only inferred."""
    sure = {slot.value for slot in meaning.slots.values() if slot.confidence >= ECHO_BELOW}
    news = before.changes(after.values) if meaning.slots else set()
    unsure = (name for name in fields if name in news and after.values[name] not in sure)
    return tuple(name for name in unsure if not fields[name].spelled)


def in_role(answer: Meaning, name: str, fields: Mapping[str, Field]) -> Meaning:
    """In answer to a question about one slot, a value with no role of its own is that slot's."""
    bare = fields[name].bare
    if bare is None or name in answer.slots:
        return answer
    roles = zip((bare, *fields[bare].companions), (name, *fields[name].companions), strict=True)
    names = dict(roles)
    return replace(answer, slots={names.get(n, n): slot for n, slot in answer.slots.items()})


def settled(meaning: Meaning, name: str, value: Value, fields: Mapping[str, Field]) -> Meaning:
    slot = replace(meaning.slots[name], value=value, confidence=1.0, runners_up=())
    if value != meaning.slots[name].value:
        meaning = dropping(meaning, name, fields)
    return setting(meaning, name, slot)


def setting(meaning: Meaning, name: str, slot: Slot) -> Meaning:
    return replace(meaning, slots={**meaning.slots, name: slot})


def dropping(meaning: Meaning, name: str, fields: Mapping[str, Field]) -> Meaning:
    gone = (name, *fields[name].companions) if name in fields else (name,)
    return replace(meaning, slots={n: s for n, s in meaning.slots.items() if n not in gone})


def only_sure(
    meaning: Meaning, least: float, fields: Mapping[str, Field], keep: str | None = None
) -> Meaning:
    for name, slot in meaning.slots.items():
        if name != keep and slot.confidence < least:
            meaning = dropping(meaning, name, fields)
    return meaning


def certain(act: str, values: Mapping[str, Value] | None = None) -> Meaning:
    return Meaning("", act, True, 1.0, {name: Slot(v) for name, v in (values or {}).items()})
