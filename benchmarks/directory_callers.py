"""Made-up directories, and callers who ask for their entries by phone."""

import csv
import json
import tomllib
from dataclasses import dataclass
from itertools import cycle, islice, product
from pathlib import Path
from random import Random

from atisline.audio.channel import through_phone
from atisline.cache import content_key
from atisline.lines.directory.book import last_name, read_nicknames
from atisline.lines.folders import find_line
from atisline.models.numerals import digit_by_digit
from atisline.spreadsheet import read_rows
from atisline.workbench.speech import FLITE_VOICES, speak
from benchmarks.phone_audio import MARGIN_SECONDS
from benchmarks.public_data import half_of

DATA = Path(__file__).with_name("directory_data")
NAMES, WORDINGS = (
    tomllib.loads((DATA / name).read_text(encoding="utf-8"))
    for name in ("names.toml", "wordings.toml")
)
NICKNAMES = read_nicknames(find_line("directory") / "data/nicknames.csv")
OUTSIDE_SHARE, ORGANISATION_SHARE, NAMESAKE_SHARE = 0.2, 0.08, 0.03
MAX_TURNS = 6


def parts(text):
    return [" ".join(part.split()) for part in text.split("|")]


DEPARTMENTS, TRADES = parts(NAMES["departments"]), parts(NAMES["trades"])


def last_names(half, vocabulary):
    """Those inside the lexicon, and those outside it. The two halves share none."""
    rows = read_rows(find_line("atis") / "values/family_names.csv", ["name"])
    common = [row["name"] for row in rows if row["name"].lower() in vocabulary]
    rare = [name for name in NAMES["rare"].split() if name.lower() not in vocabulary]
    return [[name for name in own if half in (None, half_of(name))] for own in (common, rare)]


def write_directory(path, half, size, vocabulary):
    """Returns the names that were made up and left out, for callers who ask in vain."""
    dice, firsts = Random(half), NAMES["first"].split()
    # A large directory needs the last names of both halves.
    common, rare = last_names(half if size <= 2000 else None, vocabulary)
    unlisted = [f"{dice.choice(firsts)} {own.pop()}" for own in [common, rare] * 20]
    places = [place for place in parts(NAMES["places"]) if half_of(place) == half]
    firms = [" ".join(pair) for pair in product(places, TRADES)]
    firms = dice.sample(firms, min(round(ORGANISATION_SHARE * size), len(firms)))
    rows = [(name, "") for name in firms] + [("", department) for department in DEPARTMENTS]
    outside, namesakes = round(OUTSIDE_SHARE * size), round(NAMESAKE_SHARE * size)
    for lasts, count in ((rare, outside), (common, size - outside - namesakes - len(rows))):
        people = dice.sample(list(product(firsts, lasts)), count)
        rows += [(" ".join(person), dice.choice(DEPARTMENTS)) for person in people]
    for name, department in rows[-namesakes:]:
        rows.append((name, dice.choice([own for own in DEPARTMENTS if own != department])))
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [("name", "department", "number", "extension")]
            + [
                (*row, f"{201 + at // 100}-555-01{at % 100:02}", 10_000 + at)
                for at, row in enumerate(rows)
            ]
        )
    return unlisted


def is_outside(entry, vocabulary):
    return last_name(entry) not in vocabulary


def way_to_ask(entry, book, dice):
    """Now and then shortened, or with extra words, but never so that another entry fits too."""
    if entry.is_department:
        return dice.choice([entry.name, f"the {entry.name} department"])
    if sum(other.name == entry.name for other in book.called(entry.name)) > 1:
        return f"{entry.name} in {entry.department}"
    first, *_, last = words = entry.name.split()
    if entry.department:
        short = {f"Doctor {last}": last}
        short |= {f"{n} {last}": f"{n} {last}" for n in NICKNAMES.get(first.lower(), ())[:1]}
        longer = [f"{entry.name} in {entry.department}", f"{first} {dice.choice('JLMR')}. {last}"]
    else:
        short = {text: text for text in (f"{first} {last}", " ".join(words[:-1]))}
        longer = [f"the {entry.name}", f"{entry.name} Incorporated"]
    clear = [said for said, name in short.items() if list(book.called(name)) == [entry]]
    return entry.name if dice.random() < 0.65 else dice.choice(clear + longer)


@dataclass(frozen=True)
class Utterance:
    text: str
    act: str
    voice: str
    entry: object = None


def requests(half, book, vocabulary, count):
    """A fifth are for names outside the lexicon."""
    dice, outside = Random(f"{half} requests"), round(OUTSIDE_SHARE * count)
    wordings = [
        (act, own) for act, text in WORDINGS[half]["requests"].items() for own in parts(text)
    ]
    entries = [
        entry
        for wanted, number in ((True, outside), (False, count - outside))
        for entry in dice.sample(
            [own for own in book.entries if is_outside(own, vocabulary) == wanted], number
        )
    ]
    return [
        Utterance(wording.format(who=way_to_ask(entry, book, dice)), act, voice, entry)
        for entry, voice in zip(entries, cycle(FLITE_VOICES))
        for act, wording in [dice.choice(wordings)]
    ]


def requests_in_vain(half, names):
    wordings = cycle(parts(WORDINGS[half]["requests"]["connect"]))
    return [
        Utterance(wording.format(who=name), "connect", voice)
        for name, wording, voice in zip(names, wordings, cycle(FLITE_VOICES * 2 + FLITE_VOICES[:1]))
    ]


def act_turns(half, book, voices_each):
    """Every wording of the paper's acts, in so many voices."""
    dice, voices = Random(f"{half} acts"), cycle(FLITE_VOICES)
    turns = []
    for act, text in WORDINGS[half]["acts"].items():
        for wording in parts(text):
            for voice in islice(voices, voices_each):
                entry = dice.choice([own for own in book.entries if not own.is_department])
                digits = entry.numbers[0].digits
                said = wording.format(
                    who=entry.name,
                    department=dice.choice(DEPARTMENTS),
                    digits=digit_by_digit(digits[dice.choice([0, 3]) :]),
                    start=digit_by_digit(digits[:3]),
                )
                turns.append(Utterance(said, act, voice))
    return turns


def by_phone(text, voice, arguments):
    speech = speak(text, voice, arguments.cache_dir)
    seed = int(content_key([text, voice])[:8], 16)
    return through_phone(speech, snr_db=arguments.snr, margin_seconds=MARGIN_SECONDS, seed=seed)


def next_words(step, request, turn):
    """What a caller who wants `request.entry` says to this step. They never use the keypad."""
    wanted, task, question = request.entry, step.state.task, step.state.open_question
    if task.entry:
        return "No, that's the wrong person"
    if question.name == "pick" and wanted in task.offered:
        return f"The {('first', 'second', 'third')[task.offered.index(wanted)]} one"
    if question.name == "pick":
        return "None of those"
    if question.asked == "confirm":
        return "Yes" if question.name == "meant" and task.offered == (wanted,) else "No"
    if question.asked == "department":
        return wanted.department or "I don't know"
    if question.asked == "spelling":
        letters = (last_name(wanted) if wanted.department else wanted.name.split()[0]).upper()
        return ", ".join(letters).replace("A", "eh") + "." * (turn % 2)
    return (wanted.name, f"It's {wanted.name}", f"I want {wanted.name}")[turn % 3]


class RememberedEngine:
    """Decodes each sound once, and keeps its alternatives on disk."""

    def __init__(self, engine, folder):
        self.engine, self.folder = engine, folder
        folder.mkdir(parents=True, exist_ok=True)

    def decode(self, asked):
        return _RememberedDecoding(self)


class _RememberedDecoding:
    def __init__(self, owner):
        self._owner, self._pieces = owner, []

    def feed(self, samples):
        self._pieces.append(samples)

    def finish(self):
        path = self._owner.folder / content_key(piece.tobytes() for piece in self._pieces)
        if not path.exists():
            decoding = self._owner.engine.decode(None)
            for piece in self._pieces:
                decoding.feed(piece)
            path.write_text(json.dumps(list(decoding.finish().items())), encoding="utf-8")
        return {tuple(words): score for words, score in json.loads(path.read_bytes())}
