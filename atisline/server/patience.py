"""Whether some speech was a turn, and how long a pause it takes to end it."""

import math
import re
from typing import Any

import numpy as np

from atisline.dialog.agent import ACKNOWLEDGE, AFFIRM, DENY, REPEAT
from atisline.dialog.turns import Step
from atisline.models.meaning import CONFIRM, Meaning
from atisline.models.numerals import MONTHS
from atisline.server.floor import CONSIDER_SECONDS, Command, Judgement
from atisline.server.hearing import Guess

DISMISS_SECONDS = 0.45
IRREVERSIBLE_SECONDS = 1.0  # "yes ... but on Friday"
UNFINISHED_SECONDS = 2.0

# What speaks for a turn's end besides its words, in log odds. Fitted by logistic regression.
PRIOR_ODDS = -0.3
PER_CONFIDENCE = 1.8
# A word or two that a pause cuts off are easily misheard.
PER_LOG_SECOND, SPEECH_SECONDS = 2.6, (0.3, 2.5)
FOR_AN_ANSWER = 1.3
FOR_AN_OPEN_QUESTION = -1.0
FOR_A_BARE_MONTH = -3.5
BARE_MONTH = re.compile(rf"(?<!\bin )\b(?:{'|'.join(MONTHS)})$")  # "in June" awaits no day
# These are whole in one word, while "okay" leads up to something.
FOR_LONE_WORDS = {"help": 5.0, "more": 3.5, REPEAT: 3.0, AFFIRM: 1.5, DENY: 1.5, ACKNOWLEDGE: -1.5}
# The pause that ends a turn, by those odds. Few pauses inside a sentence last over 0.9 s, and
# one of under half a second does not yet feel slow. Whole turns far outnumber long pauses inside
# one, so the long wait is kept for odds that one whole turn in thirty falls under.
ENDING_ODDS = (-7.0, -3.0, -1.21, -1.2, 1.69, 1.7)
ENDING_SECONDS = (1.8, 1.0, 0.95, 0.48, 0.48, CONSIDER_SECONDS)

BRIEF_SECONDS = 0.8
COUGH_SECONDS = 0.3
CLEAR_CONFIDENCE = 0.6
CLEAR_VALUE = 0.8
POSSIBLE_NO = 0.2
BACKCHANNEL_ODDS = 3.5  # how much likelier "uh-huh" is during a prompt than the grammar has it
BACKCHANNEL_WORDS = frozenset(
    {"uh", "huh", "um", "ah", "oh", "mm", "hmm", "mhm", "okay", "right", "yeah", "i", "see"}
)

NO_TURN = Judgement(Command.DISMISS, DISMISS_SECONDS)


def is_interjection(guess: Guess) -> bool:
    """A sound that would not make a person stop talking: "uh-huh", a cough, a mumble."""
    meaning = guess.meaning
    if dict(meaning.leading_acts).get(DENY, 0.0) >= POSSIBLE_NO:
        return False
    if _is_backchannel(meaning.text) or (meaning.act == ACKNOWLEDGE and not meaning.slots):
        return True
    if guess.speech_seconds >= BRIEF_SECONDS:
        return False
    if meaning.act != AFFIRM and any(map(_is_backchannel, _close_readings(meaning))):
        return True
    has_value = any(slot.confidence >= CLEAR_VALUE for slot in meaning.slots.values())
    return not (meaning.accepted and (meaning.confidence >= CLEAR_CONFIDENCE or has_value))


def _is_backchannel(text: str) -> bool:
    return BACKCHANNEL_WORDS.issuperset(text.split())


def _close_readings(meaning: Meaning) -> list[str]:
    scores = {own.text: own.scores.acoustic + own.scores.language for own in meaning.hypotheses}
    return [text for text in scores if scores[text] > scores[meaning.text] - BACKCHANNEL_ODDS]


def adds_nothing(guess: Guess | None, earlier: Guess) -> bool:
    """A brief sound after a turn that was understood must not spoil it."""
    if guess is None:
        return True
    is_brief = guess.speech_seconds - earlier.speech_seconds < COUGH_SECONDS
    return is_brief and earlier.meaning.accepted and not guess.meaning.accepted


def judge(guess: Guess, draft: Step[Any], asked: str | None) -> Judgement:
    if draft.unfinished:
        seconds = UNFINISHED_SECONDS
    elif draft.finished:
        seconds = CONSIDER_SECONDS
    else:
        seconds = float(np.interp(_odds_of_an_end(guess, asked), ENDING_ODDS, ENDING_SECONDS))
    if draft.needs_commit or draft.ending:
        return Judgement(Command.SETTLE, max(seconds, IRREVERSIBLE_SECONDS))
    return Judgement(Command.REPLY, seconds)


def _odds_of_an_end(guess: Guess, asked: str | None) -> float:
    meaning = guess.meaning
    odds = PRIOR_ODDS + guess.wholeness + FOR_AN_OPEN_QUESTION * (asked is None)
    odds += PER_LOG_SECOND * math.log(np.clip(guess.speech_seconds, *SPEECH_SECONDS))
    if meaning.accepted:
        for_word = 0.0 if " " in meaning.text else FOR_LONE_WORDS.get(meaning.act, 0.0)
        odds += meaning.confidence * (PER_CONFIDENCE + for_word)
    # The tagger took it for a date, but without its day it gave no value.
    if BARE_MONTH.search(meaning.text) and meaning.tags[-1][2:] not in meaning.slots:
        odds += FOR_A_BARE_MONTH
    is_answer = meaning.act in (AFFIRM, DENY) if asked == CONFIRM else asked in meaning.slots
    return odds + FOR_AN_ANSWER * is_answer
