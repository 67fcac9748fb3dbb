"""What a caller asks for that no slot can hold: a value to avoid, a second one, a vague one."""

import itertools
import re
from collections.abc import Iterable

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.dates import is_span_of_days, names_a_day, with_month_of
from atisline.lines.canonical.numbers import amounts
from atisline.lines.mentions import CORRECTS, Mention
from atisline.lines.roles import MINIMUM, follows_minimum, is_refused, refused_in_a_row
from atisline.lines.slot_file import Kind
from atisline.lines.slots import Slots
from atisline.lines.spans import FOUND

LEFT_OUT = "what to leave out"
ALTERNATIVES = "two alternatives at once"
CORRECTION_WORDS = 4
"""In a shorter turn, a refused value is a correction: "not Boston"."""
LEAST_AMOUNT = 50
"""A smaller number that the tagger passed over is a count of something, and not a price."""
_GOES_ON = re.compile(
    r"\b(?P<then>(and )?then( (i|we|i'll|we'll|want|need|to|go|fly|a|flight))*|and|continu\w+)"
    r"(?P<on> on| onward)? (to|from)$"
)
_BOUNDS = frozenset(("before", "after", "than", "until", "past", "by"))
_REFUSING = re.compile(rf"\b(not?|\w+n't|cannot|without|avoid\w*|than|{MINIMUM})\b")


def exposed(spans: list[Mention], words: Words, slots: Slots) -> list[Mention]:
    """With a span for each alternative and each refused value, however they were tagged."""
    spans = [piece for span in spans for piece in _pieces(span, words, slots)]
    if not _REFUSING.search(" ".join(words)):
        return spans
    passed_over: list[Mention] = []
    for slot in (slot for slot, rule in slots.rules.items() if rule.if_refused):
        for start, end in _wordings(slot, words, slots):
            found = Mention(slot, start, end, words[start:end], FOUND)
            if any(map(found.overlaps, spans)):
                continue
            if is_refused(found, words, slots):
                spans.append(found)
            elif not any(map(found.overlaps, passed_over)):
                passed_over.append(found)
    every = sorted(spans + passed_over, key=lambda span: span.start)
    in_a_row = refused_in_a_row(every, words, slots)
    return [span for span in every if span in spans or span in in_a_row]


def without_unmet(
    spans: list[Mention], settled: list[Mention], words: Words, slots: Slots, *, is_request: bool
) -> tuple[list[Mention], str | None]:
    """The mentions that can be kept, and a name for what cannot."""
    kept, several = _first_leg(settled, words, slots)
    if several is None:
        kept, several = _one_of_each(settled, words, slots)
    return kept, several or _refusal(spans, settled, words, slots, is_request=is_request)


def _wordings(slot: str, words: Words, slots: Slots) -> list[tuple[int, int]]:
    match slots.rules[slot].kind:
        case Kind.WINDOW:
            return [found[:2] for found in slots.day_parts[slot].find(words)]
        case Kind.NUMBER:
            return [found[:2] for found in amounts(words) if found.value >= LEAST_AMOUNT]
        case Kind.NAME if slot in slots.cues:
            names = (found[:2] for found in slots.names[slot].phrases.find(words))
            return [name for name in names if slots.cues[slot].ending_at(words, name[0]) == slot]
    return [found[:2] for found in slots.phrases[slot].find(words)]


def _pieces(span: Mention, words: Words, slots: Slots) -> Iterable[Mention]:
    """The tagger takes "Monday or Tuesday" and "not in the morning" for one value."""
    match slots.rules[span.slot].kind:
        case Kind.NUMBER:
            return [_after_its_minimum(span, words)]
        case Kind.NAME if span.slot in slots.exclusions:
            names = slots.names[span.slot].phrases.find(span.words)
            return [_part(span, start, end) for start, end, _ in names] or [span]
        case Kind.NAME if len(span.words) > 1:
            start = int(span.words[0] in ("neither", "nor"))
            is_open = span.words[-1] == "nor" and len(span.words) - start > 1
            return [_part(span, start, len(span.words) - is_open)]
        case Kind.DATE:
            return _days(span)
        case Kind.WINDOW if len(span.words) > 1 and span.words[0] in ("not", "no"):
            is_bound = not _BOUNDS.isdisjoint(span.words)
            return [span if is_bound else _part(span, 1, len(span.words))]
    return [span]


def _part(span: Mention, start: int, end: int) -> Mention:
    words = span.words[start:end]
    return span._replace(start=span.start + start, end=span.start + end, words=words)


def _days(span: Mention) -> list[Mention]:
    for at, word in enumerate(span.words):
        first, later = _part(span, 0, at), _part(span, at + 1, len(span.words))
        if word in ("or", "not") and names_a_day(later.words):
            if names_a_day(first.words):
                return [first._replace(words=with_month_of(later.words, first.words)), later]
            if word == "not":  # "on or about Monday" stays whole
                return [later]
    return [span]


def _after_its_minimum(span: Mention, words: Words) -> Mention:
    """Left inside the value, "at least" would be lost, and a minimum taken for a maximum."""
    for at in range(len(span.words) - 1, 0, -1):
        if follows_minimum(span.start + at, words):
            return _part(span, at, len(span.words))
    return span


def _first_leg(
    settled: list[Mention], words: Words, slots: Slots
) -> tuple[list[Mention], str | None]:
    """Nothing after "and then on to Seattle" is about the first flight."""
    if {"then", "on", "onward"}.isdisjoint(words):
        return settled, None
    for slot, rule in slots.rules.items():
        if rule.kind is not Kind.NAME or not rule.if_several or "to" not in rule.cues:
            continue
        for start, _, _ in slots.names[slot].phrases.find(words):
            link = _GOES_ON.search(" ".join(words[:start]))
            before = [mention for mention in settled if mention.end < start]
            has_first = any(mention.slot == slot for mention in before)
            if link and (link["on"] or (has_first and "then" in link["then"])):
                return before, rule.if_several
    return settled, None


def _one_of_each(
    settled: list[Mention], words: Words, slots: Slots
) -> tuple[list[Mention], str | None]:
    for earlier, later in itertools.combinations(settled, 2):
        rule, gap = slots.rules[later.slot], words[earlier.end : later.start]
        if earlier.slot != later.slot or earlier.words == later.words:
            continue
        if rule.kind is Kind.NAME and later.slot in slots.exclusions:  # it holds them all
            continue
        if rule.kind is Kind.KEYWORD and rule.if_several and not CORRECTS.search(" ".join(gap)):
            values = slots.phrases[later.slot].values
            if values.get(earlier.words) != values.get(later.words):
                # In "one in first class and one in economy", the counts belong to the cabins.
                near = range(earlier.start - 2, later.end)
                kept = [own for own in settled if not (own.start in near and "one" in own.words)]
                return [own for own in kept if own.slot != later.slot], rule.if_several
        is_next = gap == ("to",) and rule.kind is Kind.NAME and earlier is not settled[0]
        is_other = gap[:1] in (("or",), ("nor",)) and len(gap) < 4 and "rather" not in gap
        if rule.kind is not Kind.WINDOW and (is_other or (is_next and rule.if_several)):
            return [own for own in settled if own is not later], rule.if_several or ALTERNATIVES
    return settled, None


def _refusal(
    spans: list[Mention], settled: list[Mention], words: Words, slots: Slots, *, is_request: bool
) -> str | None:
    kept = {mention.start for mention in settled}
    for span in (span for span in spans if span.start not in kept):
        rule = slots.rules[span.slot]
        if rule.kind is Kind.NAME:
            rule = slots.rules[_cued_role(span, words, slots)]
            if slots.names[span.slot].only_qualifies(span.words):  # "not from Kennedy"
                return rule.if_refused or LEFT_OUT
        if any(mention.slot == span.slot for mention in settled):
            continue  # "Friday, not Monday" has said what is wanted
        if rule.if_refused or (is_request and len(words) >= CORRECTION_WORDS):
            return rule.if_refused or LEFT_OUT
    return None


def _cued_role(span: Mention, words: Words, slots: Slots) -> str:
    own = slots.rules[span.slot].list
    cues = (cues for slot, cues in slots.cues.items() if slots.rules[slot].list == own)
    return next((role for one in cues if (role := one.ending_at(words, span.start))), span.slot)


def vague_date(mentions: list[Mention], slots: Slots) -> str | None:
    """The name for "this week" or "in April", where one day is needed."""
    vague = (own for own in mentions if slots.rules[own.slot].kind is Kind.DATE)
    return next((slots.rules[v.slot].if_several for v in vague if is_span_of_days(v.words)), None)
