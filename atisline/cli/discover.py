"""`atisline discover`: a draft line from unlabelled sentences."""

from pathlib import Path
from typing import Annotated

import typer

from atisline.cli.options import with_settings
from atisline.models.discovery.clustering import Clustering
from atisline.server.settings import Settings


@with_settings
def command(
    file: Annotated[Path, typer.Argument(help="A sentence a line, a corpus file or a CSV file.")],
    out: Annotated[Path, typer.Option(help="A new folder for the draft line and its report.")],
    settings: Settings,
    table: Annotated[
        Path | None, typer.Option(help="A CSV file of what callers ask about, for a lookup line.")
    ] = None,
    clustering: Annotated[
        Clustering, typer.Option(help="How concepts are found.")
    ] = Clustering.BAYESIAN,
    language: Annotated[str, typer.Option(help="Whose word forms to fold together.")] = "english",
    acts: Annotated[
        int | None, typer.Option(min=1, max=200, help="How many acts to propose.")
    ] = None,
    wordings: Annotated[
        int, typer.Option(min=1, max=20_000, help="The most that the draft keeps.")
    ] = 3000,
) -> None:
    """Draft a line from unlabelled sentences, with a report to review it by."""
    from atisline.workbench.discovery.page import REPORT_FILE
    from atisline.workbench.discovery.run import run_discovery

    findings, notes = run_discovery(
        file,
        out,
        table,
        clustering=clustering,
        language=language,
        most_acts=acts,
        most_wordings=wordings,
    )
    for note in notes:
        typer.echo(f"note: {note}", err=True)
    concepts = len(findings.lists) + len(findings.other_concepts)
    typer.echo(
        f"Proposed {len(findings.acts)} acts and {concepts} concepts."
        f" Review {out / REPORT_FILE}, then use the draft with --line {out}"
    )
