"""The project's one CSV reader. It takes a table as people and spreadsheets save it.

The separator may be a comma, a semicolon, a tab or a bar. Titles above the header, empty rows,
rows that start with "# " and repeats of the header are passed over. Column names match whatever
their case, spaces and punctuation.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, islice, product
from pathlib import Path
from unicodedata import normalize

from atisline.errors import UserError

SEPARATORS = ",;\t|"
COMMENT = "# "  # with its space, since #N/A is a cell that must not be passed over
HEADER_WITHIN_LINES = 50
MAX_LINE_LENGTH = 100_000
MAX_TABLE_LINES = 2_000_000  # for `read_rows`, which holds them all
BLOCK_BYTES = 2**20

Layout = Sequence[Sequence[str]]  # the columns that a header must have, each by any of its names

_TOTAL = re.compile(r"(grand |sub-?)?totals?[\W\d]*", re.IGNORECASE)
_FIGURE = re.compile(r"[\W\d]*(\d [a-z]+)?")  # nothing, "$1,200.50" or "16 airlines"


@dataclass(frozen=True, slots=True)
class Row:
    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def error(self, cause: str) -> UserError:
        return UserError(f"{self.path}, line {self.line}: {cause}")


@dataclass(frozen=True, slots=True)
class Sheet:
    path: Path
    columns: tuple[str, ...]  # as `column_key` spells them
    # Each row's line and its cells, not yet trimmed. Only a faulty row is longer than `columns`.
    rows: Iterator[tuple[int, list[str]]]

    def position(self, *names: str) -> int | None:
        """Where the column with the first of these names that the sheet has is."""
        keys = (column_key(name) for name in names)
        return next((self.columns.index(key) for key in keys if key in self.columns), None)

    def excess(self, cells: list[str]) -> str | None:
        """What to tell the user if a row is too long."""
        if len(cells) <= len(self.columns):
            return None
        return (
            f"{len(cells)} cells, but {len(self.columns)} columns: "
            "put quotes around a value that contains the separator"
        )


def read_rows(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), *, skip_totals: bool = False
) -> list[Row]:
    """The trimmed cells under the named columns. An optional column that is missing is empty.

    `skip_totals` is not for tables in which "Total" can be an entry, such as sentences or albums.
    """
    sheet = open_sheet(path, [[(name,) for name in required]])
    refuse_if_longer(path, MAX_TABLE_LINES)
    positions = {name: sheet.position(name) for name in (*required, *optional)}
    rows = []
    for line, cells in sheet.rows:
        if skip_totals and is_total(cells):
            continue
        named = {name: "" if at is None else cells[at].strip() for name, at in positions.items()}
        rows.append(Row(path, line, named))
        if excess := sheet.excess(cells):
            raise rows[-1].error(excess)
    return rows


def is_total(cells: Sequence[str]) -> bool:
    """Whether a row says "Total" and has only figures beside it. A lone column has no totals."""
    worded = [text for text in map(str.strip, cells) if not _FIGURE.fullmatch(text)]
    return len(cells) > 1 and len(worded) == 1 and _TOTAL.fullmatch(worded[0]) is not None


def open_sheet(path: Path, layouts: Sequence[Layout], hint: str = "") -> Sheet:
    """Find the header that has every column of one layout."""
    lines = read_lines(path)
    head = list(islice(lines, HEADER_WITHIN_LINES))
    most_found, lacking = 0, [names[0] for names in layouts[0]]
    for (index, text), separator in product(enumerate(head), SEPARATORS):
        columns = () if text.startswith(COMMENT) else _header(text, separator)
        for layout in layouts:
            missing = [names[0] for names in layout if not _has_any(columns, names)]
            if not missing and not _splits_better(text, columns):
                _refuse_repeats(path, index + 1, columns)
                rest = chain(head[index + 1 :], lines)
                return Sheet(path, columns, _rows(path, rest, separator, columns, index + 1))
            if missing and len(layout) - len(missing) > most_found:
                most_found, lacking = len(layout) - len(missing), missing
    raise UserError(f"{path}: found no header row with {', '.join(lacking)}{hint}")


def find_header(path: Path) -> list[str]:
    """The names of a table's columns, as written: the first row that is about as full as any."""
    lines = islice(read_lines(path), HEADER_WITHIN_LINES)
    head = [text for text in lines if text.strip() and not text.startswith(COMMENT)]
    tables = [[_cells(text, separator) for text in head] for separator in SEPARATORS]
    # The right separator splits the header as it does the rows, and not only some of their cells.
    rows = max(tables, key=lambda own: sorted(map(len, own))[len(own) // 2] if own else 0)
    named = [[cell.strip() for cell in row if column_key(cell)] for row in rows]
    most = max(map(len, named), default=0)
    if not most:
        raise UserError(f"{path}: found no header row")
    return next(row for row in named if len(row) == most or 2 < len(row) == most - 1)


def sheet_without_header(path: Path, columns: Sequence[str], separator: str) -> Sheet:
    keys = tuple(map(column_key, columns))
    return Sheet(path, keys, _rows(path, read_lines(path), separator, keys, header_line=0))


def read_lines(path: Path) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if len(text) == MAX_LINE_LENGTH:
                    raise UserError(f"{path}, line {number}: over {MAX_LINE_LENGTH:,} characters")
                yield normalize("NFC", text)  # or one name could be spelled in two ways
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UserError(f'{path} is not UTF-8 text: save it as "CSV UTF-8"') from error


def refuse_if_longer(path: Path, most_lines: int) -> None:
    """Counting lines is far quicker than reading rows."""
    if path.stat().st_size <= most_lines:
        return
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES), b"")
        counts = (block.count(b"\n") or block.count(b"\r") for block in blocks)
        if any(lines > most_lines for lines in accumulate(counts)):
            raise UserError(f"{path} is longer than the limit of {most_lines:,} lines")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _header(text: str, separator: str) -> tuple[str, ...]:
    return tuple(map(column_key, _cells(text, separator)))


def _cells(text: str, separator: str) -> list[str]:
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])


def _has_any(columns: tuple[str, ...], names: Sequence[str]) -> bool:
    return any(column_key(name) in columns for name in names)


def _splits_better(text: str, columns: tuple[str, ...]) -> bool:
    """Under the wrong separator, "name;" looks like a header of one column."""
    return len(columns) == 1 and any(len(_header(text, other)) > 1 for other in SEPARATORS)


def _refuse_repeats(path: Path, line: int, columns: tuple[str, ...]) -> None:
    seen = set()
    for column in filter(None, columns):
        if column in seen:
            raise UserError(f"{path}, line {line}: two columns are named {column}")
        seen.add(column)


def _rows(
    path: Path, lines: Iterator[str], separator: str, columns: tuple[str, ...], header_line: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    width = len(columns)
    named = next(position for position, column in enumerate(columns) if column)
    line = header_line + 1
    try:
        for cells in reader:
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            cells += [""] * (width - len(cells))
            is_header = column_key(cells[named]) == columns[named] and columns == tuple(
                map(column_key, cells)
            )
            if any(map(str.strip, cells)) and not cells[0].startswith(COMMENT) and not is_header:
                yield line, cells
            line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: check the quotation marks ({error})") from error
