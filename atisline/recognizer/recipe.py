"""All that a compiled recognizer depends on, and the cache of those compiled so far."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from atisline.cache import cached_folder, content_key, file_checksum
from atisline.errors import UserError
from atisline.models.phrasing import Fragments, Phrasing
from atisline.recognizer import model_files
from atisline.recognizer.phones import Pronunciations

FORMAT_VERSION = 18
REFUSED = 3  # the compiler's exit status after a UserError


class Recipe(BaseModel):
    answers: list[tuple[str | None, list[tuple[Fragments, float]]]]
    classes: dict[str, dict[str, float]]
    order: int
    background_words: int
    vosk_folder: Path | None
    """None stands for pocketsphinx."""
    adapted_network: Path | None
    pronunciations: Pronunciations = {}
    """Of words that must be heard even if the engine's lexicon lacks them."""
    search: tuple[str, ...] = ()
    """Kaldi's options for the search, over the usual ones."""

    @property
    def phrasing(self) -> Phrasing:
        return Phrasing({asked: dict(counts) for asked, counts in self.answers}, self.classes)

    def compiled(self, cache_dir: Path) -> Path:
        """Named by the models' content, so that a cache can be copied to another machine."""
        text = self.model_dump_json(exclude={"vosk_folder", "adapted_network"})
        parts = [str(FORMAT_VERSION), text]
        if self.vosk_folder:
            names = (*model_files.NEEDED_FILES, *model_files.GRAPH_FILES)
            paths = [*(self.vosk_folder / name for name in names), self.adapted_network]
            parts += [str(file_checksum(path)) for path in paths if path]
        return cached_folder(cache_dir / "graphs" / content_key(parts), partial(_compile, self))


def _compile(recipe: Recipe, folder: Path) -> None:
    command = [sys.executable, "-P", "-m", "atisline.recognizer.compiling", str(folder)]
    compiler = subprocess.run(
        command, input=recipe.model_dump_json().encode(), stdout=subprocess.PIPE
    )
    if compiler.returncode == REFUSED:
        raise UserError(compiler.stdout.decode())
    compiler.check_returncode()
