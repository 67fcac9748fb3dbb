"""Every setting. Each is a flag, an ATISLINE_* variable or a key in the TOML file."""

import os
from datetime import date, datetime, time
from ipaddress import ip_address
from pathlib import Path
from typing import Literal
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import BaseModel, Field, FilePath, IPvAnyAddress, IPvAnyNetwork, SecretStr

from atisline.lines.settings import LineSettings
from atisline.models.meaning import Method
from atisline.recognizer.settings import RecognizerSettings
from atisline.telephony.settings import TelephonySettings
from atisline.tts.settings import VoiceSettings

CALLS_A_CORE = 16  # what a core carries without slowing replies: see docs/performance.md
CALLS_A_NODE = 50  # one event loop moves all their packets, however many cores there are


def core_count() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class GeneralSettings(BaseModel):
    line: str = Field(
        "atis", description="A built-in line's name, a line folder, or a folder that train wrote."
    )
    method: Method = Field(Method.BEST, description="paper: the literal FFCMM and verifier.")
    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("atisline"),
        description="Where the database is kept. By default the user's data folder.",
    )
    database_url: str | None = Field(
        None, description="An SQLAlchemy URL. By default SQLite in the data folder."
    )
    cache_dir: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("atisline"),
        description="Where downloads and compiled files go. By default the user's cache folder.",
    )
    today: date | None = Field(
        None, description='The date, YYYY-MM-DD, that "tomorrow" is counted from.'
    )
    now: time | None = Field(
        None, description="The time of day, HH:MM. By default the clock; midnight with --today."
    )

    def clock(self, time_zone: str) -> datetime:
        """The present in the line's zone, as far as `today` and `now` leave it to the clock."""
        zone = ZoneInfo(time_zone)
        if self.today:
            return datetime.combine(self.today, self.now or time.min, zone)
        present = datetime.now(zone)
        return datetime.combine(present.date(), self.now, zone) if self.now else present


class NetworkSettings(BaseModel):
    host: IPvAnyAddress = Field(ip_address("127.0.0.1"), description="The address to listen on.")
    allow: list[IPvAnyNetwork] = Field(
        [], description="A network that may call, like 192.168.1.0/24. Needed off loopback."
    )
    sip_dispatcher: list[IPvAnyNetwork] = Field(
        [], description="A proxy that is believed when it names the address that a call came from."
    )
    http_port: int = Field(8000, ge=0, le=65535, description="The port for HTTP and /ws.")
    max_calls: int = Field(
        default_factory=lambda: min(CALLS_A_CORE * core_count(), CALLS_A_NODE),
        ge=1,
        description="Calls past this many at once are refused. "
        f"By default {CALLS_A_CORE} for each core, up to {CALLS_A_NODE}.",
    )
    max_call_minutes: float = Field(30, gt=0, description="A call is ended at this length.")
    drain_seconds: float | None = Field(
        None, ge=0, description="How long calls may go on after SIGTERM. By default to their end."
    )
    token: SecretStr | None = Field(
        None,
        min_length=8,
        description="What websocket callers must give. Off loopback one is made by default.",
    )
    operator_token: SecretStr | None = Field(
        None,
        min_length=16,
        description="What opens calls, bookings and teaching. By default one is made and printed.",
    )
    log_format: Literal["text", "json"] = Field("text", description="json: one object a line.")
    https_certificate: FilePath | None = Field(
        None, description="A PEM certificate chain. With it the HTTP port speaks HTTPS."
    )
    https_key: FilePath | None = Field(
        None, description="The certificate's PEM key, unless it is in the same file."
    )


class RecordSettings(BaseModel):
    retention_days: float = Field(
        30, ge=0, le=36500, description="How long call records are kept. With 0, none are."
    )


class Settings(RecordSettings, LineSettings, VoiceSettings, RecognizerSettings, GeneralSettings):
    """What every command takes."""


class ServeSettings(TelephonySettings, NetworkSettings, Settings):
    """What `serve` and `doctor` take."""
