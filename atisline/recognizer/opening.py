"""Getting a recognizer for a line."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from atisline.errors import UserError
from atisline.models.meaning import Method
from atisline.models.phrasing import Phrasing
from atisline.recognizer import model_files
from atisline.recognizer.engine import Engine
from atisline.recognizer.grammar import Grammar
from atisline.recognizer.phones import Pronunciations
from atisline.recognizer.recipe import Recipe
from atisline.recognizer.recognizer import Recognizer
from atisline.recognizer.settings import RecognizerName, RecognizerSettings
from atisline.recognizer.spelling import Speller

if TYPE_CHECKING:
    from atisline.recognizer.name_finder import NameFinder

DEFAULT_ORDERS = {Method.PAPER: 2, Method.BEST: 3}
BACKGROUND_WORDS = {Method.PAPER: 0, Method.BEST: 3000}
# Each of a thousand names begins as an unlikely path, which the usual beam loses.
WIDE_SEARCH = ("--beam=16", "--max-active=5000")
# Syllables fit in countless ways, of which only the best few are wanted.
NARROW_SEARCH = ("--beam=11", "--max-active=1500", "--lattice-beam=1.5")


@dataclass(frozen=True)
class SpeechModel:
    """The acoustic model that a recognizer will use."""

    vosk_folder: Path | None
    """None stands for pocketsphinx's own."""
    warning: str | None = None

    @property
    def name(self) -> RecognizerName:
        return RecognizerName.VOSK if self.vosk_folder else RecognizerName.POCKETSPHINX


def find_speech_model(
    settings: RecognizerSettings, cache_dir: Path, *, may_fall_back: bool
) -> SpeechModel:
    """Check the named model, or fetch the default one. Cheap, so call it before slower work."""
    if settings.recognizer is RecognizerName.POCKETSPHINX:
        return SpeechModel(None)
    try:
        return SpeechModel(model_files.find_vosk_model(settings, cache_dir))
    except model_files.DownloadError as error:
        remedy = "unzip that file by hand and name its folder with --vosk-model"
        if not may_fall_back:
            raise UserError(
                f"{error}. Either {remedy}, or use the less accurate --recognizer pocketsphinx."
            ) from error
        return SpeechModel(
            None,
            f"Using pocketsphinx, which mishears far more than Vosk: {error}. "
            f"To use Vosk, start again when that address can be reached, or {remedy}.",
        )


def open_recognizer(
    phrasing: Phrasing,
    settings: RecognizerSettings,
    cache_dir: Path,
    *,
    method: Method = Method.BEST,
    may_fall_back: bool = False,
    speech_model: SpeechModel | None = None,
    finder: "NameFinder | None" = None,
) -> Recognizer:
    """Pass the `speech_model` that was found earlier, so that no download is tried twice."""
    model = speech_model or find_speech_model(settings, cache_dir, may_fall_back=may_fall_back)
    adapted = None
    if model.vosk_folder and settings.adapt:
        adapted = model_files.adapted_network(model.vosk_folder, cache_dir)

    def recognizer_for(
        own: Phrasing, background_words: int, sounds: Pronunciations, search: tuple[str, ...] = ()
    ) -> Recognizer:
        recipe = Recipe(
            answers=[(asked, list(counts.items())) for asked, counts in own.sentences.items()],
            classes={name: dict(phrases) for name, phrases in own.classes.items()},
            order=settings.ngram_order or DEFAULT_ORDERS[method],
            background_words=background_words,
            vosk_folder=model.vosk_folder.resolve() if model.vosk_folder else None,
            adapted_network=adapted.resolve() if adapted and adapted.exists() else None,
            pronunciations=sounds,
            search=search,
        )
        return _load(recipe.compiled(cache_dir), model)

    if not phrasing.by_sound:
        return recognizer_for(phrasing, BACKGROUND_WORDS[method], {})
    from atisline.recognizer import name_finder, second_decode, syllables  # they load numba

    finder = finder or name_finder.NameFinder(phrasing)
    any_name, sounds = syllables.without_names(phrasing)
    first = recognizer_for(phrasing, BACKGROUND_WORDS[method], finder.pronunciations, WIDE_SEARCH)
    second = recognizer_for(any_name, 0, sounds, NARROW_SEARCH)
    both = second_decode.SpottingEngine(first.engine, second.engine, first.grammar, finder)
    return replace(first, engine=both)


def _load(folder: Path, model: SpeechModel) -> Recognizer:
    grammar = Grammar.load(folder)
    engine: Engine
    if model.vosk_folder:
        from atisline.recognizer.vosk_engine import VoskEngine

        engine = VoskEngine(folder, grammar, model.vosk_folder)
    else:
        from atisline.recognizer.sphinx_engine import SphinxEngine

        engine = SphinxEngine(folder, grammar)
    return Recognizer(model.name, engine, grammar, Speller.load(folder), model.warning)


def unheard_words(words: Iterable[str], settings: RecognizerSettings, cache_dir: Path) -> list[str]:
    """Those of the spoken-form `words` that the recognizer has no pronunciation for, sorted."""
    from atisline.recognizer.english import read_pronunciations
    from atisline.recognizer.vosk_graph import read_vocabulary

    model = find_speech_model(settings, cache_dir, may_fall_back=True)
    known = read_vocabulary(model.vosk_folder) if model.vosk_folder else read_pronunciations()
    return sorted(set(words) - known.keys())
