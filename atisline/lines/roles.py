"""Which slot each tagged span fills. Plain rules back the tagger up where it is unsure."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.numbers import word_at
from atisline.lines.mentions import CORRECTS, EDITS, NO_AGAIN, Mention
from atisline.lines.slot_file import Kind
from atisline.lines.slots import Slots

SURE = 0.95
"""A tag with this probability is never overruled by a cue."""
UNSURE = 0.6
"""A tag with less probability than this is a guess."""
OVERRULED = 0.85
"""The probability of a role that a rule gave against the tagger."""
DOUBT_LEFT = 0.1
"""The share of the tagger's doubt that is left when a cue or the question agrees with it."""
ODDS_OF_A_VALUE = 5.5
"""How much better a value's odds are than its span's, whose exact edges seldom matter."""
MINIMUM = "over|above|(more|greater|higher) than|at least|upwards of"

_ONLY_CORRECTS = re.compile(rf"(({EDITS}|i'm|oh|or|well|excuse me|that's|let's|hold on) )+")
_REFUSES = re.compile(
    r"\b((?<!why )not|neither|instead of|(rather|other) than|except|(anything|anyone|any \w+) but"
    r"|besides|(don't|do not) (want|like)|can't|cannot|won't|avoid(ing)?|without"
    r"|no (stop|stopover|layover|connection)s?)"
    r"( (on|to|from|in|at|the|with|for|fly|flying|go|going|leave|leaving|travel|a|an|any|via"
    r"|through|out|of|stop|stopping|stopover|layover|connect(ion)?|change|changing|planes))*$"
)
_AT_LEAST = re.compile(rf"\b({MINIMUM})$")
_ALSO = re.compile(r"(and|or|nor)( (on|with|the|fly))*")
_AT_MOST = re.compile(r"\b(no|not|nothing|never|don't|can't|won't)\b")
_LOOKBACK = 8
_UNTIL = (("to",), ("until",), ("till",), ("through",))


def settle_roles(
    spans: list[Mention], words: Words, slots: Slots, wanted: str | None
) -> list[Mention]:
    """Each span with the slot that it fills. What the caller refused ("not Boston") is gone."""
    settled: list[Mention] = []
    cued = _with_cued_roles(spans, words, slots, wanted)
    in_a_row = refused_in_a_row(cued, words, slots)
    for at, mention in enumerate(cued):
        rule = slots.rules[mention.slot]
        previous = settled[-1] if settled else None
        gap = words[previous.end if previous else 0 : mention.start]
        if mention in in_a_row or is_refused(mention, words, slots):
            if rule.negated:
                mention = mention._replace(slot=rule.negated)
            elif mention.slot not in slots.exclusions:
                continue
        elif previous and (role := _after_exclusion(previous, cued[at:], words, slots)):
            mention = mention._replace(slot=role)
        elif previous and len(gap) < 7 and _continues(previous, mention, " ".join(gap), slots):
            mention = mention._replace(slot=previous.slot)
        settled.append(mention)
    return settled


def is_refused(mention: Mention, words: Words, slots: Slots) -> bool:
    """In "not Delta", "over 500 dollars" and "no morning flights", the value is not wanted."""
    rule = slots.rules[mention.slot]
    before = _before(mention.start, words)
    if rule.kind is Kind.NUMBER and rule.if_refused:
        return follows_minimum(mention.start, words) and not _AT_MOST.search(before)
    if rule.if_refused and word_at(words, mention.start - 1) == "no":
        # Without that noun, "no, first class" is a correction.
        return word_at(words, mention.end) in ("flights", "ones", "seats", "tickets")
    return bool(_REFUSES.search(before))


def refused_in_a_row(spans: list[Mention], words: Words, slots: Slots) -> set[Mention]:
    """One "no" before a value corrects, but "no Delta, no United" rules both out."""
    refused: set[Mention] = set()
    for one, other in pairwise(spans):
        gap = words[one.end : other.start]
        if not NO_AGAIN.fullmatch(" ".join(gap)) or not _are_rivals(one, other, slots):
            continue
        rule, has_no = slots.rules[one.slot], word_at(words, one.start - 1) == "no"
        # "No, Monday, no, Tuesday" and "not first class, no, economy" are changes of mind.
        is_a_list = _can_be_excluded(one, slots) or gap != ("no",) or (has_no and rule.if_refused)
        if is_a_list and (has_no or one in refused or is_refused(one, words, slots)):
            refused |= {one, other}
    return refused


def _are_rivals(one: Mention, other: Mention, slots: Slots) -> bool:
    """Whether they are of one sort, or of sorts that callers rule out, and not one said twice."""
    if all(a == b for a, b in zip(one.words, other.words, strict=False)):
        return False
    first, second = slots.rules[one.slot], slots.rules[other.slot]
    if first.kind is Kind.KEYWORD:
        is_one_sort = one.slot == other.slot
    else:
        is_one_sort = (first.kind, first.list) == (second.kind, second.list)
    return is_one_sort or all(
        _can_be_excluded(own, slots) or slots.rules[own.slot].if_refused for own in (one, other)
    )


def _can_be_excluded(mention: Mention, slots: Slots) -> bool:
    return bool(slots.rules[mention.slot].negated) or mention.slot in slots.exclusions


def follows_minimum(start: int, words: Words) -> bool:
    return bool(_AT_LEAST.search(_before(start, words)))


def _before(start: int, words: Words) -> str:
    return " ".join(words[max(start - _LOOKBACK, 0) : start])


def _after_exclusion(
    excluded: Mention, rest: list[Mention], words: Words, slots: Slots
) -> str | None:
    """The role of the first of `rest`: "not Delta or United", but "not Delta but United"."""
    if excluded.slot not in slots.exclusions:
        return None
    wanted = slots.exclusions[excluded.slot]
    names = takewhile(lambda own: own.slot in (wanted, excluded.slot), rest)
    gaps = [" ".join(words[one.end : other.start]) for one, other in pairwise([excluded, *names])]
    # In "not Delta, United or American" the last link joins them all.
    if _ALSO.fullmatch(next(filter(None, gaps), "")):
        return excluded.slot
    return wanted if gaps and gaps[0] in ("", "but", "but on", "but with") else None


def _with_cued_roles(
    spans: list[Mention], words: Words, slots: Slots, wanted: str | None
) -> list[Mention]:
    """A role comes from a cue ("from", "back"), or else from the question that was asked."""
    cued = list(_cued_roles(spans, words, slots))
    taken = {role or span.slot for span, role in zip(spans, cued, strict=True)}
    settled = []
    for span, role in zip(spans, cued, strict=True):
        rule = slots.rules[span.slot]
        if wanted in rule.stands_for and wanted not in taken:
            span, role = span._replace(slot=wanted), wanted
        elif role is None and rule.follows and span.slot in cued and rule.follows not in taken:
            role = rule.follows  # another date has the cue of the return
        elif role is None and wanted and wanted not in cued:
            role = wanted if _may_answer(span, spans, words, slots, wanted) else None
        if role is None and len(spans) == 1 and span.probability < UNSURE:
            span = _without_role(span, slots)
        if role == span.slot or (role is None and slots.rules[span.slot].stands_for):
            span = span._replace(probability=1 - DOUBT_LEFT * (1 - span.probability))
        elif role and (span.probability < SURE or span.end - span.start == len(words)):
            span = span._replace(slot=role, probability=OVERRULED)
        else:
            odds = ODDS_OF_A_VALUE * span.probability
            span = span._replace(probability=odds / (odds + 1 - span.probability))
        settled.append(span)
    return settled


def _without_role(span: Mention, slots: Slots) -> Mention:
    """In "what about Orlando", only the call so far can tell which end of the trip is meant."""
    general = (name for name, rule in slots.rules.items() if span.slot in rule.stands_for)
    return span._replace(slot=next(general, span.slot))


def _cued_roles(spans: list[Mention], words: Words, slots: Slots) -> Iterator[str | None]:
    """A name's cue stands right before it, and a date's anywhere since the date before."""
    last_date: Mention | None = None
    for span in spans:
        cues, found = slots.cues.get(span.slot), None
        if cues and slots.rules[span.slot].kind is Kind.DATE:
            gap = words[last_date.end if last_date else 0 : span.start]
            found = next((cue.value for cue in cues.find(gap)[::-1]), None)
            if last_date and gap in _UNTIL:
                found = next((name for name, rule in slots.rules.items() if rule.follows), None)
            last_date = span
        elif cues:
            end = span.start - (word_at(words, span.start - 1) == "the")
            found = cues.ending_at(words, end)
        yield found


def _may_answer(
    span: Mention, spans: list[Mention], words: Words, slots: Slots, wanted: str
) -> bool:
    own, asked = slots.rules[span.slot], slots.rules[wanted]
    if (own.kind, own.list) != (asked.kind, asked.list) or not own.cues:
        return span.slot == wanted
    # In "Boston to Denver" and "Monday to Friday", the first is not what follows "to".
    is_first_of_two = words[span.end : span.end + 1] in _UNTIL
    is_alone = sum(slots.rules[other.slot].list == own.list for other in spans) == 1
    return not is_first_of_two and (own.kind is Kind.DATE or span.start == 0 or is_alone)


def _continues(previous: Mention, mention: Mention, gap: str, slots: Slots) -> bool:
    """Whether a value corrects the one before it, is an alternative, or says where it lies."""
    before, now = slots.rules[previous.slot], slots.rules[mention.slot]
    if (before.kind, before.list) != (now.kind, now.list) or now.kind is Kind.KEYWORD:
        return False
    if gap in ("or", "nor", "or on", "or the"):
        return True
    if now.kind is Kind.NAME and gap in ("", "in"):
        return slots.names[mention.slot].only_qualifies(mention.words)
    return bool(CORRECTS.search(gap) and _ONLY_CORRECTS.fullmatch(gap + " "))
