"""The manager on a line that is not about flights: it takes a library card's number."""

from datetime import UTC, date, datetime

import pytest

from atisline.dialog import saying
from atisline.dialog.agent import Errand, Move, Question
from atisline.dialog.form import digits_field, keyed_day
from atisline.dialog.grounding import Doubt, joined_digits
from atisline.dialog.manager import Manager
from atisline.dialog.prompts import Prompts
from atisline.dialog.replies import People
from atisline.dialog.turns import Caller, Keyed, Turn
from atisline.lines.folders import COMMON
from atisline.models.meaning import CONFIRM, Meaning, Slot

NOW = datetime(2019, 3, 1, tzinfo=UTC)


class Library:
    def __init__(self):
        self.fields = {"card": digits_field(lambda value, _: saying.digits(value), [5, 8])}
        self.renewed = []

    def notices(self):
        return ()

    def start(self, caller):
        return Move(Errand(caller), Question("card", "card"))

    def in_context(self, task, request):
        return request.slots

    def act(self, task, request, now):
        if request.act == "affirm" and request.question.read_back:
            return Move(task, None, needs_commit=True)
        task = task.with_form(task.form.filled(request.values))
        if "card" not in task.form:
            return Move(task, Question("card", "card"))
        return Move(
            task, Question("renew", CONFIRM, read_back=saying.digits(task.form.text("card")))
        )

    def commit(self, task, now):
        self.renewed.append(task.form.text("card"))
        return Move(task, None, saying.words("Renewed."))

    def left_undone(self, task):
        return ()


@pytest.fixture
def library():
    return Library()


@pytest.fixture
def manager(library, tmp_path):
    (tmp_path / "own.toml").write_text('ask.card.first = "Card?"\nask.renew.first = "Renew?"')
    prompts = Prompts(tmp_path, [COMMON / "prompts", tmp_path], {"company": (), "contact": ()})
    return Manager(library, prompts, People(), saying.words("Library."))


def after(manager, *turns):
    step = manager.greet(Caller("1"), NOW)
    for said in turns:
        step = manager.respond(step.state, Turn(said), NOW)
    return step


def card(digits, confidence=1.0, *runners_up):
    return Meaning("", "inform", True, 1.0, {"card": Slot(digits, confidence, runners_up)})


def test_only_commit_writes(manager, library):
    step = after(manager, card("12345678"), Keyed("1"))
    assert step.needs_commit
    assert library.renewed == []
    assert manager.commit(step.state, NOW).text.startswith("Renewed.")
    assert library.renewed == ["12345678"]


def test_a_turn_can_be_replayed_from_the_same_state(manager):
    state = after(manager, card("123")).state
    manager.respond(state, Turn(card("4")), NOW)
    assert manager.respond(state, Turn(card("45678")), NOW).slots == {"card": "12345678"}


@pytest.mark.parametrize(
    ("digits", "unfinished", "finished", "max_keys"),
    [("123", True, False, 5), ("12345", True, False, None), ("12345678", False, True, None)],
)
def test_the_call_loop_is_told_whether_more_digits_may_come(
    manager, digits, unfinished, finished, max_keys
):
    step = after(manager, card(digits))
    assert (step.unfinished, step.finished, step.max_keys) == (unfinished, finished, max_keys)


def test_a_whole_number_replaces_its_first_pieces(manager):
    assert after(manager, card("123"), card("12345678")).slots == {"card": "12345678"}


def test_a_star_starts_the_number_again_and_zero_is_then_a_digit(manager):
    step = after(manager, Keyed("99"), Keyed("*"), Keyed("1234"), Keyed("0"))
    assert step.slots == {"card": "12340"}


def test_a_runner_up_of_the_right_length_wins(manager):
    step = after(manager, card("123456788", 0.6, ("12345678", 0.3)))
    assert step.slots == {"card": "12345678"}


def test_a_last_digit_that_only_a_runner_up_has_is_waited_for(manager):
    step = after(manager, card("1234567", 0.9, ("12345678", 0.05)))
    assert (step.unfinished, step.finished) == (True, False)
    assert after(manager, card("123"), card("45678")).finished


def test_runners_up_of_the_wrong_length_cast_no_doubt():
    heard = Slot("1234567", 0.6, (("12345678", 0.2), ("123456", 0.15)))
    field = digits_field(lambda value, _: saying.digits(value), [8])
    assert joined_digits(None, heard, field) == Slot("12345678", pytest.approx(0.8))


def test_most_of_a_number_badly_heard_is_asked_for_again(manager):
    assert after(manager, card("1234")).text == "Go on."
    step = after(manager, card("1234", 0.3))
    assert step.text.startswith("That's not the right number of digits.")
    assert step.unfinished


def test_a_weekday_picks_the_offered_day_that_falls_on_it():
    doubt = Doubt("day", ("2019-03-13", "2019-03-15"))
    for recurs, picked in (("week", "2019-03-15"), (None, None)):
        friday = Meaning("", "inform", True, 1.0, {"day": Slot("2019-03-08", recurs=recurs)})
        assert doubt.picked_by(friday) == picked


def answer(text, act, confidence, *others):
    return Meaning(text, act, True, confidence, leading_acts=((act, confidence), *others))


def test_a_no_that_may_be_a_yes_is_asked_again(manager):
    step = after(manager, card("12345678"), answer("no", "deny", 0.6, ("affirm", 0.4)))
    assert step.text == "Sorry, I need a clear yes or no. Renew?"


@pytest.mark.parametrize(
    ("text", "confidence"), [("yes", 0.65), ("yes", 0.85), ("yes wait", 1.0), ("yes but", 1.0)]
)
def test_a_doubtful_yes_never_writes_and_soon_brings_the_keypad(manager, text, confidence):
    turns = [card("12345678"), *[answer(text, "affirm", confidence)] * 2]
    step = after(manager, *turns)
    assert not step.needs_commit
    assert step.text.endswith("Press 1 for yes, or 2 for no.")
    assert after(manager, *turns, Keyed("1")).needs_commit


def test_a_caller_who_is_hard_to_hear_is_offered_keys_at_once(manager):
    assert after(manager, card("12345678")).text.endswith("Renew?")
    step = after(manager, card("1234", 0.3), card("12345678"))
    assert step.text.endswith("Renew? Press 1 for yes, or 2 for no.")


@pytest.mark.parametrize(
    ("keys", "day"),
    [
        ("0301", "2019-03-01"),
        ("228", "2020-02-28"),
        ("0229", "2020-02-29"),
        ("0231", None),
        ("5", None),
    ],
)
def test_a_keyed_date_is_the_next_such_day(keys, day):
    assert keyed_day(keys, date(2019, 3, 1)) == (day and Slot(day))
