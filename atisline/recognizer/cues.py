"""Letters that are said with a cue word: "b as in boy".

The decoder is given only pairs that agree, so that letter and word each help it hear the other.
"""

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from itertools import islice

from atisline.models.cue_links import CUE_LINKS
from atisline.recognizer.automaton import Automaton, Phrases
from atisline.recognizer.engine import Words

LINKS: Phrases = {link: weight for link, weight in CUE_LINKS.items() if weight}
_ANY_LINK = "|".join(r"\s".join(link) for link in LINKS)
CUED = re.compile(rf"(?<!\S)([a-z])\s(?:{_ANY_LINK})\s(?:x\sray|\S+)")
"""Its group is the letter."""
USUAL_SHARE = 0.6
OTHERS_FOR_A_LETTER = 300
TOO_COMMON = 150
"""So many of the commonest words are no cues: nobody says "t as in the"."""

# The radio alphabet, the American police's, Western Union's, and everyday words.
_USUAL = """alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november
    oscar papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu
    adam boy charles david edward frank george henry ida john king lincoln mary nora ocean paul
    queen robert sam tom union william young zebra
    adams boston chicago denver easy peter roger sugar thomas zero
    apple baker bob cat dog egg fox girl house ice jack kite larry lion love michael nancy orange
    red umbrella uncle victory water yellow zoo"""


def cue_words(common: Mapping[str, float], vocabulary: Container[str]) -> dict[str, Phrases]:
    """By letter, with their probabilities. `common` has the commonest word first."""
    usual: dict[str, list[Words]] = defaultdict(list)
    for cue in _USUAL.split():
        if all(word in vocabulary for word in cue.split("-")):
            usual[cue[0]].append(tuple(cue.split("-")))
    others: dict[str, list[Words]] = defaultdict(list)
    for word in islice(common, TOO_COMMON, None):
        if len(word) > 2 and word.isalpha() and len(others[word[0]]) < OTHERS_FOR_A_LETTER:
            others[word[0]].append((word,))
    return {
        letter: dict.fromkeys(others[letter], (1 - USUAL_SHARE) / OTHERS_FOR_A_LETTER)
        | dict.fromkeys(own, USUAL_SHARE / len(own))
        for letter, own in usual.items()
    }


def add_cue(automaton: Automaton, source: int, words: Phrases, target: int) -> None:
    """What follows a letter."""
    linked = automaton.new_state()
    automaton.add_phrases(source, LINKS, linked)
    automaton.add_phrases(linked, words, target)
