"""The act of a turn: the model's probabilities, joined with what the line's files make plain."""

from collections.abc import Mapping, Sequence

from atisline.lines.slot_file import ActRule
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.meaning import Hypothesis
from atisline.models.parse import Parse

PLAIN = 0.7
"""The say that a set phrase or a bare answer has, against the model."""
SLOWEST_WORD_SECONDS = 0.7
SLOWEST_LETTER_SECONDS = 0.06


def decided(
    parse: Parse,
    plain: Mapping[str, float],
    rule: ActRule,
    threshold: float,
    *,
    has_values: bool,
) -> Parse:
    """Doubt between acts that the line treats alike is no reason to reject a turn.

    `plain` has the weight of the readings that are a set phrase or a bare answer, by act.
    """
    rest = 1 - PLAIN * sum(plain.values())
    own = {act: rest * p + PLAIN * plain.get(act, 0.0) for act, p in parse.probabilities.items()}
    act = max(own, key=own.__getitem__)
    confidence = own[act]
    together = sum(own.get(name, 0.0) for name in rule.same)
    if together >= confidence > 0:
        act, confidence = max(rule.same, key=lambda name: own.get(name, 0.0)), together
    support = confidence
    if has_values and act in rule.alike:
        support = max(support, sum(own.get(name, 0.0) for name in rule.alike))
    is_doubtful = confidence < rule.careful.get(act, 0)
    if act in rule.careful and not has_values:
        words = parse.readings[0].explanation.text.split()
        is_doubtful |= not set(rule.hedges).isdisjoint(words)
    if is_doubtful and has_values and rule.answer:  # the values count, without the yes
        act, confidence, is_doubtful = rule.answer, together, False
    accepted = act != OUT_OF_SCOPE and support >= threshold and not is_doubtful
    return Parse(act, accepted, min(confidence, 1.0), parse.readings, own)


def has_unheard_speech(
    parse: Parse, hypotheses: Sequence[Hypothesis], rule: ActRule, *, has_values: bool
) -> bool:
    """Longer speech had more in it: noise can leave only "right" of "that isn't spelled right"."""
    if parse.act not in rule.careful or has_values or not hypotheses:
        return False
    words = parse.readings[0].explanation.text.split()
    longest = sum(SLOWEST_WORD_SECONDS + SLOWEST_LETTER_SECONDS * len(word) for word in words)
    return hypotheses[0].seconds > longest
