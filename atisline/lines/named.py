"""Spans for the names of lists that are heard by sound, which are too many to train on."""

from collections.abc import Container, Mapping

from atisline.lines.canonical.candidate import Words
from atisline.lines.mentions import CORRECTS, Mention
from atisline.lines.roles import is_refused
from atisline.lines.set_phrases import SetPhrases
from atisline.lines.slots import Slots
from atisline.models.meaning import Slot
from atisline.models.phrasing import UNLISTED_NAME
from atisline.models.words import spoken

LISTED = 0.98
"""The probability that a listed name among the words is meant as one."""


def lone_name(
    words: Words, slots: Slots, wanted: str | None, set_phrases: SetPhrases
) -> Mention | None:
    """A turn that is a name and nothing else. A Help Desk does not make "help" one."""
    fitting = [slot for slot in slots.by_sound if words in slots.names[slot].phrases.values]
    if not fitting or (len(words) == 1 and set_phrases.act_of(words[0], wanted)):
        return None
    return Mention(wanted if wanted in fitting else fitting[0], 0, len(words), words, 1.0)


def with_names(
    spans: list[Mention], words: Words, slots: Slots, everyday: Container[str]
) -> list[Mention]:
    """A listed name replaces the spans that are pieces of it, and needs none to be found."""
    found = [
        Mention(slot, start, end, words[start:end], LISTED)
        for slot in slots.by_sound
        for start, end, _ in slots.names[slot].phrases.find(words)
    ]
    settled: list[Mention] = []
    tagged = {span[:3] for span in spans}
    for name in sorted(found, key=lambda own: (-len(own.words), own[:3] not in tagged)):
        touched = [span for span in spans if span.overlaps(name)]
        if any(name.overlaps(own) for own in settled):
            continue
        if not touched and len(name.words) == 1 and name.words[0] in everyday:
            continue
        # A strange word beside it in one span makes it part of another name.
        beside = (
            word
            for span in touched
            for word in words[span.start : name.start] + words[name.end : span.end]
        )
        if all(word in everyday and len(word) > 1 for word in beside):
            settled.append(name)
    settled = [_with_strange_neighbour(name, settled, words, everyday) for name in settled]
    kept = [span for span in spans if not any(span.overlaps(name) for name in settled)]
    return _longest_of_each(sorted(kept + settled, key=lambda span: span.start), words, slots)


def _with_strange_neighbour(
    name: Mention, names: list[Mention], words: Words, everyday: Container[str]
) -> Mention:
    """The listed "Ada" is only a piece of "Ada Jenkinson", whatever the tagger thinks."""
    for start, end in ((name.start, name.end + 1), (name.start - 1, name.end)):
        wider = name._replace(start=start, end=end, words=words[max(start, 0) : end])
        is_free = not any(wider.overlaps(other) for other in names if other != name)
        beside = set(wider.words) - set(name.words)
        if len(name.words) == 1 and is_free and any(word not in everyday for word in beside):
            return wider
    return name


def _longest_of_each(spans: list[Mention], words: Words, slots: Slots) -> list[Mention]:
    """Names side by side are one. Of others the shorter is a stray, unless it corrects."""
    chosen: list[Mention] = []
    for span in spans:
        earlier = next((own for own in chosen if own.slot == span.slot), None)
        if earlier is None or span.slot not in slots.by_sound:
            chosen.append(span)
            continue
        gap = words[earlier.end : span.start]
        is_beside = all(len(word) == 1 for word in gap)
        is_whole = max(_weight(earlier, slots), _weight(span, slots)) > 1
        if is_refused(span, words, slots):
            continue
        if is_refused(earlier, words, slots) and (is_whole or not is_beside):
            pass  # "not Ada Moore, Ben Hall"
        elif is_beside:
            span = span._replace(start=earlier.start, words=words[earlier.start : span.end])
        elif not CORRECTS.search(" ".join(gap)) and _weight(earlier, slots) > _weight(span, slots):
            continue
        chosen = [*(own for own in chosen if own != earlier), span]
    return chosen


def _weight(span: Mention, slots: Slots) -> int:
    is_listed = span.words in slots.names[span.slot].phrases.values
    return len(span.words) if is_listed and " ".join(span.words) != UNLISTED_NAME else 0


def has_listed_name(heard: Mapping[str, Slot], slots: Slots) -> bool:
    return any(
        heard[slot].value != UNLISTED_NAME
        and spoken(str(heard[slot].value)) in slots.names[slot].phrases.values
        for slot in slots.by_sound
        if slot in heard
    )
