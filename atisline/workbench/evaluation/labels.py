"""A corpus's labels, set against the names that a model knows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial

from atisline.models.bio import OUTSIDE, runs_of
from atisline.models.example import OUT_OF_SCOPE, Example
from atisline.models.label_spelling import respelled

MAX_NAMED = 5


def align_labels(
    examples: Sequence[Example], acts: Collection[str], slots: Collection[str]
) -> tuple[list[Example], list[str]]:
    """The examples with their labels in the model's letter case, and notes on what does not fit."""
    known_acts = {*acts, OUT_OF_SCOPE}
    tags = {f"{mark}-{slot}" for slot in slots for mark in "BI"} | {OUTSIDE}
    tag_spelling = cache(partial(respelled, known=tags))
    aligned = [
        replace(
            example,
            act=example.act and respelled(example.act, known_acts),
            tags=example.tags and tuple(map(tag_spelling, example.tags)),
            asked=example.asked and respelled(example.asked, slots),
        )
        for example in examples
    ]
    notes = []
    if unlabelled := sum(not example.act for example in aligned):
        notes.append(f"Examples with no act, which the measures of acts leave out: {unlabelled:,}.")
    strange = Counter(each.act for each in aligned if each.act and each.act not in known_acts)
    if strange:
        notes.append(f"Acts that the line does not know count as wrong: {_listed(strange)}.")
    tagged = Counter(run.slot for each in aligned for run in runs_of(each.tags or ()))
    strange = Counter({slot: count for slot, count in tagged.items() if slot not in slots})
    if 2 * strange.total() > tagged.total():
        notes.append(
            f"Slots are not scored, since most tags are not the line's: {_listed(strange)}."
        )
        aligned = [replace(example, tags=None) for example in aligned]
    elif strange:
        notes.append(f"Slots that the line does not know count as missed: {_listed(strange)}.")
    return aligned, notes


def _listed(counts: Counter[str]) -> str:
    named = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(MAX_NAMED))
    return named + f" and {len(counts) - MAX_NAMED} more" * (len(counts) > MAX_NAMED)
