"""The checks of `doctor` that need no model: folders, ports, limits and certificates."""

import difflib
import os
import resource
import shutil
import socket
from pathlib import Path

from atisline.errors import UserError
from atisline.server.settings import ServeSettings
from atisline.server.switchboard import Status
from atisline.telephony.microphone import sound_system
from atisline.telephony.ports import cannot_listen, family, listen_on, tls_context
from atisline.workbench.health import ask_status

LEAST_FREE_BYTES = 10**9
FILES_PER_CALL = 3  # RTP, RTCP, and SIP over TCP
SPARE_FILES = 300


class ShortcomingError(Exception):
    """Calls can be taken all the same."""


def check_variables() -> str:
    """A misspelt variable, unlike a flag or a key, would be passed over in silence."""
    known = [f"ATISLINE_{name.upper()}" for name in (*ServeSettings.model_fields, "config")]
    given = sorted(name for name in os.environ if name.startswith("ATISLINE_"))
    for name in given:
        if name not in known:
            [likeliest] = difflib.get_close_matches(name, known, n=1, cutoff=0)
            raise ShortcomingError(f"{name} is no setting. Is it meant to be {likeliest}?")
    return ", ".join(given) or "none is set"


def check_folder(folder: Path, flag: str) -> str:
    """It need not exist yet."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise UserError(
            f"{nearest} is not a folder that this user can write to. "
            f"Change its owner, or name another with {flag}"
        )
    free = shutil.disk_usage(nearest).free
    found = f"{folder}, {free / 10**9:.1f} GB free"
    if free < LEAST_FREE_BYTES:
        raise ShortcomingError(f"{found}. Make room, or name another disk with {flag}")
    return found


def check_microphone() -> str:
    try:
        with sound_system() as system:
            return str(system.get_default_input_device_info()["name"])
    except UserError as error:
        raise ShortcomingError(f"only `talk` needs it: {error}") from error


def check_access(settings: ServeSettings) -> str:
    settings.check_safe_to_listen(settings.host, settings.allow)
    if settings.host.is_loopback:
        return "this machine only"
    if any(network.prefixlen == 0 for network in settings.allow):
        raise ShortcomingError("anyone may call. Unless that is meant, narrow --allow")
    return "those whom the settings name"


def check_ports(settings: ServeSettings) -> str:
    ports = {"--sip-port": settings.sip_port, "--http-port": settings.http_port}
    if settings.sip_tls_certificate:
        ports["--sip-tls-port"] = settings.sip_tls_port
    if settings.audiosocket_port is not None:
        ports["--audiosocket-port"] = settings.audiosocket_port
    failures = [text for flag in ports if (text := _why_closed(settings, ports[flag], flag))]
    if not failures:
        return f"{', '.join(map(str, ports.values()))} are free"
    if status := _status_of_running_line(settings):
        found = f"a line is running on port {settings.http_port}, and is {status}"
        if status != Status.READY:
            raise ShortcomingError(f"{found}. See its log")
        return found
    raise UserError("; ".join(dict.fromkeys(failures)))


def check_capacity(settings: ServeSettings) -> str:
    calls, pairs = settings.max_calls, len(settings.rtp_port_range)
    if pairs < calls:
        raise ShortcomingError(f"--rtp-ports has room for {pairs} of {calls} calls: widen it")
    needed = FILES_PER_CALL * calls + SPARE_FILES
    allowed, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed != resource.RLIM_INFINITY and allowed < needed:
        raise ShortcomingError(
            f"{calls} calls need {needed} open files, and {allowed} are allowed: "
            "raise ulimit -n, or LimitNOFILE under systemd"
        )
    return f"ports and open files for {calls} calls"


def check_certificates(settings: ServeSettings) -> str:
    pairs = {
        "--https-key": (settings.https_certificate, settings.https_key),
        "--sip-tls-key": (settings.sip_tls_certificate, settings.sip_tls_key),
    }
    checked = [str(pair[0]) for flag, pair in pairs.items() if tls_context(*pair, flag)]
    return ", ".join(checked) or "not in use"


def _why_closed(settings: ServeSettings, port: int, flag: str) -> str | None:
    try:
        listen_on(settings.host, port, flag).close()
        if flag == "--sip-port":
            with socket.socket(family(settings.host), socket.SOCK_DGRAM) as udp:
                udp.bind((str(settings.host), port))
    except OSError as error:
        return str(cannot_listen(settings.host, port, flag, error))
    except UserError as error:
        return str(error)
    return None


def _status_of_running_line(settings: ServeSettings) -> str | None:
    """Only a port of this machine that is in use is asked."""
    if "in use" not in (_why_closed(settings, settings.http_port, "--http-port") or ""):
        return None
    status = ask_status(settings)
    return status if status in list(Status) else None
