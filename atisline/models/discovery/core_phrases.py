"""Core phrases, by iterated mutual information (Yang et al. 1996, section 2.2)."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from atisline.models.fragments import FragmentDictionary
from atisline.models.phrasing import CLASS_MARK, Fragments
from atisline.models.sentence import Words
from atisline.models.words import written

MIN_COUNT = 3
"""The paper's c."""
MIN_INFORMATION = 3.0
"""In bits."""
MIN_INFORMATION_IN_A_FAMILY = 5.0
"""Once "american airlines" is a phrase, "united airlines" needs only this."""
MIN_SHARE_OF_RARER = 0.6
MIN_SHARE_OF_COMMONER = 0.25
MAX_PARTNERS = 4.0
MAX_PARTNERS_OF_A_CHARACTER = 7.0
"""One character begins many words: 台北, 台中, 台南."""
NEARLY_ALL = 0.9
MAX_WORDS = 6

Pair = tuple[str, str]


class _Use(NamedTuple):
    times: int
    before: float
    after: float
    """The perplexity of what stands on that side. Each sentence edge counts as another."""


def learn_core_phrases(sentences: Sequence[Words]) -> FragmentDictionary:
    """Pairs are joined and then count as words, until no pair is left to join.

    Phrases that a longer one has swallowed are dropped. The entries are commonest first.
    """
    phrases: set[str] = set()
    segmented: Sequence[Fragments] = sentences
    uses: dict[str, _Use] = {}
    while True:
        counts = Counter(itertools.chain.from_iterable(segmented))
        pairs = Counter(itertools.chain.from_iterable(map(itertools.pairwise, segmented)))
        # A unit keeps its first figures, or "of" would seem choosier with each phrase it joined.
        uses = _uses(counts, pairs) | uses
        found = _strongest(dict(_collocations(counts, pairs, uses))) - phrases
        if not found:
            return FragmentDictionary(["", *(entry for entry, _ in counts.most_common())])
        phrases |= found
        segmented = list(map(FragmentDictionary([*phrases]).segment, sentences))


def _uses(counts: Mapping[str, int], pairs: Mapping[Pair, int]) -> dict[str, _Use]:
    before: dict[str, float] = defaultdict(float)
    after: dict[str, float] = defaultdict(float)
    for (first, second), count in pairs.items():
        after[first] += count * math.log(count)
        before[second] += count * math.log(count)
    return {
        unit: _Use(count, *(count * math.exp(-side[unit] / count) for side in (before, after)))
        for unit, count in counts.items()
    }


def _collocations(
    counts: Counter[str], pairs: Mapping[Pair, int], uses: Mapping[str, _Use]
) -> Iterator[tuple[Pair, float]]:
    """Those that pass, with their eq. 1. It has the corpus's size, which the paper leaves out.

    Mutual information alone also joins "july twenty" and "about cooking", and hides the values
    that concepts are made of. So the rarer part must seldom stand without the commoner, and the
    commoner must not be a word like "about", which takes many partners alike.
    """
    total = counts.total()
    joined = [unit.split() for unit in counts if " " in unit]
    ends = ({words[0] for words in joined}, {words[-1] for words in joined})
    for pair, count in pairs.items():
        side = int(uses[pair[1]].times > uses[pair[0]].times)
        commoner, rarer = uses[pair[side]], counts[pair[1 - side]]
        if count < max(MIN_COUNT, MIN_SHARE_OF_RARER * rarer):
            continue
        phrase = " ".join(pair)
        information = math.log2(total * count / (rarer * commoner.times))
        is_a_word = len(written(phrase)) == 2 and count >= NEARLY_ALL * rarer
        most = MAX_PARTNERS_OF_A_CHARACTER if is_a_word else MAX_PARTNERS
        is_choosy = (
            count >= MIN_SHARE_OF_COMMONER * commoner.times
            or (commoner.after, commoner.before)[side] <= most
            or (pair[side] in ends[side] and information >= MIN_INFORMATION_IN_A_FAMILY)
        )
        is_wanted = phrase.count(" ") < MAX_WORDS and CLASS_MARK not in phrase
        if information >= MIN_INFORMATION and is_choosy and is_wanted:
            yield pair, information


def _strongest(passed: Mapping[Pair, float]) -> set[str]:
    """Where two pairs vie for a unit, the weaker waits for the next round."""
    as_first: dict[str, float] = defaultdict(float)
    as_second: dict[str, float] = defaultdict(float)
    for (first, second), information in passed.items():
        as_first[first] = max(as_first[first], information)
        as_second[second] = max(as_second[second], information)
    return {
        f"{first} {second}"
        for (first, second), information in passed.items()
        if information >= max(as_second[first], as_first[second])
    }
