"""`atisline restore`."""

from pathlib import Path
from typing import Annotated

import typer

from atisline.cli.options import with_settings
from atisline.server.settings import Settings


@with_settings
def command(
    file: Annotated[Path, typer.Argument(help="What backup wrote.")],
    settings: Settings,
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete all that the database holds now.")
    ] = False,
) -> None:
    """Fill an empty database, SQLite or PostgreSQL, from a back-up of either."""
    from atisline.storage.backup import restore, summary
    from atisline.storage.database import open_database

    engine = open_database(settings.data_dir, settings.database_url)
    typer.echo(f"Restored {summary(restore(file, engine, replace=replace))}")
    engine.dispose()  # or SQLite would leave the rows in its side file
