"""The voice's settings."""

from pydantic import BaseModel, Field

from atisline.tts.engines import VoiceEngine


class VoiceSettings(BaseModel):
    tts: VoiceEngine | None = Field(
        None, description="The speech engine. By default Piper, or pyttsx3 if it has no voice."
    )
    voice: str | None = Field(
        None, description="A Piper voice's name or .onnx file, or a system voice for pyttsx3."
    )
