"""The directory as callers look things up in it: by any way to say a name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from atisline.lines.directory.entries import Entry, read_entries
from atisline.lines.file_agent import FollowedFile
from atisline.models.words import spoken
from atisline.spreadsheet import read_rows

Nicknames = Mapping[str, Sequence[str]]

# How often each is said, beside the whole name.
ALIAS, SHORTENED, LAST_NAME, FIRST_NAME = 0.5, 0.3, 0.25, 0.08
_ASIDES = re.compile(
    r"^(the|dr|mr|mrs|ms|miss|prof|doctor|professor)\b\.? +(?=\S)|\(.*?\)"
    r"|,? (jr|sr|ii|iii|iv|inc|ltd|llc|llp|plc|md|phd|esq|department|dept)\b\.?$",
    re.IGNORECASE,
)
_LINKS = frozenset(("of", "and", "the", "for"))


def key_of(name: str) -> str:
    return " ".join(spoken(name))


class Book:
    def __init__(self, entries: Sequence[Entry], nicknames: Nicknames) -> None:
        self.entries, self._all = entries, frozenset(entries)
        self._called: dict[str, dict[Entry, float]] = defaultdict(dict)
        self._placed: dict[str, dict[Entry, float]] = defaultdict(dict)
        self._written: dict[str, str] = {}
        twins = Counter((key_of(entry.name), key_of(entry.department)) for entry in entries)
        for entry in entries:
            departments = (entry.department, _bare(entry.department))
            places = [way for own in departments for way in _ways_to_say_department(own, nicknames)]
            if twins[key_of(entry.name), key_of(entry.department)] > 1:
                places += [(entry.location, 1.0), (entry.location.lstrip("0123456789 "), 1.0)]
            if entry.is_department:
                places += [(alias, ALIAS) for alias in entry.aliases]
            names = [(entry.name, 1.0)] if entry.is_department else _ways_to_say(entry, nicknames)
            for index, ways in ((self._called, names), (self._placed, places)):
                for text, share in ways:
                    if key := key_of(text):
                        self._written.setdefault(key, text)
                        index[key][entry] = max(share, index[key].get(entry, 0))

    def __contains__(self, entry: Entry) -> bool:
        return entry in self._all

    def called(self, name: str) -> Mapping[Entry, float]:
        """The entries that go by this name, each with how usual a name for it that is."""
        return self._called.get(key_of(name)) or self._called.get(key_of(_bare(name)), {})

    def placed(self, department: str) -> Mapping[Entry, float]:
        """Those of a department, or at a location that tells namesakes apart."""
        return self._placed.get(key_of(department), {})

    def at_extension(self, digits: str) -> list[Entry]:
        return [e for e in self.entries if digits in (e.extension, *(n.digits for n in e.numbers))]

    @cached_property
    def by_last_name(self) -> Mapping[str, Sequence[Entry]]:
        bearers = defaultdict(list)
        for entry in self.entries:
            bearers[last_name(entry)].append(entry)
        return bearers

    @property
    def names(self) -> Sequence[str]:
        return list(self._called)

    def value_rows(self) -> dict[str, list[dict[str, str]]]:
        """A department is named less often than its size would have it."""
        people = {
            key: shares
            for key, shares in self._called.items()
            if not all(entry.is_department for entry in shares)
        }
        indexes = {"name": (people, 1.0), "department": (self._placed, 0.5)}
        return {
            column: [
                {column: self._written[key], "weight": str(sum(shares.values()) ** exponent)}
                for key, shares in index.items()
            ]
            for column, (index, exponent) in indexes.items()
        }


def _bare(name: str) -> str:
    return " ".join(_ASIDES.sub("", name).split())


def in_full(name: str) -> str:
    return re.sub(r",? ([JS])r\.?$", lambda m: " Junior" if m[1] == "J" else " Senior", name)


def _ways_to_say_department(name: str, nicknames: Nicknames) -> Iterator[tuple[str, float]]:
    """Two capitals are only ever letters: "IT" must not make a department of every "it"."""
    for text in (name, *nicknames.get(name.lower(), ())):
        is_initials = bool(re.fullmatch(r"[^\W\d]{2}", text))
        if is_initials or re.fullmatch("[A-Z]{3}", text):
            yield " ".join(text.upper()), 1.0
        if not is_initials:
            yield text, 1.0


def last_name(entry: Entry) -> str:
    return "".join(spoken(_bare(entry.name).rpartition(" ")[2]))


def _ways_to_say(entry: Entry, nicknames: Nicknames) -> Iterator[tuple[str, float]]:
    """Nothing tells a person from an organisation, and the same short forms serve both."""
    for name, share in [(entry.name, 1.0), (entry.said, 1.0), *((a, ALIAS) for a in entry.aliases)]:
        whole = _bare(name) or name
        yield whole, share
        if re.search(r"\b[JS]r\.?$", name):
            yield from ((own, share) for own in (name, in_full(name)))
        words = [word for word in whole.split() if len(word.strip(".")) > 1]  # no initials
        if len(words) < 2:
            continue
        first, last = words[0], words[-1]
        yield " ".join(words), share
        yield last, share * LAST_NAME
        yield first, share * FIRST_NAME
        for nickname in nicknames.get(first.lower(), ()):
            yield f"{nickname.title()} {last}", share * SHORTENED
        for part in ([first, last], words[:-1], words[1:]) if len(words) > 2 else ():
            if _LINKS.isdisjoint((part[0].lower(), part[-1].lower())):
                yield " ".join(part), share * SHORTENED


def read_nicknames(path: Path) -> Nicknames:
    """Each way round: the directory may have either Bob or Robert."""
    others: dict[str, list[str]] = defaultdict(list)
    for row in read_rows(path, ["name", "nicknames"]) if path.exists() else ():
        for nickname in filter(None, map(str.strip, row["nicknames"].lower().split("|"))):
            others[row["name"].lower()].append(nickname)
            others[nickname].append(row["name"].lower())
    return others


def follow_book(path: Path, nicknames: Nicknames) -> FollowedFile[Book]:
    return FollowedFile(path, partial(read_entries, path), partial(Book, nicknames=nicknames))
