"""The examples that are kept from the models, so that weights can be chosen on them."""

import random
from collections import defaultdict
from collections.abc import Sequence

from atisline.models.sentence import Sentence

SHARE = 0.15
MAX_SENTENCES = 3000
MIN_GROUPS = 4
"""An act with fewer groups than this gives up none."""
MAX_LISTS = 600


def split(sentences: Sequence[Sentence], seed: int) -> tuple[list[Sentence], list[Sentence]]:
    """What to learn from, and what to hold out: whole groups, from every act alike."""
    dice = random.Random(seed)
    groups: dict[str, list[Sentence]] = defaultdict(list)
    for sentence in sentences:
        groups[sentence.group].append(sentence)
    by_act: dict[str, list[str]] = defaultdict(list)
    for name, members in groups.items():
        if (act := members[0].act) is not None:
            by_act[act].append(name)
    share = min(SHARE, MAX_SENTENCES / len(groups))
    held: set[str] = set()
    for names in by_act.values():
        if len(names) >= MIN_GROUPS:
            held.update(dice.sample(names, int(share * len(names) + dice.random())))
    kept = [sentence for sentence in sentences if sentence.group not in held]
    chosen = [members for name, members in groups.items() if name in held]
    # A template's hundredth expansion says little that its first few did not.
    most = max(MAX_SENTENCES // max(len(chosen), 1), 1)
    sampled = (each for members in chosen for each in dice.sample(members, min(most, len(members))))
    return kept, [sentence for sentence in sampled if sentence.act is not None]


def with_nbest(held: Sequence[Sentence]) -> list[Sentence]:
    """An even sample of those that have several hypotheses."""
    listed = [sentence for sentence in held if len(sentence.nbest) > 1]
    return listed[:: len(listed) // MAX_LISTS + 1]
