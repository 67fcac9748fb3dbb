"""`atisline serve`."""

from atisline.cli.options import with_settings
from atisline.server.settings import ServeSettings


@with_settings
def command(settings: ServeSettings) -> None:
    """Answer calls, and serve the web console and its API."""
    import asyncio

    from atisline.server.logs import start_logging
    from atisline.server.serving import serve
    from atisline.telephony.metronome import BeatingLoop

    start_logging(as_json=settings.log_format == "json")
    with asyncio.Runner(loop_factory=BeatingLoop) as runner:
        runner.run(serve(settings))
