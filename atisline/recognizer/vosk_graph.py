"""A Vosk model folder that hears only a line's grammar."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from atisline.errors import UserError
from atisline.recognizer import model_files
from atisline.recognizer.fst import read_lexicon, read_symbols, write_fst
from atisline.recognizer.grammar import Grammar
from atisline.recognizer.stand_ins import StandIns, over_lexicon

USUAL_SEARCH = (
    "--beam=12",
    "--max-active=2000",
    "--min-active=20",
    "--lattice-beam=6",
    "--prune-interval=100",
    "--determinize-max-delay=40",  # leaves less of the lattice to be done at the pause
    "--frames-per-chunk=51",  # each chunk reads the whole network once
)
# Kaldi's dither is random, so with it the same audio would not always give the same words.
NO_DITHER = ("--dither=0",)


def read_vocabulary(model: Path) -> dict[str, int]:
    """The model's words, with their labels in its lexicon."""
    try:
        if symbols := read_symbols(model / model_files.OWN_GRAMMAR):
            return symbols
        lines = (model / "graph/words.txt").read_text(encoding="utf-8").splitlines()
        return {word: int(label) for word, label in map(str.split, lines)}
    except (ValueError, OSError) as error:
        raise _unconstrainable(model, error) from error


def write_graph(
    model: Path, grammar: Grammar, vocabulary: dict[str, int], stand_ins: StandIns, folder: Path
) -> None:
    from atisline.recognizer.composition import compose  # numba is slow to import

    relabelled = over_lexicon(grammar.fst, grammar.words, vocabulary, stand_ins)
    try:
        disambiguation = (model / model_files.DISAMBIGUATION).read_text(encoding="utf-8").split()
        lexicon = read_lexicon(model / model_files.LEXICON)
        graph = compose(lexicon, relabelled, [int(label) for label in disambiguation])
    except ValueError as error:
        raise _unconstrainable(model, error) from error

    (folder / "graph").mkdir()
    write_fst(graph, folder / "graph/HCLG.fst")
    words = "".join(f"{word} {label}\n" for label, word in enumerate(grammar.words))
    (folder / "graph/words.txt").write_text(words, encoding="utf-8")


def write_acoustics(model: Path, adapted_network: Path | None, folder: Path) -> None:
    (folder / "am").mkdir()
    network = adapted_network or model / model_files.ACOUSTIC_MODEL
    shutil.copyfile(network, folder / model_files.ACOUSTIC_MODEL)
    if not adapted_network and (model / "ivector").is_dir():
        shutil.copytree(model / "ivector", folder / "ivector", copy_function=shutil.copyfile)


def write_options(model: Path, search: Sequence[str], folder: Path) -> None:
    """The model's own, and then ours: later lines of a Kaldi configuration override earlier."""
    shutil.copytree(model / "conf", folder / "conf", copy_function=shutil.copyfile)
    added = (("mfcc.conf", NO_DITHER), ("model.conf", USUAL_SEARCH), ("model.conf", search))
    for name, options in added:
        with (folder / "conf" / name).open("a", encoding="utf-8") as file:
            file.write("\n".join(["", *options, ""]))


def _unconstrainable(model: Path, cause: Exception) -> UserError:
    return UserError(
        f"the Vosk model in {model} cannot be constrained to a line's phrases: {cause}"
    )
