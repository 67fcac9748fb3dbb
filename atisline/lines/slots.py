"""A line's slots: the canonical values that words give for each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path

from atisline.errors import UserError
from atisline.lines.canonical.candidate import EITHER, Candidate, Words
from atisline.lines.canonical.dates import read_date, read_days
from atisline.lines.canonical.numbers import amounts, read_digits
from atisline.lines.canonical.phrases import Phrases
from atisline.lines.canonical.spelling import cued_spellings, read_code, read_spelling, sounds_alike
from atisline.lines.canonical.times import Window, clock_text, parse_window, read_window
from atisline.lines.keywords import Keywords, read_keywords
from atisline.lines.name_lists import TableRow, names_of, phrase_weights, read_table
from atisline.lines.name_reader import NameReader
from atisline.lines.slot_file import Kind, SlotFile, SlotRule, read_slot_file
from atisline.models.example import ValueLists
from atisline.models.meaning import Value
from atisline.models.words import spoken

UNSPELLED = 0.6
"""How far a name that was only said, and not spelled, is trusted."""
MISHEARD = 0.7
"""How often the name is right where its spelling differs by one letter of a similar sound."""
UNLISTED = 0.5
"""How plausible a spelling is that the slot's list does not have, beside one that it has."""
LISTED_ODDS = 10
"""How much likelier a listed name is than another that the very same words may spell."""
_CALENDAR_LISTS = ("month", "weekday")
_ANY_DAY = date(2024, 1, 1)


class Slots:
    def __init__(
        self,
        file: SlotFile,
        keywords: Mapping[str, Keywords],
        tables: Mapping[str, list[TableRow]],
    ) -> None:
        self._file, self._tables = file, tables
        self.rules = file.slots
        self.acts = file.acts
        self.lists = file.lists
        self.keywords = keywords
        lists = names_of(file.lists, tables)
        self.value_lists: ValueLists = {
            name: phrase_weights(names) for name, names in lists.items() if names
        }
        readers = {name: NameReader(name, rule, lists) for name, rule in file.lists.items()}
        self.names = {slot: readers[rule.list] for slot, rule in self.rules.items() if rule.list}
        self.exclusions = {rule.negated: slot for slot, rule in self.rules.items() if rule.negated}
        """The slots that hold what is not wanted, each with the one that holds what is."""
        self.by_sound = [s for s, rule in self.rules.items() if self._is_by_sound(rule)]
        self.phrases = {
            slot: keywords[name].phrases if name in keywords else Phrases[Value]({})
            for slot, name in ((slot, rule.keywords or slot) for slot, rule in self.rules.items())
        }
        self.day_parts = {
            slot: _day_parts(keywords.get(rule.keywords or slot))
            for slot, rule in self.rules.items()
            if rule.kind is Kind.WINDOW
        }
        self.cues = {
            slot: self._cues_beside(rule) for slot, rule in self.rules.items() if rule.cues
        }
        spotted = [slot for slot, rule in self.rules.items() if rule.spotted]
        self.spotted = Phrases({words: s for s in spotted for words in self.phrases[s].values})
        self.givers = {name: slot for slot in self.rules for name in self._names_given_by(slot)}
        """The tagged slot that each slot of a meaning comes from: origin, for origin_region."""

    def with_rows(self, rows: Mapping[str, Iterable[TableRow]]) -> "Slots":
        """With more values. Rows for a list that the line does not have are left out."""
        replaced = {name for name in rows if name in self.lists and self.lists[name].samples}
        tables = {
            name: [*(() if name in replaced else own), *rows.get(name, ())]
            for name, own in self._tables.items()
        }
        return Slots(self._file, self.keywords, tables)

    def _is_by_sound(self, rule: SlotRule) -> bool:
        return rule.kind is Kind.NAME and self.lists[rule.list or ""].by_sound

    def _cues_beside(self, rule: SlotRule) -> Phrases[str]:
        """The cues of all slots that take the same values as this one."""
        rivals = {s: r for s, r in self.rules.items() if (r.kind, r.list) == (rule.kind, rule.list)}
        cues = {spoken(cue): slot for slot, rival in rivals.items() for cue in rival.cues}
        return Phrases({words: slot for words, slot in cues.items() if words})

    def _names_given_by(self, slot: str) -> list[str]:
        if self.rules[slot].kind is Kind.WINDOW:
            return [slot, *_window_names(slot)]
        return [slot, *(self.names[slot].slots_beside(slot) if slot in self.names else ())]

    def lists_of(self, slot: str) -> tuple[str, ...]:
        rule = self.rules[slot]
        if rule.list is None:
            return _CALENDAR_LISTS if rule.kind is Kind.DATE else ()
        listed = self._file.lists[rule.list]
        return tuple(filter(None, (rule.list, listed.within, listed.parts)))

    def takes_any_name(self, slot: str) -> bool:
        """Whether its values are the names themselves, and not codes for them."""
        rule = self.rules[slot]
        return rule.kind is Kind.NAME and self._file.lists[rule.list or ""].name is None

    def is_listed(self, slot: str, word: str) -> bool:
        return slot in self.names and (word,) in self.names[slot].phrases.values

    def can_read(self, slot: str, words: Words) -> bool:
        """A date may be too vague to give a value, and still be worth tagging."""
        is_date = self.rules[slot].kind is Kind.DATE
        return bool(words) and (is_date or bool(self.read(slot, words, _ANY_DAY)))

    def read(
        self, slot: str, words: Words, today: date, asked: str | None = None
    ) -> list[Candidate]:
        """The likeliest first."""
        match self.rules[slot].kind:
            case Kind.NAME if slot in self.exclusions:
                return self._every_name(slot, words)
            case Kind.NAME:
                return self.names[slot].read(slot, words, asked)
            case Kind.DATE:
                return [
                    Candidate({slot: day.date.isoformat()}, day.probability, recurs=day.recurs)
                    for day in read_date(words, today)
                ]
            case Kind.WINDOW:
                return [
                    Candidate(_window_values(slot, window), probability)
                    for window, probability in read_window(words, self.day_parts[slot])
                ]
            case Kind.SPELLING | Kind.DIGITS if words[0] == "oh" and len(words) > 2:
                return self._after_oh(slot, words[1:], today)
            case Kind.SPELLING:
                return self._spelled(slot, words)
        value = self._single_value(slot, words)
        return [] if value is None or value == "" else [Candidate({slot: value})]

    def _every_name(self, slot: str, words: Words) -> list[Candidate]:
        reader = self.names[slot]
        each = (reader.read(slot, words[start:end]) for start, end, _ in reader.phrases.find(words))
        names = dict.fromkeys(str(own[0].values[slot]) for own in each if slot in own[0].values)
        return [Candidate({slot: EITHER.join(names)})] if names else []

    def _single_value(self, slot: str, words: Words) -> Value | None:
        phrases = self.phrases[slot]
        if words in phrases.values:
            return phrases.values[words]
        match self.rules[slot].kind:
            case Kind.NUMBER:
                return _total(words, phrases)
            case Kind.DAYS:
                return read_days(words)
            case Kind.DIGITS:
                return read_digits(words)
            case Kind.CODE:
                return read_code(words)
        longest = max(phrases.find(words), key=lambda found: found.end - found.start, default=None)
        return longest.value if longest else None

    def _after_oh(self, slot: str, rest: Words, today: date) -> list[Candidate]:
        """A first "oh" is a zero, the letter, or only a sigh."""
        is_digits = self.rules[slot].kind is Kind.DIGITS
        rest = tuple("o" if word == "oh" else word for word in rest)
        share = 0.75 if is_digits else 0.3
        candidates = [
            replace(candidate, probability=candidate.probability * its_share)
            for words, its_share in ((("o", *rest), share), (rest, 1 - share))
            for candidate in self.read(slot, words, today)
        ]
        return sorted(candidates, key=lambda candidate: -candidate.probability)

    def _spelled(self, slot: str, words: Words) -> list[Candidate]:
        letters, said = read_spelling(words)
        if not letters:
            return [Candidate({slot: said}, UNSPELLED)] if said else []

        def is_listed(name: str) -> bool:
            return slot not in self.names or self.is_listed(slot, name)

        if sounds_alike(letters, said) and not is_listed(letters):
            return [Candidate({slot: said}, MISHEARD), Candidate({slot: letters}, 1 - MISHEARD)]
        ways = cued_spellings(words)
        ways = ways if letters in ways else {letters: 1.0}
        plausible = {name: 1.0 if is_listed(name) or name == said else UNLISTED for name in ways}
        weights = {name: ways[name] * (LISTED_ODDS if is_listed(name) else 1) for name in ways}
        return [
            Candidate({slot: name}, weights[name] / sum(weights.values()), plausible[name])
            for name in sorted(ways, key=lambda name: -weights[name])
        ]


def read_slots(folder: Path) -> Slots:
    file = read_slot_file(folder / "values" / "slots.toml")
    keywords = read_keywords(folder / "values" / "keywords.csv")
    for slot, rule in file.slots.items():
        name = rule.keywords or slot
        if (rule.keywords or rule.kind is Kind.KEYWORD) and name not in keywords:
            raise UserError(f"{folder / 'values' / 'keywords.csv'} has no rows for {name}")
    tables = {name: read_table(folder, rule) for name, rule in file.lists.items()}
    return Slots(file, keywords, tables)


def _total(words: Words, phrases: Phrases[Value]) -> int | None:
    """Numbers and keywords add up: "me and two children" is 3."""
    keywords = [found for found in phrases.find(words) if isinstance(found.value, int)]
    counts = [int(found.value) for found in keywords] + [
        amount.value
        for amount in amounts(words)
        if not any(found.start <= amount.start < found.end for found in keywords)
    ]
    return sum(counts) if counts else None


def _day_parts(keywords: Keywords | None) -> Phrases[Window]:
    if keywords is None:
        return Phrases({})
    windows = {}
    for row in keywords.rows:
        if (window := parse_window(row["value"])) is None:
            raise row.error(f"a window looks like 05:00-11:59 or 13:00-, not {row['value']}")
        windows[row["value"]] = window
    return Phrases({words: windows[str(value)] for words, value in keywords.phrases.values.items()})


def _window_names(slot: str) -> tuple[str, str]:
    stem = slot.removesuffix("_time")
    return f"{stem}_after", f"{stem}_before"


def _window_values(slot: str, window: Window) -> dict[str, Value]:
    sides = zip(_window_names(slot), window, strict=True)
    return {name: clock_text(minutes) for name, minutes in sides if minutes is not None}
