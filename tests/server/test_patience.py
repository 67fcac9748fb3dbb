import pytest

from atisline.dialog.turns import Step
from atisline.models.meaning import Explanation, Meaning, Scores, Slot
from atisline.server.floor import CONSIDER_SECONDS, Command
from atisline.server.hearing import Guess
from atisline.server.patience import is_interjection, judge

DRAFT = Step(None, ())


def guess(text, act, confidence=0.95, *, wholeness=0.0, others=(), acts=(), tag="O", **slots):
    readings = tuple(
        Explanation(words, (), (), act, Scores(-rank, 0, 0, 0))
        for rank, words in enumerate((text, *others))
    )
    slots = {name: Slot(value) for name, value in slots.items()}
    leading = ((act, confidence), *acts)
    meaning = Meaning(text, act, confidence > 0.4, confidence, slots, (tag,), readings, leading)
    return Guess(meaning, wholeness, speech_seconds=0.3 * len(text.split()))


def wait(heard, asked=None):
    return judge(heard, DRAFT, asked).after_silence_seconds


@pytest.mark.parametrize(
    ("heard", "asked"),
    [
        (guess("help", "help", wholeness=0.8), None),
        (guess("repeat", "repeat", 1.0, wholeness=0.8), "choice"),
        (guess("denver", "inform", wholeness=2.5, origin="Denver"), "origin"),
        (guess("yes", "affirm", wholeness=1.0), "confirm"),
        (
            guess(
                "just checking what planes go to portland this saturday",
                "flight",
                0.3,
                wholeness=1.5,
            ),
            None,
        ),
        (guess("i want to fly to denver in june", "flight", tag="B-day"), None),
        (guess("on the ninth of june", "inform", tag="I-day", day="2019-06-09"), "day"),
    ],
)
def test_a_whole_turn_is_answered_at_once(heard, asked):
    assert wait(heard, asked) == CONSIDER_SECONDS


@pytest.mark.parametrize(
    "heard",
    [
        guess("i would like to fly from boston to", "flight", wholeness=-8.0),
        guess("okay", "acknowledge"),
        guess("i want to leave", "inform", 0.8, wholeness=-3.0),
        guess("do you have anything to saint louis sometime", "flight", 0.7, wholeness=-4.0),
        guess("do you", "out_of_scope", 0.3),
        guess("fly to denver on june", "flight", wholeness=-0.5, tag="B-day"),
    ],
)
def test_a_turn_that_seems_to_go_on_is_waited_for(heard):
    assert wait(heard) > 0.9


def test_a_turn_that_is_only_probably_whole_outwaits_a_short_pause():
    assert 0.4 < wait(guess("i need a flight", "flight", wholeness=-0.5)) < 0.5


def test_what_cannot_be_undone_waits_however_whole_it_is():
    judgement = judge(guess("yes", "affirm"), Step(None, (), needs_commit=True), "confirm")
    assert (judgement.command, judgement.after_silence_seconds) == (Command.SETTLE, 1.0)


@pytest.mark.parametrize(
    ("heard", "is_no_turn"),
    [
        (guess("got it", "acknowledge"), True),
        (guess("the third", "select", others=["uh huh"]), True),
        (guess("the third", "select", others=["third"]), False),
        (guess("yes", "affirm", others=["yeah"]), False),
        (guess("oh", "acknowledge", 0.6, acts=[("deny", 0.3)]), False),
        (guess("delta", "inform", 0.5, airline="DL"), False),
        (guess("top", "out_of_scope", 0.3), True),
    ],
)
def test_what_is_no_turn_in_mid_prompt(heard, is_no_turn):
    assert is_interjection(heard) == is_no_turn
