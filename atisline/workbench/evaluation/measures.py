"""Figures over a list of outcomes. Each is not a number where there is nothing to count."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from atisline.models.fragments import FragmentDictionary
from atisline.workbench.evaluation.outcome import Outcome
from atisline.workbench.metrics import error_rate, share

_Z_95 = 1.96


class Retrieval(NamedTuple):
    precision: float
    recall: float
    f1: float


def retrieval(found: int, missed: int, spurious: int) -> Retrieval:
    return Retrieval(
        _ratio(found, found + spurious),
        _ratio(found, found + missed),
        _ratio(2 * found, 2 * found + missed + spurious),
    )


def wilson_interval(accuracy: float, count: int) -> tuple[float, float]:
    """At 95%."""
    if not count:
        return math.nan, math.nan
    pull = _Z_95**2 / count
    reach = math.sqrt(pull * accuracy * (1 - accuracy) + pull**2 / 4)
    low, high = ((accuracy + pull / 2 + side) / (1 + pull) for side in (-reach, reach))
    return max(low, 0.0), min(high, 1.0)


def with_acts(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.example.act]


def with_tags(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.example.tags is not None]


def with_transcripts(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.is_recognized and outcome.said.words]


def accepted(outcomes: Iterable[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.meaning.accepted]


def sacr(outcomes: Iterable[Outcome]) -> float:
    """Act accuracy, whether accepted or not (Wu et al. 2002, eq. 29). Of the accepted: eq. 31."""
    return share(outcome.has_right_act for outcome in with_acts(outcomes))


def fcr(outcomes: Iterable[Outcome], dictionary: FragmentDictionary) -> float:
    """Wu et al. 2002, eq. 28, where a substitution is an insertion. Of the accepted: eq. 30.

    It is stricter than one minus the error rate: a lost fragment is not correct, and is subtracted.
    """
    score = total = 0
    for outcome in with_transcripts(outcomes):
        said, heard = (dictionary.segment(each.words) for each in (outcome.said, outcome.heard))
        edits = Counter(edit.tag for edit in Levenshtein.editops(said, heard))
        correct = len(said) - edits["delete"] - edits["replace"]
        score += correct - edits.total()
        total += len(said)
    return _ratio(score, total)


def word_error_rate(outcomes: Iterable[Outcome]) -> float:
    return error_rate((each.said.words, each.heard.words) for each in with_transcripts(outcomes))


def rejected(outcomes: Iterable[Outcome]) -> float:
    """Of the turns that are for the line."""
    return share(not each.meaning.accepted for each in outcomes if not each.is_out_of_scope)


def false_acceptance(outcomes: Iterable[Outcome]) -> float:
    """Of the turns that should be rejected: those with a wrong act, or out of scope."""
    return share(each.meaning.accepted for each in with_acts(outcomes) if not _is_good(each))


def false_rejection(outcomes: Iterable[Outcome]) -> float:
    """Of the turns that should be accepted."""
    return share(not each.meaning.accepted for each in with_acts(outcomes) if _is_good(each))


def slot_retrieval(outcomes: Iterable[Outcome]) -> Retrieval:
    compared = [outcome.slots for outcome in with_tags(outcomes)]
    return retrieval(
        sum(len(each.found) for each in compared),
        sum(len(each.missed) for each in compared),
        sum(len(each.spurious) for each in compared),
    )


def frame_accuracy(outcomes: Iterable[Outcome]) -> float:
    """The act and every slot right."""
    framed = with_acts(with_tags(outcomes))
    return share(each.has_right_act and each.slots.is_exact for each in framed)


def confidences(outcomes: Sequence[Outcome]) -> list[tuple[float, bool]]:
    return [
        (each.meaning.confidence, each.meaning.act == each.example.act)
        for each in with_acts(outcomes)
    ]


def _is_good(outcome: Outcome) -> bool:
    return outcome.has_right_act and not outcome.is_out_of_scope


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
