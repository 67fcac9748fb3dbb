import pytest

from atisline.errors import UserError
from atisline.models.corpus import read_corpus, read_sentences
from atisline.models.example import Example

GOOD = b'{"text": "hello", "act": "greet"}\n'


def test_every_field_is_read_however_the_file_was_saved(tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text(
        '\ufeff{"Text": " a\u2028tea ", "ACT": "order", "tags": ["O", "B-drink"], "id": 1}\r\n\r\n'
        '{"text": null, "act": "", "audio": "a.wav", "asked": "drink", "group": 7}\r\n'
        '{"text": "yes", "nbest": [["yes", -1], ["", -2.5]]}',
        encoding="utf-8",
    )
    assert read_corpus(path) == [
        Example("a\u2028tea", "order", ("O", "B-drink")),
        Example("", asked="drink", group="7", audio=tmp_path / "a.wav"),
        Example("yes", nbest=(("yes", -1.0), ("", -2.5))),
    ]


def test_names_with_a_meaning_of_their_own_keep_it_in_any_case_and_others_keep_theirs(tmp_path):
    (path := tmp_path / "corpus.jsonl").write_text(
        '{"text": "hm", "act": " Out_Of_Scope", "asked": "CONFIRM "}\n'
        '{"text": "jazz", "act": "PlayMusic ", "asked": " Genre"}'
    )
    assert read_corpus(path) == [
        Example("hm", "out_of_scope", asked="confirm"),
        Example("jazz", "PlayMusic", asked="Genre"),
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "a b", "tags": ["O"]}', "1 tags for 2 space-separated tokens"),
        (b'{"text": "a", "tags": ["city"]}', "the tag 'city' is not O, B-slot or I-slot"),
        (b'{"text": "a", "tags": "O"}', "tags: Input should be a valid list"),
        (b'{"act": "greet"}', '"text" is missing'),
        (b'{"text": "a", "act": ["x"]}', "act: Input should be a valid string"),
        (b'{"text": "a", "nbest": [["a", NaN]]}', "nbest: Input should be a finite number"),
        (b'{"text": "a', "not one JSON object a line"),
        (b'{"text": "hi", "act": "Greet"}', "the act 'Greet' is spelled 'greet'"),
        (b'["a"]', "not an object"),
        (b'{"text": "caf\xe9"}', "not UTF-8"),
        pytest.param(b"[" * 50_000, "nested too deeply", id="deep"),
        pytest.param(b'{"text": "' + b"a" * 2001 + b'"}', "text: .* at most 2000", id="long text"),
        pytest.param(b"x" * 100_001, "longer than 100000", id="long line"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "corpus.jsonl"
    path.write_bytes(GOOD + b"\n" + line + b"\n" + GOOD)
    with pytest.raises(UserError, match=rf"corpus.jsonl, line 3: {cause}"):
        read_corpus(path)


def test_a_missing_or_empty_file_is_refused(tmp_path):
    path = tmp_path / "corpus.jsonl"
    with pytest.raises(UserError, match="No such file"):
        read_corpus(path)
    path.write_text("\n")
    with pytest.raises(UserError, match="has no examples"):
        read_corpus(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("calls.txt", "\ufeff# Monday's calls\r\n\r\n  Fares, please \r\n{noise} yes\r\n"),
        ("calls.txt", '\n{"text": "Fares, please"}\n{"text": "{noise} yes"}'),
        ("calls.CSV", "Calls\n\nid;Text\n1;Fares, please\n2;\n3;{noise} yes\n"),
    ],
)
def test_sentences_are_read_from_text_a_corpus_or_a_table(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8", newline="")
    assert [each.text for each in read_sentences(tmp_path / name)] == [
        "Fares, please",
        "{noise} yes",
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("yes\n" + "no " * 700, "line 2: text: .* at most 2000"),
        ('[{"text": "yes"}]', "line 1: not an object"),
        ("a\n" * 1_000_001, "over 1,000,000 lines"),
        (
            '{"text": "a", "asked": "day"}\n{"text": "a", "tags": ["B-Day"]}',
            "line 2: the slot 'Day'",
        ),
    ],
    ids=["long line", "array", "many lines", "two spellings"],
)
def test_a_bad_sentence_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "calls.txt").write_text(content)
    with pytest.raises(UserError, match=cause):
        read_sentences(tmp_path / "calls.txt")
