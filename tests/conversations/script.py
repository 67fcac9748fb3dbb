"""Running a conversation that is written as a script.

== a name           starts a call, on a fresh copy of the database
@ name = value      before the first turn: a line setting, or one of DEFAULTS
> words             the caller says this; {code} is the last booking's code
> [silence]         or [keys 12], [transfer fails], [calls again], [calls from 6175550123]
> [during X] words  the caller cuts in while the phrase that holds X is playing
> [close X] words   the recognizer's second hypothesis is X
> [heard 0.7] act slot=value 0.5 rival 0.4, slot=value
                    a meaning with these confidences, as noisy audio would give
< text              the reply holds this; "..." stands for anything
! text              the reply does not hold this
? slot              what the line asks for; or "nothing", "hang up", "transfer"
= slot value        what the call has gathered; "= slot" alone if it has not
$ booking; ...      all that the database holds, as `summary` writes it; or "nothing"
* event             something happens elsewhere: see `Stage.happen`
"""

import re
import tomllib
from dataclasses import dataclass, field
from datetime import date, datetime, time
from uuid import uuid4
from zoneinfo import ZoneInfo

from atisline.dialog.turns import Caller, HangUp, Keyed, Silence, Transfer, Turn
from atisline.lines.atis.bookings.records import read_bookings
from atisline.lines.dialogs import open_dialog, read_line_settings
from atisline.lines.settings import LineSettings
from atisline.models.meaning import Hypothesis, Meaning, Slot
from atisline.server.conversation import Conversation
from atisline.storage.database import reading

TODAY = date(2019, 3, 1)  # a Friday
DEFAULTS = {"now": "00:00", "caller": None, "can_transfer": True, "timetable": "small"}


@dataclass
class Script:
    name: str
    settings: dict = field(default_factory=dict)
    lines: list = field(default_factory=list)

    def option(self, name):
        return self.settings.get(name, DEFAULTS[name])


def read_scripts(path):
    scripts = []
    for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        mark, _, rest = text.partition(" ")
        if mark == "==":
            scripts.append(Script(f"{path.stem}: {rest}"))
        elif mark == "@":
            scripts[-1].settings |= tomllib.loads(rest)
        elif mark not in ("", "#"):
            scripts[-1].lines.append((f"{path.name}:{number}", mark, rest))
    return scripts


def summary(booking):
    order = booking.order
    flights = " ".join(f"{leg.airline.code}{leg.number} {leg.departs:%m-%d}" for leg in order.legs)
    name = order.surname if order.surname_confirmed else "(unconfirmed)"
    cabin = order.trips[0].cabin
    return f"{booking.status} {flights} {order.passengers} {cabin} {name} {order.phone}"


def written_meaning(text, confidence):
    act, _, rest = text.partition(" ")
    slots = {}
    for part in filter(None, rest.split(", ")):
        name, _, said = part.partition("=")
        tokens = said.split() if " " in said else [said, "1"]
        read = {"choice": int, "passengers": int, "round_trip": "True".__eq__}.get(name, str)
        values = map(read, tokens[::2])
        best, *others = zip(values, map(float, tokens[1::2]), strict=True)
        slots[name] = Slot(*best, tuple(others))
    return Meaning("", act, True, confidence, slots)


class Stage:
    def __init__(self, script, line, engine, events):
        own = {name: value for name, value in script.settings.items() if name not in DEFAULTS}
        settings = read_line_settings(line.folder, LineSettings(**own))
        self.script, self.line, self.engine, self.events = script, line, engine, events
        self.dialog = open_dialog(line.folder, settings, engine).dialog
        self.zone = ZoneInfo(settings.time_zone)
        self.now = self._at(script.option("now"))
        self.transcript, self.steps = [], []
        self.call(script.option("caller"))

    def play(self):
        checks = {
            "<": self.holds,
            "!": lambda text: not self.holds(text),
            "?": lambda text: self.status() == text,
            "=": self.has_gathered,
            "$": lambda text: (
                ("; ".join(sorted(map(summary, self.bookings()))) or "nothing") == text
            ),
        }
        for where, mark, text in self.script.lines:
            if "{code}" in text:
                text = text.replace("{code}", self.bookings()[-1].code)
            if mark in "*>":
                (self.happen if mark == "*" else self.take)(text)
            elif not checks[mark](text):
                facts = [self.status(), dict(self.step.slots), *map(summary, self.bookings())]
                lines = [*self.transcript, str(facts), f"{where}: expected {mark} {text}"]
                raise AssertionError("\n".join(lines))

    @property
    def step(self):
        return self.conversation.step

    def call(self, number):
        caller = Caller(uuid4().hex, number, self.script.option("can_transfer"))
        self.conversation = Conversation(self.dialog, caller, lambda: self.now)
        self.transcript.append(f"< {self.conversation.greet().text}")

    def take(self, text):
        self.transcript.append(f"> {text}")
        how, detail, words = re.fullmatch(r"(?:\[(\w+) ?(.*?)\] ?)?(.*)", text).groups()
        if how == "calls":
            self.call(detail.removeprefix("from ") if detail != "again" else None)
            return
        if how == "transfer":
            self.conversation.transfer_failed()
        else:
            assert self.step.ending is None, "\n".join([*self.transcript, "the call had ended"])
            self.conversation.take(self._turn(how, detail, words))
        self.transcript.append(f"< {self.step.text}")
        self.steps.append(self.step)

    def _turn(self, how, detail, words):
        if how in ("silence", "keys"):
            return Turn(Keyed(detail) if detail else Silence())
        if how == "heard":
            return Turn(written_meaning(words, float(detail or 1)))
        heard = [Hypothesis(words), *([Hypothesis(detail, -6.0)] if how == "close" else [])]
        meaning = self.line.understand(heard, self.step.asked, TODAY)
        slots = {
            name: (slot.value, round(slot.confidence, 2)) for name, slot in meaning.slots.items()
        }
        self.transcript.append(f"  ({meaning.act} {meaning.confidence:.2f} {slots})")
        phrases = [phrase.text for phrase in self.step.phrases]
        cut_at = (
            next(at for at, text in enumerate(phrases) if detail in text)
            if how == "during"
            else None
        )
        return Turn(meaning, cut_at)

    def happen(self, text):
        """The event "clock 08:10" moves the time. Other events come from the test's `events`."""
        name, _, detail = text.partition(" ")
        if name == "clock":
            self.now = self._at(detail)
        else:
            self.events[name](self, detail)

    def _at(self, clock):
        return datetime.combine(TODAY, time.fromisoformat(clock), self.zone)

    def holds(self, text):
        return re.search(
            ".*".join(re.escape(part.strip()) for part in text.split("...")), self.step.text
        )

    def status(self):
        endings = {HangUp: "hang up", Transfer: "transfer"}
        return endings.get(type(self.step.ending)) or self.step.asked or "nothing"

    def has_gathered(self, text):
        slot, _, value = text.partition(" ")
        return str(self.step.slots.get(slot, "")) == value

    def bookings(self):
        with reading(self.engine) as connection:
            return read_bookings(connection)
