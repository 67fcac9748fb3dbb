"""Who has the floor: turn-taking as a state machine without I/O.

A spoken turn is tentative. It is considered at the first short pause and answered when the pause
has lasted as long as its words call for, but it is settled only after a long one. A caller who goes
on before that stops the reply, and all of their words are considered again as one turn.
"""

from dataclasses import dataclass
from enum import Enum, auto

from atisline.dialog.keypad import MAX_KEYS

MIN_SPEECH_SECONDS = 0.06
MAX_SPEECH_SECONDS = 30.0
CONSIDER_SECONDS = 0.14  # longer than the closure of a "p" or "k" inside a word
SETTLE_SECONDS = 1.2
KEY_PAUSE_SECONDS = 3.0
LONE_KEY_SECONDS = 1.0
END_KEY = "#"

# How often the call's audio is looked at.
SOONEST_LOOK_SECONDS = 0.02
QUIET_LOOK_SECONDS = 0.2


class Phase(Enum):
    WAITING = auto()  # for the caller, during the prompt or after it
    HEARING = auto()
    REPLYING = auto()  # to a turn that is still tentative
    KEYING = auto()


class Command(Enum):
    PAUSE = auto()  # whatever is being said
    CONSIDER = auto()  # draft a reply to the speech so far, then call `judged`
    DISMISS = auto()  # that was no turn: forget it and resume the prompt
    REPLY = auto()  # say the draft
    SETTLE = auto()  # make the draft final, then call `expect`
    TAKE_KEYS = auto()  # answer `keys`, then call `expect`
    TAKE_SILENCE = auto()  # answer that nothing came, then call `expect`


@dataclass(frozen=True)
class Scene:
    """The call at one moment."""

    now: float
    speech_seconds: float
    """Heard since the last `expect` or DISMISS."""
    silence_seconds: float
    has_more_to_say: bool
    """The reply is playing, or paused."""


@dataclass(frozen=True)
class Judgement:
    """What to do about the speech so far, unless more comes."""

    command: Command
    after_silence_seconds: float


class Floor:
    def __init__(self) -> None:
        self.expect(now=0.0, answer_seconds=float("inf"), max_keys=1)

    def expect(self, now: float, answer_seconds: float, max_keys: int | None) -> None:
        """Begin a new turn."""
        self.phase = Phase.WAITING
        self.keys = ""
        self._answer_seconds, self._max_keys = answer_seconds, max_keys
        self._quiet_since = now
        self._considered_seconds = 0.0
        self._judgement: Judgement | None = None

    def judged(self, judgement: Judgement) -> None:
        self._judgement = judgement

    def press(self, key: str, now: float) -> Command | None:
        if key == END_KEY:
            # Many callers close an entry that its length has closed already.
            return Command.TAKE_KEYS if self.keys else None
        self.phase, self.keys, self._quiet_since = Phase.KEYING, self.keys + key, now
        is_complete = len(self.keys) >= (self._max_keys or MAX_KEYS)
        return Command.TAKE_KEYS if is_complete else Command.PAUSE

    def advance(self, scene: Scene) -> Command | None:
        """The next thing to do, if anything is due."""
        if self.phase is Phase.KEYING:
            is_lone = self._max_keys is None and len(self.keys) == 1
            pause = LONE_KEY_SECONDS if is_lone else KEY_PAUSE_SECONDS
            return Command.TAKE_KEYS if scene.now - self._quiet_since >= pause else None
        if self.phase is Phase.HEARING:
            return self._while_hearing(scene)
        if scene.speech_seconds - self._considered_seconds >= MIN_SPEECH_SECONDS:
            self.phase, self._judgement = Phase.HEARING, None
            return Command.PAUSE
        if self.phase is Phase.REPLYING:
            needed = SETTLE_SECONDS if scene.has_more_to_say else CONSIDER_SECONDS
            return Command.SETTLE if scene.silence_seconds >= needed else None
        if scene.has_more_to_say:
            self._quiet_since = scene.now
        is_overdue = scene.now - self._quiet_since >= self._answer_seconds
        return Command.TAKE_SILENCE if is_overdue else None

    def idle_seconds(self, scene: Scene) -> float:
        """How long nothing can fall due, unless the caller starts to speak."""
        if self.phase is Phase.HEARING:
            due = self._judgement.after_silence_seconds if self._judgement else CONSIDER_SECONDS
            return min(max(due - scene.silence_seconds, SOONEST_LOOK_SECONDS), CONSIDER_SECONDS)
        return QUIET_LOOK_SECONDS

    def _while_hearing(self, scene: Scene) -> Command | None:
        is_too_long = scene.speech_seconds >= MAX_SPEECH_SECONDS
        if self._judgement is None or scene.speech_seconds > self._considered_seconds:
            self._judgement = None
            if scene.silence_seconds < CONSIDER_SECONDS and not is_too_long:
                return None
            self._considered_seconds = scene.speech_seconds
            return Command.CONSIDER
        command = self._judgement.command
        if is_too_long and command is Command.REPLY:
            return Command.SETTLE
        if scene.silence_seconds < self._judgement.after_silence_seconds and not is_too_long:
            return None
        if command is Command.DISMISS:
            self.phase, self._considered_seconds = Phase.WAITING, 0.0
        elif command is Command.REPLY:
            self.phase = Phase.REPLYING
        return command
