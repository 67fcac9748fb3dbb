"""What is said, and done, about an entry once it is known."""

import re
from collections.abc import Callable
from dataclasses import replace

from atisline.dialog.agent import Question
from atisline.dialog.saying import Words
from atisline.lines.directory import dialling
from atisline.lines.directory.agent.task import (
    ASK_NUMBER,
    CLOSING,
    CONNECT,
    WHO,
    Reply,
    Scene,
    Task,
    said_digits,
)
from atisline.lines.directory.entries import FAX, MAIN, Entry, Number
from atisline.models.meaning import CONFIRM

PUT_THROUGH = Question("put_through", CONFIRM)
INSTEAD = Question("number_instead", CONFIRM)
LOCAL_DIGITS = 7
SWITCHBOARD = re.compile(r"switchboard|reception|front desk|operator|main (number|office|line)")


def answer(scene: Scene, task: Task, entry: Entry) -> Reply:
    """Grant the task's wish."""
    if entry in scene.unwanted:
        return Reply(task.afresh(), WHO, scene.say("all_right"))
    reply = WISHES[task.wish](scene, task, entry)
    done = replace(reply.task, wish=ASK_NUMBER, kind=None, known_digits="", department="", misses=0)
    return replace(reply, task=replace(done, refused=frozenset(), has_narrowed=False))


def _number(scene: Scene, task: Task, entry: Entry) -> Reply:
    number, lead = _wanted(scene, task, entry)
    return _told(scene, task, entry, number).after(lead)


def _wanted(scene: Scene, task: Task, entry: Entry) -> tuple[Number | None, Words]:
    """The number to give, and what to say first if it is not the one that was asked for."""
    fitting = beginning_with(entry, task.known_digits)
    lead = scene.say("other_beginning") if task.known_digits and not fitting else ()
    numbers = fitting or entry.numbers
    if task.kind:
        if of_kind := [number for number in numbers if number.kind == task.kind]:
            return of_kind[0], lead
        lead = scene.say(f"no_number.{task.kind}") if task.kind != MAIN else lead
    elif task.known_digits and fitting:
        return fitting[0], ()
    elif entry == task.entry:
        return task.number, lead
    first = next((number for number in numbers if number.kind != FAX), None)
    # A desk's extension comes before a mobile.
    return (None if entry.extension and first and first.kind != MAIN else first), lead


def beginning_with(entry: Entry, digits: str) -> list[Number]:
    """Callers count from the country code, the area code or the local number."""
    return [
        number
        for number in entry.numbers
        for own in [number.digits.lstrip("+")]
        if any(part.startswith(digits) for part in (own, own[-10:], own[-LOCAL_DIGITS:]))
    ]


def _told(scene: Scene, task: Task, entry: Entry, number: Number | None) -> Reply:
    return going_on(scene, task.on(entry, number), _listing(scene, entry, number))


def _listing(scene: Scene, entry: Entry, number: Number | None) -> Words:
    title = scene.title(entry)
    if number:
        words = scene.say(f"number.{number.kind}", entry=title, number=said(scene, number))
        if entry.extension and number.kind == MAIN:
            words += scene.say("with_extension", extension=said_digits(entry.extension))
    elif entry.extension:
        words = scene.say("extension", entry=title, extension=said_digits(entry.extension))
    else:
        words = scene.say("no_number.any", entry=title)
    return words


def said(scene: Scene, number: Number) -> Words:
    return said_digits(dialling.national(number, scene.settings) or number.digits, number.written)


def going_on(scene: Scene, task: Task, words: Words) -> Reply:
    reply = closing(scene, task, words)
    return replace(reply, question=PUT_THROUGH) if _address(scene, task) else reply


def closing(scene: Scene, task: Task, words: Words) -> Reply:
    """Whatever has been said since, a caller who asks to hear it again means the number."""
    recap = _listing(scene, task.entry, task.number) if task.entry else ()
    return Reply(task, CLOSING, words, recap=recap)


def _address(scene: Scene, task: Task) -> str | None:
    # The file may have been edited since the entry was found.
    if not task.entry or not task.caller.can_transfer or task.entry not in scene.book:
        return None
    return dialling.address(task.entry, task.number, scene.settings)


def _connect(scene: Scene, task: Task, entry: Entry) -> Reply:
    number, lead = _wanted(scene, task, entry)
    there = task.on(entry, number)
    if lead:  # not the number that they asked for, so they must agree to it
        return _told(scene, task, entry, number).after(lead)
    if not (address := _address(scene, there)):
        return _told(scene, task, entry, number).after(scene.say("cannot_connect"))
    words = scene.say("connecting", entry=scene.title(entry))
    dials_extension = "{extension}" in (scene.settings.transfer_address or "")
    if entry.extension and number and number.kind == MAIN and not dials_extension:
        words += scene.say("with_extension", extension=said_digits(entry.extension))
    return Reply(there, INSTEAD, words, transfer_to=address)


def _extension(scene: Scene, task: Task, entry: Entry) -> Reply:
    if not entry.extension:
        return _number(scene, task, entry).after(scene.say("no_number.extension"))
    return _told(scene, task, entry, None)


def _other_number(scene: Scene, task: Task, entry: Entry) -> Reply:
    if task.kind:
        return _number(scene, task, entry)
    given = task.given if entry == task.entry else entry.numbers[:1]
    if others := [number for number in entry.numbers if number not in given]:
        return _told(scene, task, entry, others[0])
    if entry != task.entry:
        return _number(scene, task, entry).after(scene.say("only_number"))
    return going_on(scene, task, scene.say("no_number.other"))


def _not_working(scene: Scene, task: Task, entry: Entry) -> Reply:
    given = task.given if entry == task.entry else entry.numbers[:1]
    others = [number for number in entry.numbers if number not in given and number.kind != FAX]
    if others:
        return _told(scene, task, entry, others[0]).after(scene.say("try_another"))
    if (main := _switchboard(scene, entry)) and main != entry:
        return _number(scene, task, main).after(scene.say("try_another"))
    return _number(scene, task, entry).after(scene.say("only_number"))


def main_number(scene: Scene, task: Task, entry: Entry | None) -> Reply:
    if main := _switchboard(scene, entry):
        return _number(scene, replace(task, entry=None), main)
    if entry:
        return _number(scene, task, entry).after(scene.say("no_number.switchboard"))
    return Reply(task, CLOSING, scene.say("no_number.switchboard"))


def _switchboard(scene: Scene, entry: Entry | None) -> Entry | None:
    """That of the entry's organisation, or of its department, or of the whole directory."""
    book = scene.book
    if entry:
        for own in (*book.called(entry.name), *book.placed(entry.department)):
            is_head = not own.department or SWITCHBOARD.fullmatch(own.department.lower())
            if (own.name == entry.name and is_head) or own.is_department:
                return own
    return next((own for own in book.entries if SWITCHBOARD.fullmatch(own.name.lower())), None)


def check_digits(scene: Scene, task: Task, digits: str) -> Reply:
    """The caller says the number back, or as much of it as they have."""
    entry, number = task.entry, task.number
    assert entry is not None
    own = number.digits.lstrip("+") if number else entry.extension
    whole = (dialling.national(number, scene.settings) if number else None) or own
    endings = [own, scene.settings.country_code + whole]
    if entry.extension:
        endings.append(own + entry.extension)
    if any(ending.endswith(digits) for ending in endings) and own:
        return going_on(scene, task, scene.say("digits.right"))
    for start in (whole, own, whole[-LOCAL_DIGITS:]):
        if start.startswith(digits):
            rest = said_digits(start.removeprefix(digits))
            return going_on(scene, task, scene.say("digits.and_then", digits=rest))
    return _told(scene, task, entry, number).after(scene.say("digits.wrong"))


WISHES: dict[str, Callable[[Scene, Task, Entry], Reply]] = {
    ASK_NUMBER: _number,
    CONNECT: _connect,
    "whole_number": _number,
    "known_digits": _number,
    "extension": _extension,
    "other_number": _other_number,
    "not_working": _not_working,
    "main_number": main_number,
}
"""By the act that asks for it."""
