"""The name that best explains all of a caller's tries at spelling it."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from atisline.dialog.form import Field, Form
from atisline.dialog.grounding import UNSURE_BELOW
from atisline.models.cue_links import CUE_LINKS
from atisline.models.meaning import Slot, Value

CLEAR_FROM = 0.95
"""A spelling this sure is taken as it is, however close to a usual name."""
SLIP = 0.05
"""The chance of a letter being lost, added or changed in a way that no runner-up shows."""
GARBLED_FROM = 3
GARBLED = SLIP**GARBLED_FROM
"""What any try gives any name, so that one ruined try does not rule out the right one."""
USUAL = 15.0
"""How much likelier a usual name is. Under 1 / SLIP, so that one clear try can outweigh it.

It counts for each try near it: a voice that is misheard twice is often misheard in the same way.
"""
RUNNERS_UP = 3
AS_A_WORD = 0.1
RESEMBLES = 40
CUES = frozenset(link[-1] for link in CUE_LINKS)


def with_said(heard: Slot, text: str, field: Field, *, was_wrong: bool = False) -> Slot:
    """In "Green, that's G, R, E, E, N" the word may be heard where the letters are not."""
    words = pairwise(["", *text.lower().split()])
    said = next((word for before, word in words if word in field.usual and before not in CUES), "")
    is_new = said not in ("", *dict(heard.ranked))
    # Letters with cue words are heard better than a name, and a word beside them is mostly debris.
    has_cues = not CUES.isdisjoint(text.lower().split())
    is_suspect = was_wrong and not has_cues and fuzz.ratio(said, str(heard.value)) >= RESEMBLES
    if not is_new or (heard.confidence >= UNSURE_BELOW and not is_suspect):
        return heard
    confidence = min(heard.confidence, 1 - AS_A_WORD)
    return Slot(heard.value, confidence, (*heard.runners_up, (said, AS_A_WORD)))


def pooled(form: Form, name: str, heard: Slot, field: Field) -> tuple[Form, Slot]:
    """The form with this try remembered, and the likeliest spelling that has not been refused."""
    form = replace(form, tries=(*form.tries, (name, heard)))
    refused = form.refusals(name)
    if heard.confidence >= CLEAR_FROM and heard.value not in refused:
        return form, heard
    # Tries count together only once the name was wrong: otherwise this may be another name.
    tries = [slot for own, slot in form.tries if own == name] if refused else [heard]
    ranked = _ranked(tries, field.usual, refused)
    if not ranked or (heard.value in refused and heard.confidence >= CLEAR_FROM):
        return form, heard
    (value, share), *others = ranked
    is_backed = value in field.usual or len(tries) > 1
    return form, Slot(value, share if is_backed else min(share, heard.confidence), tuple(others))


def _ranked(
    tries: Sequence[Slot], usual: Collection[str], refused: Collection[Value]
) -> list[tuple[str, float]]:
    spellings = [{str(value): chance for value, chance in slot.ranked} for slot in tries]
    names = sorted(set(usual).union(*spellings).difference(refused))
    if not names:
        return []
    scores, near_tries = np.ones(len(names)), np.zeros(len(names))
    for chances in spellings:
        slips = cdist(names, list(chances), scorer=Levenshtein.distance)
        scores *= SLIP**slips @ np.array(list(chances.values())) + GARBLED
        near_tries += slips.min(axis=1) <= GARBLED_FROM
    scores *= np.where([name in usual for name in names], USUAL ** np.maximum(near_tries, 1), 1)
    best = np.argsort(-scores, kind="stable")[: RUNNERS_UP + 1]
    return [(names[index], float(scores[index] / scores.sum())) for index in best]
