"""Keys as answers."""

from collections.abc import Mapping
from datetime import date

from atisline.dialog.agent import AFFIRM, DENY, INFORM, REPEAT, SELECT, Menu, Question, Task
from atisline.dialog.form import Field
from atisline.dialog.grounding import certain, setting
from atisline.dialog.state import CallState
from atisline.models.meaning import CONFIRM, Meaning

MAX_KEYS = 32
EVERYWHERE: Menu = {"0": ("agent", {}), "*": (REPEAT, {})}
YES_OR_NO: Menu = {"1": (AFFIRM, {}), "2": (DENY, {})}


def choices(count: int) -> Menu:
    return {str(option): (SELECT, {"choice": option}) for option in range(1, count + 1)}


def max_keys(question: Question, fields: Mapping[str, Field], pieces: str) -> int | None:
    if question.read_back:  # the 1 in a number that is being put right must not count as a yes
        return None
    field = fields.get(question.asked or "")
    return max(field.max_keys - len(pieces), 1) if field and not question.menu else 1


def meaning_of(
    keys: str, state: CallState[Task], fields: Mapping[str, Field], today: date
) -> Meaning | None:
    """What the keys say, if anything. In the middle of a number, 0 is a digit and * starts anew."""
    question, in_number = state.open_question, state.digits is not None
    menu = {**EVERYWHERE, **(YES_OR_NO if question.asked == CONFIRM else {}), **question.menu}
    if in_number and "*" in keys:
        return certain(DENY)
    if keys in menu and not in_number:
        return certain(*menu[keys])
    slot = question.asked or ""
    if question.read_back:
        fitting = (name for name, field in fields.items() if field.whole(keys))
        slot = next((name for name in fitting if name in state.task.form), slot)
    read = fields[slot].read_keys if slot in fields else None
    keyed = read(keys, today) if read and keys.isdecimal() and len(keys) <= MAX_KEYS else None
    return setting(certain(INFORM), slot, keyed) if keyed else None
