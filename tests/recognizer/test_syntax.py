import pytest

from atisline.recognizer.syntax import Stop, how_it_stops

EXAMPLES = {
    Stop.OPEN: (
        "i'd like to fly to",
        "could you find",
        "when does the first flight",
        "can you tell me whether my order",
        "is the second one",
        "is there a direct",
        "which airlines go between boston",
        "how many bags",
        "please give me",
    ),
    Stop.DOUBTFUL: ("i want to leave", "a table for two", "can you repeat the second"),
    Stop.PLAIN: (
        "does the first one stop",
        "is the second one cheaper",
        "between boston and dallas",
        "who flies for t w a",
        "monday i think",
        "yes it is",
        "no i don't",
        "what about the day before",
        "put me through to sales",
        "the number for so and so",
        "",
    ),
    Stop.CLOSED: (
        "what else have you got",
        "how long does it take",
        "how long that one is going to take",
        "what time does that get in",
        "where does it leave from",
        "could we try saturday instead",
        "the first will do",
    ),
}


@pytest.mark.parametrize(
    ("text", "stop"), [(text, stop) for stop, texts in EXAMPLES.items() for text in texts]
)
def test_how_words_stop(text, stop):
    assert how_it_stops(text) is stop


def test_only_the_last_words_of_a_long_turn_count():
    assert how_it_stops("what does it " * 500 + "cost to fly to") is Stop.OPEN
