"""What `understand` is asked: a plain sentence, or a JSON object."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from atisline.audio.clip import Clip
from atisline.errors import UserError, describe_invalid
from atisline.models.label_spelling import with_folded_keys
from atisline.models.meaning import MAX_HYPOTHESES, Hypothesis
from atisline.server.understanding import Utterance


class Query(BaseModel):
    """Other keys are ignored, so that a corpus file can be given as it is."""

    text: str | None = None
    audio: Path | None = None
    nbest: Annotated[list[tuple[str, FiniteFloat]], Field(max_length=MAX_HYPOTHESES)] | None = None
    asked: str | None = None

    @classmethod
    def parse(cls, line: str) -> Self:
        if not line.lstrip().startswith("{"):
            return cls(text=line.strip())
        try:
            return cls.model_validate_json(line)
        except ValidationError as error:
            raise UserError(describe_invalid(error)) from error

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return with_folded_keys(fields)

    @model_validator(mode="after")
    def _has_an_utterance(self) -> Self:
        if self.text is None and self.audio is None and self.nbest is None:
            raise ValueError('give one of "text", "audio" and "nbest"')
        return self

    def utterance(self) -> Utterance:
        """Beside audio or an N-best list, `text` is taken for its transcript and is not used."""
        if self.audio is not None:
            return Clip.read(self.audio)
        if self.nbest is not None:
            hypotheses = [Hypothesis(text, score) for text, score in self.nbest]
            return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)
        return self.text or ""
