"""`atisline timetable`: the operator's own flights."""

import gc
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from atisline.cli.options import with_settings
from atisline.errors import UserError
from atisline.lines.tables.date_order import DateOrder
from atisline.server.settings import Settings

app = typer.Typer(help="Put your own flights behind the line.", no_args_is_help=True)


@app.command("import")
@with_settings
def import_files(
    files: Annotated[list[Path], typer.Argument(help="CSV, BTS, nycflights13 or SSIM files.")],
    settings: Settings,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Report everything, and change nothing.")
    ] = False,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="For a file whose dates all look like 03/04/2027.")
    ] = None,
) -> None:
    """Replace all flights by those in the files. If any row has a problem, nothing changes."""
    from rich.console import Console

    from atisline.lines.atis.flights.facts import Facts
    from atisline.lines.atis.flights.speakable import unheard_names
    from atisline.lines.atis.timetable import report
    from atisline.lines.atis.timetable.files import read_timetable
    from atisline.lines.atis.timetable.publishing import line_in_use, publish, rehearse
    from atisline.lines.dialogs import read_line_settings
    from atisline.lines.folders import find_line
    from atisline.recognizer.opening import unheard_words
    from atisline.storage.database import failures_told, open_database

    engine = open_database(settings.data_dir, settings.database_url)
    # The built-in tables would otherwise replace the operator's own under a running server.
    in_use = None if "line" in settings.model_fields_set else line_in_use(engine)
    folder = find_line(in_use if in_use and Path(in_use).is_dir() else settings.line)
    facts = Facts(folder / "data", demonstration=False)
    now = settings.clock(read_line_settings(folder, settings).time_zone)
    gc.set_threshold(100_000)  # millions of rows are about to be made, and none is garbage
    with failures_told(engine), Console(stderr=True).status("Reading") as status:
        timetable = read_timetable(files, facts, now.date(), date_order)
        status.update(f"Writing {len(timetable.flights):,} rows")
        catalog, consequences = (rehearse if dry_run else publish)(engine, timetable, facts, now)
    typer.echo("\n".join(report.outcome(timetable, catalog, consequences, dry_run=dry_run)))
    warnings = list(report.warnings(timetable, catalog, now.date()))
    try:
        unheard = partial(unheard_words, settings=settings, cache_dir=settings.cache_dir)
        warnings += report.unheard_warnings(unheard_names(catalog, folder, unheard))
    except UserError as error:
        warnings.append(f"could not check that every name can be heard: {error}")
    for warning in warnings:
        typer.echo(f"warning: {warning}", err=True)
