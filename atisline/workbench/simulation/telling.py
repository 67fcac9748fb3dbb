"""A caller's sentences about their goal, and their memory of what they have said."""

from collections import Counter
from dataclasses import fields, replace
from datetime import timedelta

from atisline.workbench.simulation.goals import BACK, OUT, Goal, Kind, Wish
from atisline.workbench.simulation.listening import Flight
from atisline.workbench.simulation.wording import Wording

SLIP_CHANCE = 0.2
AT_ONCE_CHANCE = 0.5
"""That a slip is mended in the same breath, and not in the next turn."""
ORDINALS = ("first", "second", "third")
NEEDED = ("origin", "destination", "depart_date")


class Teller:
    def __init__(self, goal: Goal, wording: Wording) -> None:
        self.goal, self.wording = goal, wording
        self._wish, self._say, self._rng = goal.wish, wording.say, wording.rng
        self.told: Counter[str] = Counter()
        self.regret: str | None = None
        """The part that the caller has just got wrong, and will put right next."""
        self._talkativeness = self._rng.choice((0.15, 0.5, 0.9))
        self._slip = self._draw_slip() if self._rng.random() < SLIP_CHANCE else None

    def untold(self, *among: str) -> list[str]:
        """The wishes that the line cannot know yet. One seat in economy goes without saying."""
        if self.goal.held:
            parts = [self.goal.change] if self.goal.change else []
        else:
            parts = [f.name for f in fields(Wish) if getattr(self._wish, f.name) != f.default]
        return [part for part in parts if not self.told[part] and (not among or part in among)]

    def forget(self, parts: list[str]) -> None:
        """The line did not understand the turn in which these were first said."""
        for part in parts:
            self.told.pop(part, None)

    def opening(self, *, briefly: bool = False) -> str:
        goal = self.goal
        self.told.clear()
        if goal.held:
            if goal.change and not briefly and self._is_forthcoming():
                return self._say("open.change_to", change=self.change())
            if not briefly and self._rng.random() < 0.2:
                return self._say(f"open.{goal.kind}_code", code=self.wording.digits(goal.code))
            return self._say(f"open.{goal.kind}")
        parts = self._volunteered(self.untold(), keenly=NEEDED)
        if briefly:
            parts = ["origin", "destination"]
        if not parts:
            return self._say(f"open.{goal.kind}")
        if parts[:2] == ["origin", "destination"] and self._rng.random() < 0.2:
            parts[:2] = parts[1::-1]
        return self._say(f"open.{goal.kind}_with", details=self._details(parts))

    def answer(self, part: str) -> str:
        """To a question. The first time, the caller may go on to say more than was asked."""
        if getattr(self._wish, part) is None:
            return self._say(f"lack.{part}")
        if self.told[part]:
            key = "again.passengers" if part == "passengers" else "again.value"
            return self._say(key, value=self._value(part))
        words = self._say(f"answer.{part}", value=self._value(part))
        more = [p for p in self._volunteered(self.untold()) if self._rng.random() < 0.7][:2]
        return f"{words}, {self._details(more)}" if more else words

    def addition(self, part: str) -> str:
        if part == self.goal.change:
            return self.change()
        return self._say(f"add.{part}", value=self._value(part))

    def correction(self, part: str, *, plainly: bool = False) -> str:
        """A caller who has just been misunderstood speaks `plainly`."""
        goal = self.goal
        if part in ("flight", "return_flight"):
            side = OUT if part == "flight" else BACK
            return self._say("fix.return_flight" if side else "fix.flight")
        if part == "surname":
            spells = self._rng.random() < 0.3
            return (
                self._say("fix.surname_to", value=self.surname())
                if spells
                else self._say("fix.surname")
            )
        if part == "phone":
            return self._say("fix.phone", value=self.wording.digits(goal.phone))
        if getattr(self._wish, part) is None:
            return self._say(f"lack.{part}")
        if plainly and part != "return_window":
            return self._details([part])
        if not self.told[part]:
            return self.addition(part)
        return self._say(f"fix.{part}", value=self._value(part))

    def second_thought(self) -> str:
        part, self.regret = self.regret, None
        assert part is not None
        return self._say("slip.later", detail=self._details([part]))

    def change(self) -> str:
        assert self.goal.change is not None
        self.told[self.goal.change] += 1
        value = self.wording.value(self._wish, self.goal.change, carefully=True)
        return self._say(f"change.{self.goal.change}", value=value)

    def surname(self) -> str:
        self.told["surname"] += 1
        carefully = self._rng.random() < (0.1 if self.told["surname"] == 1 else 0.7)
        return self.wording.spelling(self.goal.surname, carefully=carefully)

    def number(self, part: str, digits: str) -> str:
        self.told[part] += 1
        said = self.wording.digits(digits)
        return self._say(f"answer.{part}", value=said) if self.told[part] == 1 else said

    def choice(self, flight: Flight, offered: tuple[Flight, ...], *, plainly: bool) -> str:
        """By its place in the list, or by something that no other flight on offer has."""
        wording, place = self.wording, offered.index(flight)
        ways = [self._say("choose.ordinal", nth=ORDINALS[place])] * 3
        if not plainly:
            if place == len(offered) - 1:
                ways.append(self._say("choose.ordinal", nth="last"))
            if flight.airline and sum(other.airline == flight.airline for other in offered) == 1:
                ways.append(self._say("choose.airline", airline=wording.airline(flight.airline)))
            if flight.departs and sum(other.departs == flight.departs for other in offered) == 1:
                ways += [self._say("choose.time", time=wording.clock(flight.departs))] * 2
            if sum(other.numbers == flight.numbers for other in offered) == 1:
                number = wording.flight_number(flight.numbers[0])
                ways.append(self._say("choose.number", number=number))
        return self._rng.choice(ways)

    def _is_forthcoming(self) -> bool:
        return self._rng.random() < self._talkativeness

    def _volunteered(self, parts: list[str], keenly: tuple[str, ...] = ()) -> list[str]:
        parts = [
            p for p in parts if self._is_forthcoming() or (p in keenly and self._rng.random() < 0.5)
        ]
        # A return is not spoken of before the way out, nor its time without its day.
        if "depart_date" not in parts and not self.told["depart_date"]:
            parts = [part for part in parts if part != "return_date"]
        order = (*NEEDED, "window", "return_date", "return_window")
        parts = [p for p in parts if p != "return_window" or "return_date" in parts]
        return sorted(parts, key=lambda part: order.index(part) if part in order else len(order))

    def _details(self, parts: list[str]) -> str:
        return " ".join(map(self._detail, parts)).replace(" ,", ",").removeprefix(", ")

    def _detail(self, part: str) -> str:
        key = "detail.window" if part == "return_window" else f"detail.{part}"
        return self._say(key, value=self._value(part))

    def _value(self, part: str) -> str:
        carefully = self.told[part] > 0
        self.told[part] += 1
        right = self.wording.value(self._wish, part, carefully=carefully)
        if not self._slip or self._slip[0] != part:
            return right
        wrong, self._slip = self.wording.value(self._slip[1], part), None
        if self._rng.random() < AT_ONCE_CHANCE:
            return self._say("slip.at_once", wrong=wrong, right=right)
        self.regret = part
        return wrong

    def _draw_slip(self) -> tuple[str, Wish] | None:
        wish = self._wish
        ends = {*wish.origin.codes, *wish.destination.codes}
        others = [city for city in self.wording.catalog.cities[:40] if ends.isdisjoint(city.codes)]
        if self.goal.kind not in (Kind.SEARCH, Kind.BOOK) or not others:
            return None
        slips = {
            "origin": replace(wish, origin=self._rng.choice(others)),
            "destination": replace(wish, destination=self._rng.choice(others)),
            "depart_date": replace(wish, depart_date=wish.depart_date + timedelta(1)),
        }
        if wish.passengers > 1:
            slips["passengers"] = replace(wish, passengers=wish.passengers + 1)
        return self._rng.choice(list(slips.items()))
