"""Value lists of names, such as cities, read from tables."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from atisline.lines.canonical.candidate import Words
from atisline.lines.slot_file import ListRule
from atisline.models.phrasing import UNLISTED_NAME
from atisline.models.words import spoken
from atisline.spreadsheet import read_rows

TableRow = Mapping[str, str]

# How often each is said, beside the name itself.
ALIAS_SHARE = 0.3
CODE_SHARE = 0.1
UNLISTED_SHARE = 0.05
"""Beside all of a list that is heard by sound, how often callers say a name that it lacks."""


@dataclass
class Name:
    value: str
    within: str
    weight: float = 1.0
    parts: list[str] = field(default_factory=list)
    shares: dict[Words, float] = field(default_factory=dict)
    """Each way to say it."""


def read_table(folder: Path, rule: ListRule) -> list[TableRow]:
    columns = (rule.name, rule.spelled, rule.within, rule.parts_column, "aliases", "weight")
    optional = [column for column in columns if column]
    rows = [
        row
        for file in rule.files
        for row in read_rows(folder / file, [rule.value], optional, skip_totals=True)
    ]
    for row in rows:
        if not spoken(row[rule.value]):
            raise row.error(f"{rule.value} is empty")
        if _weight(row.cells) is None and row["weight"]:
            raise row.error(f"the weight must be a number above 0, not {row['weight']}")
    return [row.cells for row in rows]


def names_of(
    rules: Mapping[str, ListRule], tables: Mapping[str, Iterable[TableRow]]
) -> dict[str, list[Name]]:
    lists = {name: _merged(rule, tables.get(name, ())) for name, rule in rules.items()}
    for name, rule in rules.items():
        if rule.within:
            _add_missing(lists[rule.within], (own.within for own in lists[name]))
    taken = {words for names in lists.values() for name in names for words in name.shares}
    for name, rule in rules.items():
        _add_shortened(lists[name], frozenset(rule.optional_words), taken)
        if rule.by_sound:
            weight = UNLISTED_SHARE * (sum(own.weight for own in lists[name]) or 1)
            lists[name].append(Name(UNLISTED_NAME, "", weight, shares={spoken(UNLISTED_NAME): 1}))
    return lists


def phrase_weights(names: Iterable[Name]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for name in names:
        for words, share in name.shares.items():
            phrase = " ".join(words)
            weights[phrase] = round(weights.get(phrase, 0) + name.weight * share, 6)
    return weights


def _merged(rule: ListRule, rows: Iterable[TableRow]) -> list[Name]:
    """A row that leaves out what its value lies in adds to the first value of that name."""
    by_value: dict[str, list[Name]] = {}
    for row in rows:
        value, within = row[rule.value], row.get(rule.within or "", "")
        namesakes = by_value.setdefault(_key(value), [])
        name = next((n for n in namesakes if _key(within) in ("", _key(n.within))), None)
        if name is None:
            namesakes.append(name := Name(value, within))
        name.weight = _weight(row) or name.weight
        name.parts += re.findall(r"\w+", row.get(rule.parts_column or "", "").upper())
        for words, share in _wordings(rule, row):
            if words:
                name.shares[words] = max(share, name.shares.get(words, 0))
    return [name for namesakes in by_value.values() for name in namesakes]


def _key(value: str) -> str:
    """Stray marks make no second value: "California." is California."""
    return " ".join(re.findall(r"\w+", value.casefold()))


def _wordings(rule: ListRule, row: TableRow) -> Iterator[tuple[Words, float]]:
    yield spoken(row.get(rule.name or rule.value, "")), 1.0
    for alias in re.split(r"[|;]", row.get("aliases", "")):
        yield spoken(alias), ALIAS_SHARE
    code = row.get(rule.spelled or "", "")
    yield spoken(re.sub(r"([^\W\d])", r" \1 ", code)), CODE_SHARE


def _weight(row: TableRow) -> float | None:
    try:
        weight = float(row.get("weight", "").replace(",", "."))
    except ValueError:
        return None
    return weight if math.isfinite(weight) and weight > 0 else None


def _add_missing(names: list[Name], values: Iterable[str]) -> None:
    known = {_key(name.value) for name in names}
    for value in values:
        if _key(value) not in known and (words := spoken(value)):
            known.add(_key(value))
            names.append(Name(value, "", shares={words: 1.0}))


def _add_shortened(names: list[Name], optional: frozenset[str], taken: set[Words]) -> None:
    """Callers say "United" for "United Airlines", but "Denver" is not the airport."""
    for name in names:
        for words, share in list(name.shares.items()):
            short = tuple(word for word in words if word not in optional)
            if len("".join(short)) > 3 and short not in taken:
                name.shares[short] = share
