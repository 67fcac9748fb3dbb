"""The running server: its ports, its banner, and an orderly end."""

import asyncio
import contextlib
import gc
import logging
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator

import uvicorn
from fastapi import FastAPI

from atisline.resident import return_free_memory
from atisline.server.app import LazyApi, create_app
from atisline.server.call import APOLOGY_SECONDS
from atisline.server.guard import Guard
from atisline.server.settings import ServeSettings
from atisline.server.switchboard import Switchboard
from atisline.telephony.admission import Admission
from atisline.telephony.ports import listen_on, tls_context
from atisline.telephony.sip.server import serve_sip
from atisline.telephony.websocket import MAX_FRAME_BYTES

SPARE_CONNECTIONS = 200
UNREAD_SECONDS = 20
SWITCH_SECONDS = 0.0003
ALLOCATIONS_BETWEEN_COLLECTIONS = 700  # few, so that each is short

log = logging.getLogger(__name__)


async def serve(settings: ServeSettings) -> None:
    """Take calls until SIGINT, which ends them, or SIGTERM, which lets them finish."""
    settings.check_safe_to_listen(settings.host, settings.allow)
    switchboard = Switchboard(
        settings,
        may_fall_back=settings.host.is_loopback,
        max_call_minutes=settings.max_call_minutes,
    )
    admission = Admission(
        settings.allow,
        dispatchers=settings.sip_dispatcher,
        max_calls=settings.max_calls,
        is_ready=lambda: switchboard.is_ready,
    )
    guard = Guard(settings, admission)
    app = create_app(switchboard, admission, guard)
    front_end = (settings, settings.host, admission, switchboard.answer)
    # The ports open first, so that a busy one is known at once, and close first, ending the calls.
    async with contextlib.AsyncExitStack() as parts, contextlib.AsyncExitStack() as ports:
        sip = await ports.enter_async_context(serve_sip(*front_end))
        host = f"[{settings.host}]" if settings.host.version == 6 else settings.host
        banner = {"Dial": f"sip:{switchboard.line_name}@{host}:{sip.port}"}
        if sip.tls_port:
            banner["With TLS"] = f"sip:{switchboard.line_name}@{host}:{sip.tls_port};transport=tls"
        if settings.audiosocket_port is not None:
            from atisline.telephony.audiosocket import serve_audiosocket

            bridge = await ports.enter_async_context(serve_audiosocket(*front_end))
            app.include_router(bridge.router)
            banner["AudioSocket"] = f"{host}:{bridge.port}"
        if settings.twilio_url:
            from atisline.telephony.twilio import twilio_router

            app.include_router(twilio_router(settings, admission, switchboard.answer))
        port = await ports.enter_async_context(_serve_http(app, settings))
        secure = "s" if settings.https_certificate else ""
        banner["Websocket"] = f"ws{secure}://{host}:{port}/ws"
        banner["Health"] = f"http{secure}://{host}:{port}/healthz"
        page_host = "localhost" if settings.host.is_unspecified else host
        banner["Console"] = f"http{secure}://{page_host}:{port}/{_operator_key(settings, guard)}"
        if guard.token_file:
            banner["Token"] = f"in {guard.token_file}"
        await parts.enter_async_context(switchboard.opened())
        app.mount("/api", LazyApi(switchboard, guard))
        favour_the_event_loop()
        with _termination() as terminated:
            _print_banner(banner, switchboard.warnings)
            await terminated.wait()
        switchboard.take_no_more_calls()
        log.info("Stopping, once the calls in progress have ended: %d", admission.calls)
        await _drain(admission, settings.drain_seconds)
        switchboard.cut_calls_short()
        await _drain(admission, APOLOGY_SECONDS)


def _operator_key(settings: ServeSettings, guard: Guard) -> str:
    """In the fragment, which browsers send to no server. A service's journal gets it only once."""
    if settings.operator_token:
        return ""
    if guard.has_new_operator or sys.stdout.isatty():
        return f"#token={guard.operator_token}"
    return f" with the token in {guard.operator_file}"


def favour_the_event_loop() -> None:
    """Keep packets on time. Each one sent gives up the interpreter, which a dialog's thread would
    then hold for 5 ms, and a collection of all that the start loaded would take far longer."""
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.collect()
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    return_free_memory()


class _HttpServer(uvicorn.Server):
    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.leaving = asyncio.Event()

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # they are `serve`'s to handle

    async def main_loop(self) -> None:
        """Uvicorn's own wakes ten times a second, for a date header and to look at a flag."""
        await self.on_tick(0)
        await self.leaving.wait()


@contextlib.asynccontextmanager
async def _serve_http(app: FastAPI, settings: ServeSettings) -> AsyncIterator[int]:
    config = uvicorn.Config(
        app,
        log_config=None,
        log_level="warning",
        access_log=False,  # a search's address may hold a phone number
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        date_header=False,
        ws="websockets-sansio",
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,  # sound does not compress, and it costs CPU
        limit_concurrency=settings.max_calls + SPARE_CONNECTIONS,
        timeout_graceful_shutdown=2,
    )
    config.load()
    config.ssl = tls_context(settings.https_certificate, settings.https_key, "--https-key")
    with listen_on(settings.host, settings.http_port, "--http-port") as listener:
        # Closing waits for what is unsent, so a client that has stopped reading would never go.
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * UNREAD_SECONDS)
        server = _HttpServer(config)
        serving = asyncio.create_task(server.serve([listener]))
        try:
            yield listener.getsockname()[1]
        finally:
            server.leaving.set()
            await serving


@contextlib.contextmanager
def _termination() -> Iterator[asyncio.Event]:
    """Only the first SIGTERM is caught, so a second one ends the server at once."""
    loop, terminated = asyncio.get_running_loop(), asyncio.Event()
    earlier = signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
    try:
        yield terminated
    finally:
        signal.signal(signal.SIGTERM, earlier)


async def _drain(admission: Admission, seconds: float | None) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while admission.calls:  # noqa: ASYNC110
                await asyncio.sleep(0.1)


def _print_banner(addresses: dict[str, str], warnings: list[str]) -> None:
    lines = [f"  {name:<12}{address}" for name, address in addresses.items()]
    print("atisline is taking calls.", *lines, *warnings, sep="\n", flush=True)
