"""From a model's parse of an N-best list to a meaning with canonical values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from atisline.lines.acts import decided, has_unheard_speech
from atisline.lines.canonical.candidate import Candidate, Words
from atisline.lines.mentions import Mention, one_for_each_slot, tagged_in
from atisline.lines.name_reader import UNLIKELY
from atisline.lines.named import has_listed_name, lone_name, with_names
from atisline.lines.pooling import Filled, Filling, pooled, reweighted
from atisline.lines.roles import UNSURE, settle_roles
from atisline.lines.set_phrases import SetPhrases
from atisline.lines.slot_file import Kind
from atisline.lines.source import LineSource
from atisline.lines.spans import (
    after_lead,
    answer_among,
    lone_keyword,
    repaired,
    with_spotted,
    with_whole_spelling,
)
from atisline.lines.typed import Normalizer
from atisline.lines.unmet import exposed, vague_date, without_unmet
from atisline.models.bio import Run, runs_of, tags_of
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.meaning import Explanation, Hypothesis, Meaning, Method, Slot
from atisline.models.model import Model
from atisline.models.parse import Parse, Reading
from atisline.models.words import Word

LEADING_ACTS = 5
UNLISTED = 0.65
"""How often a name that no list has is a name at all, and not a slip."""
MOSTLY = 0.6
"""A spelling with more than this share of a turn's words is an answer, whatever the rest is."""
NEGLIGIBLE = 0.005
"""A reading with less weight than this changes no confidence, and its values are not read."""


class Interpreter:
    def __init__(self, source: LineSource) -> None:
        self.source = source
        self._slots = source.slots

    # Not at once: a line is opened, and then opened again with its database's names.
    @cached_property
    def _normalizer(self) -> Normalizer:
        return self.source.normalizer()

    @cached_property
    def _set_phrases(self) -> SetPhrases:
        return SetPhrases(self.source.files)

    def understand(
        self,
        model: Model,
        hypotheses: Sequence[Hypothesis],
        asked: str | None,
        today: date,
        method: Method,
    ) -> Meaning:
        wanted = self._slots.givers.get(asked or "")
        mend_typos = wanted is None or self._slots.rules[wanted].kind is not Kind.SPELLING
        originals: dict[str, str] = {}
        plain = []
        for hypothesis in sorted(hypotheses or [Hypothesis("")], key=lambda own: -own.score):
            text = self._normalizer.plain(hypothesis.text, mend_typos=mend_typos)
            originals.setdefault(text, hypothesis.text)
            plain.append(Hypothesis(text, hypothesis.acoustic, hypothesis.language))
        parse = model.parse(plain, asked, method)
        readings = [parse.readings[0], *(r for r in parse.readings[1:] if r.weight > NEGLIGIBLE)]
        mentions, filled, plain_acts = self._read(readings, asked, today)
        best = max(range(len(filled)), key=lambda index: filled[index].weight)
        explanations = [_as_said(reading.explanation, originals) for reading in parse.readings]
        explanations.insert(0, explanations.pop(best))
        slots = pooled(filled)
        acts, is_partly_heard = self._slots.acts, False
        if method == Method.BEST and parse.confidence > 0:
            threshold = model.combination.threshold
            parse = decided(parse, plain_acts, acts, threshold, has_values=bool(slots))
            is_partly_heard = has_unheard_speech(parse, hypotheses, acts, has_values=bool(slots))
        if parse.act in acts.named and has_listed_name(slots, self._slots):
            parse = replace(parse, act=acts.named[parse.act])
        text = explanations[0].text
        words = self._normalizer.words(text, mend_typos=mend_typos)
        tags = _token_tags(mentions[best], words, len(text.split()))
        meaning = _meaning(parse, slots, tags, explanations)
        if is_partly_heard:
            return replace(meaning, accepted=False, has_unheard_speech=True)
        return meaning

    def _read(
        self, readings: list[Reading], asked: str | None, today: date
    ) -> tuple[list[list[Mention]], list[Filled], dict[str, float]]:
        """Each reading's mentions and values, and by act the weight of those that are plain."""
        known: dict[tuple[str, Words], list[Candidate]] = {}  # hypotheses share most of their words
        all_mentions, filled = [], []
        plain_acts: dict[str, float] = defaultdict(float)
        for reading in readings:
            words = tuple(reading.explanation.text.split())
            mentions, is_bare = self._mentions(reading, words, asked)
            led = after_lead(words, self._slots)
            if led and reading.explanation.act in (led[0], OUT_OF_SCOPE):
                mentions = [led[1]]
                plain_acts[led[0]] += reading.weight
            chosen = one_for_each_slot(mentions, words, self._slots)
            fillings = {}
            for slot, mention in chosen.items():
                if (slot, mention.words) not in known:
                    known[slot, mention.words] = self._candidates(mention, today, asked)
                if candidates := known[slot, mention.words]:
                    fillings[slot] = Filling(candidates, mention.probability)
            all_mentions.append(mentions)
            filled.append(Filled(reading.weight, self._in_order(fillings, chosen)))
            bare = mentions[0].slot if is_bare else None
            if act := self._plain_act(reading, asked, bare, has_values=bool(fillings)):
                plain_acts[act] += reading.weight
        return all_mentions, reweighted(filled), plain_acts

    def _mentions(
        self, reading: Reading, words: Words, asked: str | None
    ) -> tuple[list[Mention], bool]:
        slots, act = self._slots, reading.explanation.act
        wanted = slots.givers.get(asked or "")
        spans = with_whole_spelling(tagged_in(reading), words, slots, wanted)
        if name := lone_name(words, slots, wanted, self._set_phrases):
            return [name], True
        is_plain = wanted not in slots.by_sound
        if (
            is_plain
            and wanted
            and (answer := answer_among(words, slots, wanted, self._normalizer.everyday))
        ):
            if answer.probability == 1:
                return [answer], True
            only_guesses = all(own.slot != wanted and own.probability < UNSURE for own in spans)
            if only_guesses and act == slots.acts.answer:
                return [answer], False
        spans = with_names(repaired(spans, words, slots), words, slots, self._normalizer.everyday)
        if act == slots.acts.answer and (keyword := lone_keyword(spans, words, slots, wanted)):
            return [keyword], False
        if act in slots.acts.alike:
            spans = with_spotted(spans, words, slots)
        spans = exposed(spans, words, slots)
        settled = settle_roles(spans, words, slots, wanted)
        if slots.acts.unmet and act in slots.acts.alike:
            is_request = act in slots.acts.same
            settled, unmet = without_unmet(spans, settled, words, slots, is_request=is_request)
            unmet = unmet or vague_date(settled, slots)
            if unmet and all(own.slot != slots.acts.unmet for own in settled):
                settled.append(Mention(slots.acts.unmet, len(words), len(words), (unmet,), 1.0))
        is_spelling = [slots.rules[own.slot].kind for own in settled] == [Kind.SPELLING]
        is_most = is_spelling and len(settled[0].words) > max(len(words) * MOSTLY, 2)
        return settled, is_most and settled[0].slot == wanted

    def _plain_act(
        self, reading: Reading, asked: str | None, bare: str | None, *, has_values: bool
    ) -> str | None:
        """`bare` is the slot whose value is all that was said."""
        if has_values and not bare:
            return None
        act = self._set_phrases.act_of(reading.explanation.text, asked)
        if bare and act in (None, OUT_OF_SCOPE):
            return self._slots.rules[bare].answer or self._slots.acts.answer
        return act

    def _candidates(self, mention: Mention, today: date, asked: str | None) -> list[Candidate]:
        """A name that no list has is passed on, so that the line can say it has no such."""
        slot, words = mention.slot, mention.words
        if mention.start == mention.end:  # an unmet condition, which has no words of its own
            return [Candidate({slot: words[0]})]
        candidates = self._slots.read(slot, words, today, asked)
        if candidates or not self._slots.takes_any_name(slot):
            return candidates
        is_a_name = self._normalizer.everyday.isdisjoint(words) and mention.probability > 0.5
        return [Candidate({slot: " ".join(words).title()}, UNLISTED, UNLIKELY)] if is_a_name else []

    def _in_order(
        self, fillings: dict[str, Filling], chosen: Mapping[str, Mention]
    ) -> dict[str, Filling]:
        """In "May fifth, back on Sunday", Sunday is counted from the fifth of May."""
        for slot, filling in fillings.items():
            first = self._slots.rules[slot].follows
            later = filling.candidates[0]
            if first not in fillings or not later.recurs:
                continue
            start, end = str(fillings[first].candidates[0].values[first]), str(later.values[slot])
            if end < start or (end == start and later.recurs == "week"):
                moved = self._slots.read(slot, chosen[slot].words, date.fromisoformat(start))
                fillings[slot] = Filling(moved or filling.candidates, filling.probability)
        return fillings


def as_tagged(parse: Parse) -> Meaning:
    """The meaning for a model without a line's values: each slot is its first span's words."""
    filled = [Filled(reading.weight, _first_spans(reading)) for reading in parse.readings]
    explanations = [reading.explanation for reading in parse.readings]
    return _meaning(parse, pooled(filled), parse.readings[0].tags, explanations)


def _meaning(
    parse: Parse, slots: dict[str, Slot], tags: tuple[str, ...], explanations: list[Explanation]
) -> Meaning:
    leading = sorted(parse.probabilities.items(), key=lambda own: -own[1])[:LEADING_ACTS]
    return Meaning(
        explanations[0].text,
        parse.act,
        parse.accepted,
        parse.confidence,
        slots,
        tags,
        tuple(explanations),
        tuple(leading),
    )


def _first_spans(reading: Reading) -> dict[str, Filling]:
    tokens = reading.explanation.text.split()
    fillings: dict[str, Filling] = {}
    probabilities = {span.slot: span.probability for span in reversed(reading.spans)}
    for slot, start, end in runs_of(reading.tags):
        said = Candidate({slot: " ".join(tokens[start:end])})
        fillings.setdefault(slot, Filling([said], probabilities.get(slot, 0.0)))
    return fillings


def _as_said(explanation: Explanation, originals: Mapping[str, str]) -> Explanation:
    text = originals[explanation.text]
    return explanation if text == explanation.text else replace(explanation, text=text)


def _token_tags(mentions: list[Mention], words: list[Word], tokens: int) -> tuple[str, ...]:
    said = (mention for mention in mentions if mention.start < mention.end)
    runs = [Run(m.slot, words[m.start].source, words[m.end - 1].source + 1) for m in said]
    return tuple(tags_of(runs, tokens))
