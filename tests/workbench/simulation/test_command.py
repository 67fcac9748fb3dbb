import base64
import json
import socket
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from atisline.audio.clip import Clip, to_samples
from atisline.cli.simulate import command
from atisline.errors import UserError
from atisline.lines.atis.bookings.desk import BookingDesk
from atisline.lines.line import load_line
from atisline.lines.source import read_source
from atisline.server.settings import Settings
from atisline.storage import tables
from atisline.storage.database import reading, writing
from atisline.workbench.simulation.calls import Call, Exchange
from atisline.workbench.simulation.novelty import measure_novelty
from atisline.workbench.simulation.scratch import scratch_line
from tests.support.airline import NOW, TIMETABLE


@pytest.fixture
def simulate(tmp_path, cache_dir):
    app = typer.Typer()
    app.command()(command)

    def run(*flags, today="2027-03-01"):
        common = ["--data-dir", tmp_path / "data", "--cache-dir", cache_dir, "--today", today]
        arguments = list(map(str, [*common, "--wordings", "development", *flags]))
        output = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
        return json.loads(output) if "--json" in flags else output

    return run


def test_typing_callers_reach_their_goals_on_the_demonstration(simulate, tmp_path):
    figures = simulate("--calls", 80, "--json")
    assert figures["success"] >= 0.96
    assert figures["by_goal"].keys() == {"search", "book", "change", "cancel"}
    assert figures["bookings_not_agreed_to"] == 0
    assert figures["one_way_booking_median_turns"] <= 7
    assert figures["wording"]["in_training_but_for_values"] < figures["wording"]["sentences"] / 4
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)
def test_the_operators_database_and_webhook_are_left_alone(simulate, loaded):
    before = [loaded.book()]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        webhook = ["--webhook-url", f"http://127.0.0.1:{listener.getsockname()[1]}/"]
        webhook += ["--webhook-secret", base64.b64encode(bytes(32)).decode()]
        database = ["--database-url", loaded.url] if loaded.url else []
        figures = simulate("--calls", 15, "--json", "--transcripts", *webhook, *database)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert loaded.bookings() == before
    assert figures["by_goal"]["book"]["reached"]
    origins = {call["goal"]["origin"] for call in figures["transcripts"]}
    assert origins <= {"Boston", "Denver", "Chicago"}


def test_nothing_but_the_timetable_is_copied(loaded, cache_dir, vosk_model):
    label = {"text": "my name is lee", "act": "inform", "tags": [], "created_at": 0}
    with writing(loaded.engine) as connection:
        connection.execute(tables.labels.insert().values(label))
    settings = Settings(
        data_dir=loaded.data_dir, cache_dir=cache_dir, vosk_model=vosk_model, today=NOW.date()
    )
    with scratch_line(settings) as line, reading(line.backend.engine) as connection:
        assert connection.execute(tables.flights.select()).first()
        assert not connection.execute(tables.labels.select()).first()


def test_a_timetable_without_fares_or_seats_is_simulated(simulate, airline):
    airline.load("\n".join(",".join(row.split(",")[:7]) for row in TIMETABLE.splitlines()))
    figures = simulate("--calls", 20, "--json")
    assert figures["reached"] >= 18
    assert figures["bookings_not_agreed_to"] == 0


def test_a_desk_that_stores_another_name_is_caught(simulate, loaded, monkeypatch):
    book = BookingDesk.book
    monkeypatch.setattr(
        BookingDesk, "book", lambda desk, order, **kw: book(desk, replace(order, surname="x"), **kw)
    )
    figures = simulate("--calls", 10, "--json")
    assert figures["by_goal"]["book"]["reached"] == 0
    assert figures["bookings_not_agreed_to"] == figures["faults"]["written without a yes to it"] > 0


def test_one_call_can_be_placed_again(simulate, loaded):
    third = simulate("--calls", 3, "--seed", 7, "--json", "--transcripts")["transcripts"][2]
    shown = simulate("--call", 3, "--seed", 7)
    said = [line[10:] for line in shown.splitlines() if line.startswith("  caller: ")]
    assert said == [turn["said"] or "(silence)" for turn in third["turns"]]


@pytest.mark.needs("flite")
def test_callers_are_heard_through_noise(simulate, loaded, vosk_model, tmp_path):
    noises = [tmp_path / "hiss.wav", tmp_path / "more.wav"]
    for seed, path in enumerate(noises):
        Clip(to_samples(np.random.default_rng(seed).normal(0, 1000, 8000)), 8000).write(path)
    flags = ["--audio", "--voices", "rms", "--vosk-model", vosk_model, "--snr", 25]
    figures = simulate("--calls", 3, "--json", *flags, "--noise", *noises)
    assert figures["by_voice"]["rms"]["reached"] >= 2


def test_training_sentences_are_counted(cache_dir, goal):
    line = load_line("atis", cache_dir)
    examples = read_source(line.folder).examples()
    known = next(e for e in examples if e.act == "flight" and e.tags and e.tags.count("O") > 5)
    moves = (known.text, "my zeppelin has sprung a leak", "yes", "")
    exchanges = tuple(Exchange(None, move, None, "") for move in moves)
    call = Call(1, goal(), None, "", exchanges, len(moves), None, 0)
    novelty = measure_novelty([call], line, date(2027, 3, 1), cache_dir)
    assert (novelty.short_answers, novelty.sentences, novelty.in_training) == (1, 2, 1)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--snr", 10], "need --audio"),
        (["--audio", "--noise", "x.wav"], "--snr"),
        (["--audio", "--snr", 10, "--noise", "x.wav"], "x.wav: no such audio file"),
        (["--audio", "--snr", "nan"], "decibels"),
        (["x.wav"], "after --noise"),
    ],
)
def test_flags_that_do_not_fit_are_refused(simulate, flags, message):
    with pytest.raises(UserError, match=message):
        simulate(*flags)


def test_a_timetable_that_is_over_names_a_day_to_use(simulate, airline):
    airline.load(
        f"date,airline,flight,origin,destination,departs,arrives\n{NOW:%F},UA,1,BOS,DEN,22:00,23:59\n"
    )
    with pytest.raises(UserError, match="--today 2027-02-28"):
        simulate(today="2027-04-01")
