"""Text, N-best lists or audio to meaning, as the settings ask for it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from atisline.audio.clip import Clip
from atisline.errors import UserError
from atisline.models.label_spelling import respelled
from atisline.models.meaning import MAX_TEXT_LENGTH, Hypothesis, Meaning
from atisline.recognizer.listener import transcribe
from atisline.recognizer.opening import SpeechModel, find_speech_model, open_recognizer
from atisline.recognizer.recognizer import Recognizer
from atisline.server.adapting import ensure_adapted
from atisline.server.settings import Settings

if TYPE_CHECKING:
    from atisline.lines.line import Line
    from atisline.recognizer.name_finder import NameFinder

Utterance = str | Clip | Sequence[Hypothesis]


class Understanding:
    def __init__(self, settings: Settings, line: "Line | None" = None) -> None:
        # Imported here, so that the server's own process never loads numba.
        from atisline.lines.line import load_line

        self._settings = settings
        self.line = line or load_line(settings.line, settings.cache_dir)
        self.speech_model: SpeechModel | None = None
        """If it is not set before the first audio, it is found and adapted then."""

    @cached_property
    def recognizer(self) -> Recognizer:
        settings, cache_dir = self._settings, self._settings.cache_dir
        model = self.speech_model or find_speech_model(settings, cache_dir, may_fall_back=True)
        if not self.speech_model:
            ensure_adapted(model, settings)
        return open_recognizer(
            self.line.phrasing,
            settings,
            cache_dir,
            method=settings.method,
            speech_model=model,
            finder=self._finder,
        )

    @cached_property
    def _finder(self) -> "NameFinder | None":
        if not self.line.hears_by_sound:
            return None
        from atisline.recognizer.name_finder import NameFinder

        return NameFinder(self.line.phrasing)

    def keep_only_what_parses(self) -> None:
        """Frees 8 MB. The recognizer must be open, since none can be made afterwards."""
        self.line = replace(self.line, model=self.line.model.only_for(self._settings.method))

    def understand(self, utterance: Utterance, asked: str | None, today: date) -> Meaning:
        model = self.line.model
        asked = asked and respelled(asked, {*model.answers, *model.reader.network.slots})
        if isinstance(utterance, str):
            utterance = [Hypothesis(utterance)]
        elif isinstance(utterance, Clip):
            utterance = transcribe(self.recognizer, utterance, asked)
        if any(len(hypothesis.text) > MAX_TEXT_LENGTH for hypothesis in utterance):
            raise UserError(f"the text is longer than the limit of {MAX_TEXT_LENGTH} characters")
        # Our own recognizer, which alone gives a language score, has already spotted the names.
        if self._finder is None or any(hypothesis.language for hypothesis in utterance):
            return self.line.understand(utterance, asked, today, self._settings.method)
        spotted = self._finder.in_text(utterance)
        meaning = self.line.understand(spotted, asked, today, self._settings.method)
        if len(utterance) != 1 or meaning.text == utterance[0].text:
            return meaning
        return replace(meaning, tags=self._finder.tags_for(utterance[0].text, meaning))
