"""`atisline simulate`: how many callers get what they rang for."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atisline.cli.options import with_settings
from atisline.cli.phone_options import check_snr, read_noise, voice_names
from atisline.errors import UserError
from atisline.server.settings import Settings

if TYPE_CHECKING:
    from atisline.workbench.simulation.calls import Phone


class Wordings(StrEnum):
    ALL = "all"
    DEVELOPMENT = "development"
    RESERVED = "reserved"


@with_settings
def command(
    settings: Settings,
    more_noise: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    calls: Annotated[int, typer.Option(min=1, max=100_000, help="How many callers ring.")] = 200,
    seed: Annotated[int, typer.Option(help="The same seed gives the same callers.")] = 0,
    call: Annotated[
        list[int] | None, typer.Option(min=1, help="Place only this call, and show it.")
    ] = None,
    audio: Annotated[
        bool, typer.Option("--audio", help="Callers speak over a phone channel.")
    ] = False,
    snr: Annotated[float | None, typer.Option(help="Noise this many dB below the speech.")] = None,
    noise: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE...", help="Recordings to use in place of white noise."),
    ] = None,
    voices: Annotated[
        str | None, typer.Option(help="The callers' flite or Piper voices, with commas.")
    ] = None,
    wordings: Annotated[
        Wordings, typer.Option(help="Tune a line on the development ones only.")
    ] = Wordings.ALL,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    transcripts: Annotated[bool, typer.Option("--transcripts", help="Show every call.")] = False,
    failures: Annotated[bool, typer.Option("--failures", help="Show the failed calls.")] = False,
) -> None:
    """Have simulated callers search, book, change and cancel, on a copy of the timetable."""
    from rich.console import Console
    from rich.progress import track

    from atisline.workbench.simulation import report
    from atisline.workbench.simulation.calls import Simulation
    from atisline.workbench.simulation.novelty import measure_novelty
    from atisline.workbench.simulation.scratch import scratch_line
    from atisline.workbench.simulation.wording import read_phrasebook

    if more_noise and not noise:
        raise UserError(f"{more_noise[0]}: give recordings of noise after --noise")
    if not audio and (noise or voices or snr is not None):
        raise UserError("--snr, --noise and --voices need --audio")
    phone = _phone(voices, snr, [*(noise or ()), *(more_noise or ())], settings) if audio else None
    book = read_phrasebook(
        development=wordings is not Wordings.RESERVED, reserved=wordings is not Wordings.DEVELOPMENT
    )
    console = Console(stderr=True)
    with scratch_line(settings) as line:
        simulation = Simulation(line, book, seed, phone)
        placed, shown = [], []
        # Transcripts come as they are made, and are progress enough.
        is_streamed = bool(transcripts or call or failures) and not as_json
        is_quiet = is_streamed or not console.is_terminal
        numbers = call or range(1, calls + 1)
        for number in track(numbers, "Calling", console=console, transient=True, disable=is_quiet):
            placed.append(last := simulation.place(number))
            if transcripts or call or (failures and last.fault):
                shown.append(last)
                if is_streamed:
                    print(*report.transcript_lines(last), sep="\n", flush=True)
        today = line.backend.clock().date()
        novelty = measure_novelty(placed, line.understanding.line, today, settings.cache_dir)
    figures = report.summary(placed, novelty)
    if as_json:
        print(json.dumps({**figures, "transcripts": [report.transcript(one) for one in shown]}))
    else:
        print(*report.summary_lines(figures), sep="\n")


def _phone(voices: str | None, snr: float | None, noise: list[Path], settings: Settings) -> "Phone":
    from atisline.workbench.simulation.calls import DEFAULT_VOICES, Phone

    if noise and snr is None:
        raise UserError("--snr: say how many dB the noise is below the speech, like --snr 20")
    check_snr(snr)
    noises = [read_noise(path) for path in noise]
    return Phone(voice_names(voices) or DEFAULT_VOICES, snr, noises, settings.cache_dir)
