"""From a line's phrasing to the files that an engine loads.

It runs as a process of its own, so that the one that takes calls never holds its memory.
"""

import sys
from collections.abc import Container
from pathlib import Path

from atisline.errors import UserError
from atisline.models.phrasing import Phrasing
from atisline.recognizer import english, sphinx_engine, vosk_graph
from atisline.recognizer.grammar import Grammar
from atisline.recognizer.language_model import build_grammar
from atisline.recognizer.recipe import REFUSED, Recipe
from atisline.recognizer.spelling import Speller
from atisline.recognizer.stand_ins import find_stand_ins

MIN_HEARABLE_SHARE = 0.7


def compile_recipe(recipe: Recipe, folder: Path) -> None:
    if recipe.vosk_folder is None:
        pronunciations = {
            word: [" ".join([word + f"({n})" * (n > 1), *way]) for n, way in enumerate(ways, 1)]
            for word, ways in recipe.pronunciations.items()
            if ways
        } | english.read_pronunciations()
        grammar = _write_grammar(recipe, pronunciations, folder)
        sphinx_engine.write_model(grammar, pronunciations, folder)
    else:
        vocabulary = vosk_graph.read_vocabulary(recipe.vosk_folder)
        stand_ins = find_stand_ins(recipe.pronunciations, vocabulary)
        grammar = _write_grammar(recipe, {*vocabulary, *stand_ins}, folder)
        vosk_graph.write_graph(recipe.vosk_folder, grammar, vocabulary, stand_ins, folder)
        vosk_graph.write_acoustics(recipe.vosk_folder, recipe.adapted_network, folder)
        vosk_graph.write_options(recipe.vosk_folder, recipe.search, folder)


def _write_grammar(recipe: Recipe, vocabulary: Container[str], folder: Path) -> Grammar:
    phrasing = recipe.phrasing
    _check_hearable(phrasing, vocabulary)
    background = english.common_words(recipe.background_words, vocabulary)
    speller = Speller.learn(english.possible_names())
    grammar = build_grammar(phrasing, recipe.order, vocabulary, background, speller)
    speller.save(folder)
    grammar.save(folder)
    return grammar


def _check_hearable(phrasing: Phrasing, vocabulary: Container[str]) -> None:
    words = phrasing.words()
    heard = sum(count for word, count in words.items() if word in vocabulary)
    if heard < MIN_HEARABLE_SHARE * words.total():
        raise UserError(
            f"this line is text-only: the recognizer knows just {heard / words.total():.0%} of "
            "its words. To hear another language, name a Vosk model for it with --vosk-model."
        )


if __name__ == "__main__":
    try:
        compile_recipe(Recipe.model_validate_json(sys.stdin.buffer.read()), Path(sys.argv[1]))
    except UserError as error:
        sys.stdout.buffer.write(str(error).encode())
        sys.exit(REFUSED)
