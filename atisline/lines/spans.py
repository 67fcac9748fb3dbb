"""Repairs to the tagger's spans, from what the line's lists and its last question make certain."""

from collections.abc import Container, Iterable, Iterator

from atisline.lines.canonical.candidate import Words
from atisline.lines.canonical.dates import is_calendar_date, month_after
from atisline.lines.canonical.numbers import digit_runs
from atisline.lines.canonical.spelling import is_spelled_out, is_spelling_word, spelled_stretch
from atisline.lines.mentions import CORRECTS, Mention
from atisline.lines.slot_file import Kind
from atisline.lines.slots import Slots

FOUND = 0.85
"""The probability of a span that the tagger missed and a rule found."""
LEAD_IN = 5
"""The most words that are taken to introduce a name: "okay my last name is"."""
_IDIOMS = {("second", "thought"), ("second", "thoughts")}  # whose first word is no value


def repaired(spans: Iterable[Mention], words: Words, slots: Slots) -> list[Mention]:
    """A span that cuts through a name is widened, and one that holds a correction is split."""
    whole: list[Mention] = []
    for span in spans:
        reached = whole[-1].end if whole else 0
        kind = slots.rules[span.slot].kind
        start, end = max(span.start, reached), span.end
        if start >= end or words[start : start + 2] in _IDIOMS:
            continue
        if kind is Kind.NAME:
            joins = slots.names[span.slot].joins
            while start > reached and words[start - 1 : start + 1] in joins:
                start -= 1
            while words[end - 1 : end + 1] in joins:
                end += 1
        elif kind is Kind.DATE:
            end += month_after(words[end:])
        elif kind is Kind.NUMBER:
            start, end = _whole_sum(span, words, reached, slots)
        elif kind is Kind.KEYWORD and span.words not in slots.phrases[span.slot].values:
            start, end = _keyword_around(span, words, reached, slots)
        while kind is Kind.WINDOW and start > reached and _bounds(*words[start - 1 : start + 1]):
            start -= 1
        if (start, end) != (span.start, span.end):
            span = Mention(span.slot, start, end, words[start:end], span.probability)
        whole += _pieces(span) if kind in (Kind.DIGITS, Kind.SPELLING) else (span,)
    return _with_corrected_date(whole, words, slots)


def with_whole_spelling(
    spans: list[Mention], words: Words, slots: Slots, wanted: str | None
) -> list[Mention]:
    """A spelling that was asked for or tagged takes all its letters, and what lies among them.

    A value just after it is its misheard end: a caller who adds one leads up to it.
    """
    named = (wanted, *(span.slot for span in spans))
    slot = next((own for own in named if own and slots.rules[own].kind is Kind.SPELLING), None)
    if not slot or not (stretch := spelled_stretch(words)):
        return spans
    own = [span for span in spans if span.slot == slot]
    if own and not any(span.start < stretch[1] and stretch[0] < span.end for span in own):
        return spans  # "my name is Lee, from J F K"
    names = (span for span in spans if slots.rules[span.slot].kind is Kind.NAME)
    if not own and any(0 < span.start <= stretch[0] and stretch[1] <= span.end for span in names):
        return spans  # "wait, I meant from J F K"
    start = min([stretch[0], *(span.start for span in own)])
    end = max([stretch[1], *(span.end for span in own)])
    probability = max([FOUND, *(span.probability for span in own)])
    numbers = [span for span in spans if slots.rules[span.slot].kind is Kind.DIGITS]
    return [
        *(span for span in spans if span.end <= start),
        Mention(slot, start, end, words[start:end], probability),
        *(span for span in spans if span.start > end + (span not in numbers)),
    ]


def lone_keyword(
    spans: list[Mention], words: Words, slots: Slots, wanted: str | None
) -> Mention | None:
    """For an answer that is one of the keywords asked for, or in which the tagger found nothing
    or only a piece: its longest keyword."""
    if (
        wanted
        and slots.rules[wanted].kind is Kind.KEYWORD
        and words in slots.phrases[wanted].values
    ):
        return Mention(wanted, 0, len(words), words, FOUND)
    if any(slots.rules[span.slot].kind is not Kind.KEYWORD for span in spans):
        return None
    found = [
        Mention(slot, start, end, words[start:end], FOUND)
        for slot, rule in slots.rules.items()
        if rule.kind is Kind.KEYWORD
        for start, end, _ in slots.phrases[slot].find(words)
    ]
    longest = max(found, key=lambda span: (len(span.words), span.slot == wanted), default=None)
    is_wider = longest and all(set(span.words) < set(longest.words) for span in spans)
    return longest if is_wider else None


def after_lead(words: Words, slots: Slots) -> tuple[str, Mention] | None:
    """The act and the keyword of a turn like "what's my code", which is too short to tag well."""
    for start in range(1, min(len(words), LEAD_IN)):
        if act := slots.acts.leads.get(" ".join(words[:start])):
            for slot, phrases in slots.phrases.items():
                if words[start:] in phrases.values:
                    return act, Mention(slot, start, len(words), words[start:], 1.0)
    return None


def with_spotted(spans: list[Mention], words: Words, slots: Slots) -> list[Mention]:
    """With the keywords that count wherever they stand, if no span has their words."""
    found = (
        Mention(slot, start, end, words[start:end], FOUND)
        for start, end, slot in slots.spotted.find(words)
    )
    spotted = [keyword for keyword in found if not any(map(keyword.overlaps, spans))]
    return sorted(spans + spotted, key=lambda span: span.start) if spotted else spans


def answer_among(
    words: Words, slots: Slots, wanted: str, everyday: Container[str]
) -> Mention | None:
    """From the first to the last word that can belong to the value that was asked for.

    Its probability is 1 if nothing else was said, or only "my name is".
    """
    kind, lead_in = slots.rules[wanted].kind, 0
    if kind is Kind.NAME:
        found = [name[:2] for name in slots.names[wanted].phrases.find(words)]
        if len(found) > 1 and len(slots.names[wanted].read(wanted, words)[0].values) < len(found):
            return None  # two cities
    elif kind is Kind.SPELLING:
        cues = slots.cues[wanted].find(words[:LEAD_IN]) if wanted in slots.cues else []
        lead_in = cues[-1].end if cues else 0
        found = _spelling_among(words, lead_in, everyday)
        if not found and lead_in and slots.is_listed(wanted, words[-1]):
            found = [(len(words) - 1, len(words))]  # a name that is an everyday word too
    elif kind in (Kind.DIGITS, Kind.NUMBER) and words != ("oh",):
        lead_in = int(words[:1] in (("just",), ("only",)))
        found = [run[:2] for run in digit_runs(words, is_amount=False)]
        if not found and len(words) > 1:  # a lone "I" is more often a noise than one passenger
            found = [keyword[:2] for keyword in slots.phrases[wanted].find(words)]
    else:
        found = [(0, len(words))] if kind is Kind.DATE and is_calendar_date(words) else []
    if not found:
        return None
    start, end = found[0][0], found[-1][1]
    is_all = sum(last - first for first, last in found) == len(words) - lead_in
    return Mention(wanted, start, end, words[start:end], 1.0 if is_all else FOUND)


def _keyword_around(span: Mention, words: Words, reached: int, slots: Slots) -> tuple[int, int]:
    for start, end, _ in slots.phrases[span.slot].find(words):
        if reached <= start < span.end and span.start < end:
            return start, end
    return max(span.start, reached), span.end


def _whole_sum(span: Mention, words: Words, reached: int, slots: Slots) -> tuple[int, int]:
    """Half of "my wife and me" would be a wrong count. In "and I want", nobody is added."""
    start, end = max(span.start, reached), span.end
    if end - start > 1:
        start, end = start + (words[start] == "and"), end - (words[end - 1] == "and")
    end = max(end, start + 1)
    for first, last, _ in slots.phrases[span.slot].find(words):
        if first >= reached and words[last:start] == ("and",):
            start = first
        elif words[end:first] == ("and",) and words[first:last] != ("i",):
            end = last
    return start, end


def _with_corrected_date(spans: list[Mention], words: Words, slots: Slots) -> list[Mention]:
    """What ends a turn after a date and "no" is a date, if it can be one: "sorry, the sixth"."""
    dates = [span for span in spans if slots.rules[span.slot].kind is Kind.DATE]
    if not dates or dates[-1].end == len(words):
        return spans
    last = dates[-1]
    for start in range(last.end + 1, min(last.end + 4, len(words))):
        if is_calendar_date(words[start:]) and CORRECTS.search(" ".join(words[last.end : start])):
            mended = Mention(last.slot, start, len(words), words[start:], FOUND)
            return [*spans[: spans.index(last) + 1], mended]
    return spans


def _bounds(word: str, following: str) -> bool:
    """Whether a word before a time belongs to it. Left out, it would turn the time round."""
    if following in ("earlier", "later"):
        return word in ("no", "not", "nothing")
    if following in ("before", "after", "until"):
        return word in ("not", "nothing")
    return word in ("before", "after", "by", "than") or following == "than"


def _spelling_among(words: Words, start: int, everyday: Container[str]) -> list[tuple[int, int]]:
    if is_spelled_out(words[start:]):
        return [(start, len(words))]
    return [
        (at, at + 1)
        for at, word in enumerate(words[start:], start)
        if word not in everyday or (is_spelling_word(word) and len(words) - start > 1)
    ]


def _pieces(span: Mention) -> Iterator[Mention]:
    start = 0
    edits = (at for at, word in enumerate(span.words) if len(word) > 1 and CORRECTS.fullmatch(word))
    for end in (*edits, len(span.words)):
        if start < end:
            own = span.words[start:end]
            yield Mention(span.slot, span.start + start, span.start + end, own, span.probability)
        start = end + 1
