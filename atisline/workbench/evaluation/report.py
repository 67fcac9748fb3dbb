"""All that an evaluation found. The table, the JSON and the page are views of it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TypeVar

from pydantic import BaseModel

from atisline.models.example import OUT_OF_SCOPE
from atisline.models.fragments import FragmentDictionary
from atisline.workbench.evaluation import measures
from atisline.workbench.evaluation.measures import accepted, sacr, with_acts, with_tags
from atisline.workbench.evaluation.mistakes import Mistake, find_mistakes
from atisline.workbench.evaluation.outcome import Outcome
from atisline.workbench.metrics import calibration_error, reliability, share

THRESHOLDS = [step / 20 for step in range(20)] + [0.98, 0.99]
LONG_SENTENCE = 12
"""In fragments. Longer ones are counted with it."""

Key = TypeVar("Key")


class ActRow(BaseModel):
    act: str
    count: int
    precision: float
    recall: float
    rejected: float


class SlotRow(BaseModel):
    slot: str
    count: int
    precision: float
    recall: float
    f1: float


class Confusion(BaseModel):
    act: str
    taken_for: str
    count: int


class ConfidenceRow(BaseModel):
    count: int
    confidence: float
    accuracy: float


class ThresholdRow(BaseModel):
    threshold: float
    rejected: float
    false_acceptance: float
    false_rejection: float


class LengthRow(BaseModel):
    fragments: int
    count: int
    act_accuracy: float


class VoiceRow(BaseModel):
    voice: str
    count: int
    act_accuracy: float
    slot_f1: float
    word_error_rate: float


class Setup(BaseModel):
    corpus: str
    line: str
    method: str
    input: str
    notes: list[str]


class Report(Setup):
    """Shares run from 0 to 1. One with nothing to count is not a number, and null in JSON."""

    examples: int
    with_act: int
    with_tags: int
    act_accuracy: float
    act_accuracy_interval: tuple[float, float]
    mean_act_recall: float
    slot_precision: float
    slot_recall: float
    slot_f1: float
    frame_accuracy: float
    word_error_rate: float
    fcr: float
    sacr: float
    mfcr: float
    msacr: float
    rejected: float
    false_acceptance: float
    false_rejection: float
    out_of_scope_rejected: float
    calibration_error: float
    acts: list[ActRow]
    slots: list[SlotRow]
    confusions: list[Confusion]
    reliability: list[ConfidenceRow]
    thresholds: list[ThresholdRow]
    lengths: list[LengthRow]
    voices: list[VoiceRow]
    errors: int
    worst_errors: list[Mistake]


def build_report(
    setup: Setup, outcomes: Sequence[Outcome], dictionary: FragmentDictionary, most_errors: int
) -> Report:
    labelled = with_acts(outcomes)
    accuracy = sacr(labelled)
    acts = _acts(labelled)
    slots = measures.slot_retrieval(outcomes)
    confidences = measures.confidences(outcomes)
    mistakes = find_mistakes(outcomes)
    return Report(
        **setup.model_dump(),
        examples=len(outcomes),
        with_act=len(labelled),
        with_tags=len(with_tags(outcomes)),
        act_accuracy=accuracy,
        act_accuracy_interval=measures.wilson_interval(accuracy, len(labelled)),
        mean_act_recall=fmean(row.recall for row in acts) if acts else float("nan"),
        slot_precision=slots.precision,
        slot_recall=slots.recall,
        slot_f1=slots.f1,
        frame_accuracy=measures.frame_accuracy(outcomes),
        word_error_rate=measures.word_error_rate(outcomes),
        fcr=measures.fcr(outcomes, dictionary),
        sacr=accuracy,
        mfcr=measures.fcr(accepted(outcomes), dictionary),
        msacr=sacr(accepted(outcomes)),
        rejected=measures.rejected(outcomes),
        false_acceptance=measures.false_acceptance(outcomes),
        false_rejection=measures.false_rejection(outcomes),
        out_of_scope_rejected=sacr(each for each in outcomes if each.is_out_of_scope),
        calibration_error=calibration_error(confidences),
        acts=acts,
        slots=_slots(with_tags(outcomes)),
        confusions=_confusions(labelled),
        reliability=[
            ConfidenceRow(count=count, confidence=confidence, accuracy=right)
            for count, confidence, right in reliability(confidences)
        ],
        thresholds=[_at_threshold(labelled, each) for each in THRESHOLDS if labelled],
        lengths=_lengths(labelled, dictionary),
        voices=_voices(outcomes),
        errors=sum(mistake.times for mistake in mistakes),
        worst_errors=mistakes[:most_errors],
    )


def _grouped(
    outcomes: Iterable[Outcome], key: Callable[[Outcome], Key]
) -> dict[Key, list[Outcome]]:
    groups: dict[Key, list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        groups[key(outcome)].append(outcome)
    return groups


def _acts(labelled: Sequence[Outcome]) -> list[ActRow]:
    taken = _grouped(
        labelled, lambda each: OUT_OF_SCOPE if _is_turned_away(each) else each.meaning.act
    )
    rows = [
        ActRow(
            act=act,
            count=len(own),
            precision=sacr(taken[act]),
            recall=sacr(own),
            rejected=share(not each.meaning.accepted for each in own),
        )
        for act, own in _grouped(labelled, lambda each: each.example.act or "").items()
    ]
    return sorted(rows, key=lambda row: (-row.count, row.act))


def _is_turned_away(outcome: Outcome) -> bool:
    return outcome.is_out_of_scope and outcome.has_right_act


def _slots(tagged: Sequence[Outcome]) -> list[SlotRow]:
    found = Counter(slot for each in tagged for slot, _ in each.slots.found)
    missed = Counter(slot for each in tagged for slot, _ in each.slots.missed)
    spurious = Counter(slot for each in tagged for slot, _ in each.slots.spurious)
    rows = [
        SlotRow(
            slot=slot,
            count=found[slot] + missed[slot],
            **measures.retrieval(found[slot], missed[slot], spurious[slot])._asdict(),
        )
        for slot in found | missed | spurious
    ]
    return sorted(rows, key=lambda row: (-row.count, row.slot))


def _confusions(labelled: Sequence[Outcome]) -> list[Confusion]:
    pairs = Counter(
        (each.example.act or "", each.meaning.act) for each in labelled if not each.has_right_act
    )
    return [
        Confusion(act=act, taken_for=taken_for, count=count)
        for (act, taken_for), count in pairs.most_common()
    ]


def _at_threshold(labelled: Sequence[Outcome], threshold: float) -> ThresholdRow:
    def decided(outcome: Outcome) -> Outcome:
        meaning = outcome.meaning
        may_be = bool(meaning.text) and meaning.act != OUT_OF_SCOPE
        passes = may_be and meaning.confidence >= threshold
        if passes == meaning.accepted:
            return outcome
        return replace(outcome, meaning=replace(meaning, accepted=passes))

    outcomes = [decided(outcome) for outcome in labelled]
    return ThresholdRow(
        threshold=threshold,
        rejected=measures.rejected(outcomes),
        false_acceptance=measures.false_acceptance(outcomes),
        false_rejection=measures.false_rejection(outcomes),
    )


def _lengths(labelled: Sequence[Outcome], dictionary: FragmentDictionary) -> list[LengthRow]:
    groups = _grouped(
        labelled, lambda each: min(len(dictionary.segment(each.said.words)), LONG_SENTENCE)
    )
    return [
        LengthRow(fragments=length, count=len(own), act_accuracy=sacr(own))
        for length, own in sorted(groups.items())
        if length
    ]


def _voices(outcomes: Sequence[Outcome]) -> list[VoiceRow]:
    return [
        VoiceRow(
            voice=voice,
            count=len(own),
            act_accuracy=sacr(own),
            slot_f1=measures.slot_retrieval(own).f1,
            word_error_rate=measures.word_error_rate(own),
        )
        for voice, own in _grouped(outcomes, lambda each: each.voice).items()
        if voice
    ]
