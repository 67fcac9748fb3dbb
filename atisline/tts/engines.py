"""The speech engines' names, apart from the settings so that the voice loads no pydantic."""

from enum import StrEnum


class VoiceEngine(StrEnum):
    PIPER = "piper"
    PYTTSX3 = "pyttsx3"
