import json
import subprocess

import pytest

from atisline.workbench.speech import speak
from tests.support.server import atisline, line_flags


def answers(tmp_path, command, lines, *flags):
    data = b"".join(line if isinstance(line, bytes) else f"{line}\n".encode() for line in lines)
    arguments = atisline(command, *line_flags(tmp_path), *flags)
    result = subprocess.run(arguments, input=data, stdout=subprocess.PIPE, check=True)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_chat_gathers_in_any_order_asks_again_and_ends(tmp_path):
    lines = [
        "I want to fly to Denver",
        "",
        "a latte with oat milk",
        "Boston",
        "tomorrow",
        "bye",
        "?",
    ]
    greeting, *replies = answers(tmp_path, "chat", lines, "--json")
    assert "demonstration" in greeting["reply"]
    assert [reply["asked"] for reply in replies] == [*["origin"] * 3, "depart_date", "choice", None]
    assert [reply["accepted"] for reply in replies] == [True, False, False, True, True, True]
    assert replies[4]["slots"] == {
        "origin": "Boston",
        "destination": "Denver",
        "depart_date": "2019-03-02",
    }
    assert replies[-1]["ended"]


@pytest.mark.needs("flite")
@pytest.mark.parametrize("method", ["best", "paper"])
def test_understand_takes_text_nbest_and_audio(tmp_path, cache_dir, method):
    sentence = "flights from boston to denver next friday"
    speak(sentence, "awb", cache_dir).write(tmp_path / "request.wav")
    queries = [
        {"text": sentence},
        {"nbest": [["flights from boston to dinner next friday", -9.0], [sentence, -1.0]]},
        {"audio": str(tmp_path / "request.wav")},
    ]
    lines = [sentence, *map(json.dumps, queries)]
    meanings = answers(tmp_path, "understand", lines, "--explain", "--method", method)
    assert len(meanings) == 4
    for meaning in meanings:
        assert (meaning["text"], meaning["act"], meaning["accepted"]) == (sentence, "flight", True)
        assert meaning["slots"]["depart_date"] == "2019-03-08"
        best = meaning["hypotheses"][0]
        assert len(best["fragments"]) == len(best["classes"]) > 0
        assert set(best["scores"]) == {"acoustic", "language", "ffcmm", "verification"}
    assert not (tmp_path / "atisline.db").exists()


def test_understand_answers_every_line_whatever_is_wrong_with_some(tmp_path):
    bad = {
        "{": "Invalid JSON",
        "{}": "give one of",
        '{"nbest": [["a", "b"]]}': "nbest",
        '{"audio": "absent.wav"}': "absent.wav",
        "word " * 1000: "limit",
        b"caf\xe9\n": "utf-8",
    }
    spellings = '{"text": "Denver", "asked": "origin"}', '{"Text": "Denver", "Asked": " Origin"}'
    *errors, empty, good, untidy = answers(tmp_path, "understand", [*bad, "", *spellings])
    for cause, answer in zip(bad.values(), errors, strict=True):
        assert cause in answer["error"]
    assert not empty["accepted"]
    assert good["slots"] == {"origin": "Denver"}
    assert untidy == good
