"""`atisline evaluate`: how well a line understands a labelled corpus."""

from pathlib import Path
from typing import Annotated

import typer

from atisline.cli.options import with_settings
from atisline.cli.phone_options import check_snr, read_noise, voice_names
from atisline.errors import UserError
from atisline.server.settings import Settings

ERRORS_IN_A_TERMINAL = 10
ERRORS_IN_A_FILE = 50


@with_settings
def command(
    corpus: Annotated[
        str, typer.Argument(help="A corpus file, or a line to test on templates held out from it.")
    ],
    settings: Settings,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    html: Annotated[Path | None, typer.Option(help="Also write a page with plots.")] = None,
    errors: Annotated[
        int | None, typer.Option(min=0, help="How many of the worst errors to list.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take a sample of this size.")] = None,
    text: Annotated[
        bool, typer.Option("--text", help="Use the transcripts, not audio or N-best lists.")
    ] = False,
    speak: Annotated[
        bool, typer.Option("--speak", help="Have synthetic callers say the text over a phone.")
    ] = False,
    voices: Annotated[
        str | None,
        typer.Option(help="The callers' flite or Piper voices, with commas. By default flite's."),
    ] = None,
    snr: Annotated[
        float | None,
        typer.Option(help="Put audio through a phone, with noise this many dB below the speech."),
    ] = None,
    noise: Annotated[
        Path | None, typer.Option(help="A recording to use in place of white noise.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="For the sample and the noise.")] = 0,
) -> None:
    """Measure accuracy, confusions and rejection on labelled text, N-best lists or audio."""
    from rich.console import Console
    from rich.progress import track

    from atisline.workbench.evaluation.delivery import Delivery, Phone
    from atisline.workbench.evaluation.page import render_page
    from atisline.workbench.evaluation.run import evaluate
    from atisline.workbench.evaluation.terminal import print_report
    from atisline.workbench.speech import FLITE_VOICES

    callers = voice_names(voices) or (FLITE_VOICES if speak else ())
    if text and callers:
        raise UserError("--text reads the sentences and --speak hears them: give one of the two")
    if html:
        _check_page(html)
    check_snr(snr)
    phone = None
    if callers or noise or snr is not None:
        phone = Phone(Phone.snr_db if snr is None else snr, read_noise(noise) if noise else None)
    progress = Console(stderr=True)
    report = evaluate(
        corpus,
        settings,
        Delivery(settings.cache_dir, text, callers, phone, seed),
        limit=limit,
        most_errors=ERRORS_IN_A_FILE if errors is None else errors,
        track=lambda lists, count: (
            track(lists, "Evaluating", count, console=progress, transient=True)
            if progress.is_terminal
            else lists
        ),
    )
    if as_json:
        print(report.model_dump_json())
    else:
        shown = report.worst_errors[: ERRORS_IN_A_TERMINAL if errors is None else errors]
        print_report(report.model_copy(update={"worst_errors": shown}), Console())
    if html:
        try:
            html.write_text(render_page(report), encoding="utf-8")
        except OSError as error:
            raise UserError(f"cannot write {html}: {error.strerror}") from error
        typer.echo(f"Wrote {html}", err=True)


def _check_page(html: Path) -> None:
    """Before the evaluation, which may be long."""
    if html.is_dir() or not html.parent.is_dir():
        raise UserError(f"cannot write {html}: name a file in a folder that exists")
    if html.exists() and html.suffix.lower() not in (".html", ".htm"):
        raise UserError(f"--html would write over {html}, which is not a page: name another file")
