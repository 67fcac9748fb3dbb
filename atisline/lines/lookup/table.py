"""A line's table, with each cell as its column's kind of value."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, partial
from pathlib import Path

from atisline.errors import UserError
from atisline.lines.lookup.mapping import Column, Kind, TableMapping
from atisline.lines.tables import dates
from atisline.lines.tables.cells import bare_digits, cell, is_blank, money, tidy
from atisline.lines.tables.cells import name as printable
from atisline.lines.tables.date_order import DateOrder
from atisline.models.words import spoken
from atisline.spreadsheet import Row, read_rows

Cell = str | float | None
"""A date is ISO text, so that it sorts, and a flag is 0 or 1."""

MAX_TABLE_BYTES = 50_000_000
MAX_NAMES = 20_000
"""Different ones in a column, all of which the recognizer must listen for."""
MAX_NAME_LENGTH = 200
FLAGS = dict.fromkeys(("yes", "y", "true", "t", "x", "1"), 1) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), 0
)
_TIME = re.compile(r"[ T,]+(\d\d?:\d\d)(?::\d\d(?:\.\d+)?)?( ?[ap]\.?m\.?)?$", re.IGNORECASE)
_DECIMAL = re.compile(r"\d{0,12}\.\d{4,20}|0?\.\d{1,3}|\d(\.\d+)?[eE][-+]?(0?\d|1[01])")
_SUMS = re.compile(r"((grand|sub) ?)?totals?:?|sum:?|", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    mapping: TableMapping
    columns: dict[str, list[Cell]]

    def names(self, column: str) -> list[str]:
        cells = (cell for cell in dict.fromkeys(self.columns[column]) if cell is not None)
        return list(dict.fromkeys(name for own in cells for name in self.parts(column, own)))

    def parts(self, column: str, cell: Cell) -> list[str]:
        return str(cell).split(", ") if self.mapping.columns[column].several else [str(cell)]

    def has_times(self, column: str) -> bool:
        return any(" " in day for day in self.names(column))

    def value_rows(self) -> dict[str, list[dict[str, str]]]:
        """The names, as rows of the line's value lists."""
        return {
            column: [
                {"name": name, "aliases": _aliases(name, self.mapping.columns[column])}
                for name in self.names(column)
                if spoken(name)
            ]
            for column in self.mapping.of_kind(Kind.NAME)
        }


def read_table(folder: Path, mapping: TableMapping) -> Table:
    path = folder / mapping.table
    check_size(path)
    headers = {name: column.header or name for name, column in mapping.columns.items()}
    rows = _entries(read_rows(path, list(headers.values())), headers[mapping.label])
    columns = {name: read_column(rows, headers[name], own) for name, own in mapping.columns.items()}
    table = Table(mapping, columns)
    for name in mapping.of_kind(Kind.NAME):
        if len(table.names(name)) > MAX_NAMES:
            raise UserError(f'{path}: {name} has over {MAX_NAMES:,} names: make its kind "text"')
    return table


def _entries(rows: list[Row], label: str) -> list[Row]:
    """Without a row of units or of sums, which would be read out as an entry."""
    if rows and not any(rows[0].cells.values()):
        rows = rows[1:]
    if rows and _SUMS.fullmatch(rows[-1][label]) and "" in rows[-1].cells.values():
        rows = rows[:-1]
    for row in rows:
        if not spoken(row[label]):
            raise row.error(f"{label} has no word that the row can be called by")
    return rows


def check_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_TABLE_BYTES:
        raise UserError(f"{path} is larger than {MAX_TABLE_BYTES:,} bytes")


def read_column(rows: Sequence[Row], header: str, column: Column) -> list[Cell]:
    read = _reader(column, (row[header] for row in rows))
    is_text = column.kind in (Kind.NAME, Kind.TEXT)
    known: dict[str, Cell] = {}
    for row in rows:
        if (text := row[header]) not in known:
            is_empty = text in ("", "-") if is_text else is_blank(text) or text == "#N/A"
            known[text] = None if is_empty else cell(row, header, read)
    blank = 0 if column.kind is Kind.FLAG else None  # an unticked box
    return [blank if (value := known[row[header]]) is None else value for row in rows]


def _reader(column: Column, texts: Iterable[str]) -> Callable[[str], Cell]:
    match column.kind:
        case Kind.NAME:
            name = partial(_name, {})
            return partial(_several, name) if column.several else name
        case Kind.NUMBER:
            return _number
        case Kind.YEAR:
            return _year
        case Kind.FLAG:
            return _flag
        case Kind.DATE:
            days = {_TIME.sub("", tidy(text)) for text in texts}
            evident = set(map(dates.evident_order, days)) - {None}
            order = column.date_order or (evident.pop() if len(evident) == 1 else None)
            return partial(_moment, cache(partial(_day, order)))
    return str


def _name(first_spellings: dict[object, str], text: str) -> str:
    """Names that sound the same, like "Hip-hop" and "hip hop", are one."""
    if len(text) > MAX_NAME_LENGTH:
        raise ValueError(f'is over {MAX_NAME_LENGTH} characters: make its kind "text"')
    return first_spellings.setdefault(spoken(text) or text, printable(text).replace("|", "/"))


def _several(read_name: Callable[[str], str], text: str) -> str:
    return ", ".join(read_name(part.strip()) for part in re.split("[,;|]", text) if part.strip())


def _number(text: str) -> float:
    bare = re.sub(r"^[-+\N{MINUS SIGN}]| ?%$", "", text)
    try:
        size = float(bare) if _DECIMAL.fullmatch(bare) else money(bare) / 100
    except ValueError as error:
        raise ValueError(str(error).replace("an amount", "a number")) from None
    return -size if text[0] in "-\N{MINUS SIGN}" else size


def _year(text: str) -> int:
    if not re.fullmatch(r"[12]\d{3}", digits := bare_digits(text)):
        raise ValueError("is not a year like 1999")
    return int(digits)


def _flag(text: str) -> int:
    if (flag := FLAGS.get(bare_digits(text).lower())) is None:
        raise ValueError("is neither yes nor no")
    return flag


def _day(order: DateOrder | None, text: str) -> str:
    try:
        return date.fromordinal(dates.day(text, order)).isoformat()
    except dates.AmbiguousDateError:
        raise ValueError(
            "could have its day or its month first: write YYYY-MM-DD, or give the column a "
            'date_order of "dmy" or "mdy"'
        ) from None


def _moment(read_day: Callable[[str], str], text: str) -> str:
    if serial := re.fullmatch(r"(\d{5})[.,](\d+)", text):  # as a spreadsheet counts
        hour, minute = divmod(min(round(float(f".{serial[2]}") * 24 * 60), 24 * 60 - 1), 60)
        text = f"{serial[1]} {hour}:{minute:02}"
    time = _TIME.search(text)
    minutes = dates.clock(time[1] + (time[2] or "")) if time else 0
    day = read_day(_TIME.sub("", text))
    return f"{day} {minutes // 60:02}:{minutes % 60:02}" if minutes else day


def _aliases(name: str, column: Column) -> str:
    first, *rest = spoken(name)
    if first == "the":
        return " ".join(rest)
    return rest[-1] if rest and column.surnames else ""
