"""From what was said, spelled or keyed to the entries that may be meant, with their chances."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from atisline.dialog.form import keyed_name
from atisline.lines.canonical.spelling import RHYMING
from atisline.lines.directory.agent.task import Chances
from atisline.lines.directory.book import FIRST_NAME, LAST_NAME, Book
from atisline.lines.directory.entries import Entry
from atisline.models.meaning import Slot

WRONG_LETTER = 0.03
"""The chance of a letter being lost, added or changed. For one that rhymes, it is the root."""
MOST_WRONG = 0.4
"""The share of a spelling's letters past which it is taken for a name that is not listed."""
FEWEST_KEYS = 3
_BY_RHYME = str.maketrans({letter: group[0] for group in RHYMING for letter in group})


def guesses(slot: Slot) -> list[tuple[str, float]]:
    return [(str(value), p) for value, p in slot.ranked]


def by_name(book: Book, name: Slot) -> Chances:
    """What the chances lack of one is the chance that the name is not listed."""
    chances: Chances = defaultdict(float)
    for value, chance in guesses(name):
        shares = book.called(value)
        total = sum(shares.values())
        for entry, share in shares.items():
            chances[entry] += chance * share / total * _trust(share)
    return chances


def _trust(share: float) -> float:
    """A last name alone may be a stranger's too, and a first name may be any word: "a bill"."""
    return 0.7 if share <= FIRST_NAME else 0.95 if share <= LAST_NAME else 1.0


def by_department(book: Book, department: Slot) -> Chances:
    """For each entry, the chance that its department was said."""
    chances: Chances = defaultdict(float)
    for value, chance in guesses(department):
        for entry in book.placed(value):
            chances[entry] += chance
    return chances


def by_spelling(book: Book, spelling: Slot) -> Chances:
    names = book.names
    letters = [name.replace(" ", "").replace("'", "") for name in names]
    heard, chances = zip(*guesses(spelling), strict=True)
    plain, rhymed = (
        cdist(letters, heard, scorer=Levenshtein.distance, processor=fold)
        for fold in (None, lambda text: text.translate(_BY_RHYME))
    )
    fits = WRONG_LETTER ** ((plain + rhymed) / 2) @ np.array(chances)
    unlisted = sum(chances) * WRONG_LETTER ** (MOST_WRONG * len(heard[0]))
    (value, chance), *others = [
        (names[at], float(fits[at] / (fits.sum() + unlisted))) for at in np.argsort(-fits)[:5]
    ]
    return by_name(book, Slot(value, chance, tuple(others)))


def by_keys(book: Book, keys: str) -> Chances:
    """An extension, or else the first letters of a last name."""
    if entries := book.at_extension(keys):
        return evenly(entries)
    fitting = keyed_name(keys, book.by_last_name) if len(keys) >= FEWEST_KEYS else None
    names = guesses(fitting) if fitting else []
    return evenly(entry for name, _ in names for entry in book.by_last_name[name])


def evenly(entries: Iterable[Entry]) -> Chances:
    listed = list(entries)
    return {entry: 1 / len(listed) for entry in listed}
