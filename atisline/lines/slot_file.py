"""values/slots.toml: a line's value lists, and the kind of value that each slot has."""

from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from atisline.errors import UserError
from atisline.toml_file import read_toml, validated


class Kind(StrEnum):
    KEYWORD = "keyword"
    NAME = "name"
    DATE = "date"
    DAYS = "days"
    WINDOW = "window"
    NUMBER = "number"
    DIGITS = "digits"
    SPELLING = "spelling"
    CODE = "code"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ListRule(_Table):
    files: tuple[str, ...]
    """CSV files, relative to the line's folder. Rows for one value add up."""
    value: str
    """The column of the canonical value."""
    name: str | None = None
    """The column of the name that is said, if that is not the value."""
    spelled: str | None = None
    """The column of a code that is said letter by letter."""
    optional_words: tuple[str, ...] = ()
    """Words of a name that callers leave out."""
    within: str | None = None
    """The list, and the column, of what a value lies in: a city's region."""
    parts: str | None = None
    """The list of what belongs to a value: a city's airports."""
    parts_column: str | None = None
    by_sound: bool = False
    """Its names are spotted by their sound, and heard even if the lexicon lacks them."""
    samples: bool = False
    """Its files only train the line: the names in the line's data take their place."""


class SlotRule(_Table):
    kind: Kind = Kind.KEYWORD
    list: str | None = None
    keywords: str | None = None
    """Its rows in keywords.csv, if they do not carry the slot's own name."""
    cues: tuple[str, ...] = ()
    """Words before a value that show it to be this slot's, and not another's of the same kind."""
    stands_for: tuple[str, ...] = ()
    """The slots that this one fills instead, when the line has just asked for them."""
    answer: str | None = None
    """The act of its value alone, if that is not `ActRule.answer`."""
    spotted: bool = False
    """Its keywords count in any request with values, even where the tagger misses them."""
    negated: str | None = None
    """The slot that the values after "not" go to. Without one, such a value is dropped."""
    if_refused: str | None = None
    """What to call a value after "not", which cannot be kept. See `ActRule.unmet`."""
    if_several: str | None = None
    """What to call two values at once, or a span of days."""
    follows: str | None = None
    """For a date: the date that it cannot be before."""
    time: str | None = None
    """For a date: the window that "tonight" sets as well."""


class ActRule(_Table):
    answer: str | None = None
    """The act of a value alone, said in answer to a question."""
    same: tuple[str, ...] = ()
    """Acts that lead to the same reply. The confidence of each is that of all together."""
    careful: dict[str, float] = {}
    """Acts that are accepted only with this confidence of their own, such as a yes."""
    hedges: tuple[str, ...] = ()
    """Words that make a careful act doubtful, unless a value says what is meant: "yes, but"."""
    leads: dict[str, str] = {}
    """Words that give an act when only a keyword follows them: "add" and "a passenger"."""
    named: dict[str, str] = {}
    """Acts that become another when a listed name is said: "Customer Service" is no agent."""
    unmet: str | None = None
    """The slot that names a condition which was understood and cannot be kept."""
    alike: tuple[str, ...] = ()
    """Acts that matter less than the values said with them. Together they decide acceptance."""


class SlotFile(_Table):
    acts: ActRule = ActRule()
    lists: dict[str, ListRule] = {}
    slots: dict[str, SlotRule] = {}


def read_slot_file(path: Path) -> SlotFile:
    if not path.exists():
        return SlotFile()
    file = validated(SlotFile, read_toml(path), path)
    _check_names(file, path)
    return file


def _check_names(file: SlotFile, path: Path) -> None:
    for name, listed in file.lists.items():
        for other in (listed.within, listed.parts):
            if other and other not in file.lists:
                raise UserError(f"{path}: lists.{name}: there is no list {other}")
    for name, slot in file.slots.items():
        if (slot.list or slot.kind is Kind.NAME) and slot.list not in file.lists:
            raise UserError(f"{path}: slots.{name}: list must be one of: {', '.join(file.lists)}")
        wanted = dict.fromkeys((*slot.stands_for, slot.negated, slot.follows), slot.kind)
        for other, kind in (wanted | {slot.time: Kind.WINDOW}).items():
            if other and (other not in file.slots or file.slots[other].kind is not kind):
                raise UserError(f"{path}: slots.{name}: there is no {kind} slot {other}")
