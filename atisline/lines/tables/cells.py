"""Values as people write them in a table. Each reader raises ValueError with the cause."""

import re
import unicodedata
from collections.abc import Callable
from enum import StrEnum
from typing import TypeVar

from atisline.spreadsheet import Row

T = TypeVar("T")
Choice = TypeVar("Choice", bound=StrEnum)

BLANKS = frozenset({"", "-", "na", "n/a", "\\n", "null", "nan"})
MAX_COUNT = 100_000

_AMOUNT = re.compile(
    r"(?P<whole>\d{1,12}|[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}(?:(?P=mark)\d{3}){0,2})"
    r"(?:(?!(?P=mark))[.,](?P<fraction>\d{1,2}))?"
)


def is_blank(text: str) -> bool:
    return text.strip().lower() in BLANKS


def tidy(text: str) -> str:
    """With ordinary letters, digits and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def bare_digits(text: str) -> str:
    """A whole number without what a spreadsheet may add to it: 1,100 and 1100.0 are 1100."""
    match = re.fullmatch(r"(\d+|\d{1,3}(?:[,.' ]\d{3})+)(?:[.,]00?)?", text.strip())
    return re.sub(r"\D", "", match[1]) if match else text.strip()


def optional_cell(row: Row, column: str, read: Callable[[str], T]) -> T | None:
    return None if is_blank(row[column]) else cell(row, column, read)


def cell(row: Row, column: str, read: Callable[[str], T]) -> T:
    try:
        return read(tidy(row[column]))
    except ValueError as error:
        raise row.error(f"{column} {row[column]!r} {error}") from None


def money(text: str) -> int:
    """In hundredths. A currency sign is passed over: every fare is in the line's currency."""
    bare = re.sub(r"^([$€£¥₹]|[A-Z]{3})|([$€£¥₹]|[A-Z]{3})$", "", text).strip()
    match = _AMOUNT.fullmatch(bare)
    if match is None:
        raise ValueError("is not an amount like 129 or 129.50")
    if match["mark"] == "." and not match["fraction"] and bare.count(".") == 1:
        raise ValueError(f"is ambiguous: write {bare.replace('.', '')} or {bare[:-1]}")
    return 100 * int(re.sub(r"\D", "", match["whole"])) + int(f"{match['fraction'] or '':0<2}")


def count(text: str) -> int:
    if not re.fullmatch(r"\d{1,6}", digits := bare_digits(text)) or int(digits) > MAX_COUNT:
        raise ValueError(f"is not a whole number from 0 to {MAX_COUNT}")
    return int(digits)


def airport_code(text: str) -> str:
    if not re.fullmatch(r"[A-Z0-9]{3}", code := text.strip().upper()):
        raise ValueError("is not an airport's three-letter code")
    return code


def airline_code(text: str) -> str:
    if not re.fullmatch(r"[A-Z0-9]{2,3}", code := text.strip().upper()):
        raise ValueError("is not an airline's code, like UA or B6")
    return code


def short_code(text: str) -> str:
    """An aircraft, fare or restriction code, without the spaces and slashes of "AP/57"."""
    if not re.fullmatch(r"[A-Z0-9]{1,20}", code := re.sub(r"[ /-]", "", bare_digits(text).upper())):
        raise ValueError("is not a code of up to 20 letters and digits")
    return code


def name(text: str) -> str:
    if not text or any(unicodedata.category(letter) == "Cc" for letter in text):
        raise ValueError("is not a name")
    return text


def one_of(choices: type[Choice]) -> Callable[[str], Choice]:
    def read(text: str) -> Choice:
        try:
            return choices(text.strip().lower())
        except ValueError:
            raise ValueError(f"is not one of {', '.join(choices)}") from None

    return read
