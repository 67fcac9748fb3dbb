"""The SIP front end, running."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from atisline.telephony.admission import Admission, RefusedError, Seat
from atisline.telephony.leg import Answer, Leg
from atisline.telephony.metronome import get_metronome
from atisline.telephony.phone_leg import run_call, wind_up
from atisline.telephony.ports import open_port_pair
from atisline.telephony.settings import Host, SipSettings
from atisline.telephony.sip.agent import UserAgent
from atisline.telephony.sip.leg import SocketMedia
from atisline.telephony.sip.registration import Registration
from atisline.telephony.sip.sockets import Sockets

GOODBYE_SECONDS, GOODBYE_STEPS = 0.7, 35  # enough to send a lost BYE once more


class SipServer:
    def __init__(
        self, settings: SipSettings, host: Host, admission: Admission, answer: Answer
    ) -> None:
        self._host, self._rtp_ports = host, settings.rtp_port_range
        self._admission, self._answer = admission, answer
        self._metronome = get_metronome()
        self._tasks: set[asyncio.Task[None]] = set()
        self._sockets = Sockets(settings, host)
        loop = asyncio.get_running_loop()
        self._agent = UserAgent(settings, admission, self._sockets, loop, self._open_media)
        stack = self._agent.stack
        self._registration = stack.account and Registration(stack, stack.account, self._sockets)

    @property
    def port(self) -> int:
        return self._sockets.port

    @property
    def tls_port(self) -> int | None:
        return self._sockets.tls_port

    @property
    def registered(self) -> bool | None:
        """None where there is no registrar."""
        return self._registration.registered if self._registration else None

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator["SipServer"]:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self._sockets.listening(self._agent))
            stack.callback(self._agent.stack.server.close)
            stack.callback(self._agent.stack.client.close)
            stack.push_async_callback(self._hang_up_all)
            if self._registration:
                stack.push_async_callback(self._registration.leave)
                stack.callback(asyncio.create_task(self._registration.keep_up()).cancel)
            yield self

    def _open_media(self) -> SocketMedia:
        seat = self._admission.admit()
        try:
            ports = open_port_pair(self._host, self._rtp_ports)
        except RefusedError:
            seat.release()
            raise
        return SocketMedia(seat, ports, self._metronome, self._start_call)

    def _start_call(self, leg: Leg, seat: Seat) -> None:
        task = asyncio.create_task(run_call(self._answer, leg))
        task.add_done_callback(lambda _: seat.release())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _hang_up_all(self) -> None:
        self._agent.hang_up_all()
        await wind_up(self._tasks)
        for _ in range(GOODBYE_STEPS):
            if not self._agent.stack.client.idle:
                await asyncio.sleep(GOODBYE_SECONDS / GOODBYE_STEPS)


def serve_sip(
    settings: SipSettings, host: Host, admission: Admission, answer: Answer
) -> contextlib.AbstractAsyncContextManager[SipServer]:
    """Take calls within the block. Leaving it unregisters, and hangs up the calls that are left."""
    return SipServer(settings, host, admission, answer).running()
