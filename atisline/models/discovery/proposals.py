"""Speech acts proposed from combinations of key phrases (Wu et al. 2002, section 3.1).

The paper chooses the key phrases and merges the combinations by hand. Here every common term and
every concept of values is a key phrase, weighted by its rarity, and like combinations are merged.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from atisline.models.arrays import Floats
from atisline.models.discovery.association import presence
from atisline.models.discovery.concepts import Concept
from atisline.models.discovery.k_means import k_means, nearest
from atisline.models.discovery.terms import Terms
from atisline.models.fragments import min_count_for
from atisline.models.fuzzy_classes import distances
from atisline.models.numerals import cardinal
from atisline.models.phrasing import CLASS_MARK

Combination = Sequence[str]
"""A sentence's key phrases, from `key_phrases`."""

NUMBER = CLASS_MARK + "number"
NUMBER_WORDS = tuple(map(cardinal, range(100)))
FEWEST_ACTS, PAPER_ACTS = 12, 30
MAX_KEY_PHRASES = 2000
MAX_SHAPING = 20_000
VALUE_WEIGHT = 0.3
"""Which values a request has says less of its act than its other words do."""
FAR = 0.6
"""A combination at this cosine distance from every act fits none."""
NAMED_PHRASES = 4
MIN_NAMED_SHARE = 0.25
MIN_NAMED_MERIT = 0.3
"""As a share of the best key phrase's."""


@dataclass(frozen=True)
class Proposal:
    key_phrases: tuple[str, ...]
    """Those that most set it apart. It has none if its sentences have none."""
    sentences: list[int]
    """Their indices, the most typical first."""


def key_phrases(terms: Terms, concepts: Iterable[Concept]) -> dict[str, str]:
    """What each form counts as. Those that say little of the act start with CLASS_MARK."""
    keys = {form: forms[0] for forms in terms.forms for form in forms}
    for concept in concepts:
        if concept.holds_values or concept.leads_in:
            name = CLASS_MARK + concept.forms[0].removeprefix(CLASS_MARK)
            keys |= dict.fromkeys(concept.forms, name)
    return keys | dict.fromkeys(NUMBER_WORDS, NUMBER)


def propose_acts(
    sentences: Sequence[Combination], counts: Sequence[int], most: int | None = None
) -> list[Proposal]:
    """`counts` is how often each was said. Too many are proposed, since merging is easy."""
    uses: Counter[str] = Counter()
    for sentence, count in zip(sentences, counts, strict=True):
        uses.update(dict.fromkeys(sentence, count))
    least = min(math.sqrt(3 * min_count_for(sum(counts))), max(uses.values()))
    names = [term for term, count in uses.most_common(MAX_KEY_PHRASES) if count >= least]
    indices = {name: index for index, name in enumerate(names)}
    keyed = [tuple(sorted({indices[t] for t in each if t in indices})) for each in sentences]
    combinations: Counter[tuple[int, ...]] = Counter()
    for keys, count in zip(keyed, counts, strict=True):
        combinations[keys] += count if keys else 0
    shaping, frequencies = zip(*(+combinations).most_common(MAX_SHAPING), strict=True)
    weights = _weights(names, uses, sum(counts))
    rows = sparse.csr_array(presence(shaping, len(names)) * weights)
    centres = _centres(rows, np.array(frequencies, float), most)
    present = presence(keyed, len(names))
    vectors = sparse.csr_array(present * weights)
    acts = np.where(present.sum(axis=1) > 0, nearest(vectors, centres), -1)
    said = np.array(counts)
    everywhere = present.T @ said / said.sum()
    proposals = []
    for members in (np.flatnonzero(acts == act) for act in np.unique(acts)):
        inside = present[members].T @ said[members] / said[members].sum()
        gaps = distances(vectors[members], (inside * weights)[None])[:, 0]
        typical_first = members[np.argsort(gaps, kind="stable")]
        proposals.append(Proposal(_telling(inside, everywhere, names), typical_first.tolist()))
    return proposals


def _centres(combinations: sparse.csr_array, counts: Floats, most: int | None) -> Floats:
    """Common requests take most of the acts, so a few more are made of what fits none."""
    number = most or int(np.clip(math.sqrt(counts.sum()), FEWEST_ACTS, PAPER_ACTS))
    centres = k_means(combinations, counts, number)
    far = np.flatnonzero(distances(combinations, centres).min(axis=1) > FAR)
    if most or not len(far):
        return centres
    number = min(math.ceil(math.sqrt(len(far))), PAPER_ACTS // 4)
    return np.vstack([centres, k_means(combinations[far], counts[far], number)])


def _weights(names: Sequence[str], uses: Mapping[str, int], total: int) -> Floats:
    rarity = np.sqrt(np.log([(total + 1) / uses[name] for name in names]))
    return np.asarray(rarity * [VALUE_WEIGHT if name[0] == CLASS_MARK else 1 for name in names])


def _telling(inside: Floats, everywhere: Floats, names: Sequence[str]) -> tuple[str, ...]:
    """From the shares of sentences that have each key phrase."""
    merits = rel_entr(inside, everywhere) * (1e-6 - np.log(everywhere))
    merits[inside < MIN_NAMED_SHARE] = 0
    ranked = np.argsort(-merits, kind="stable")[:NAMED_PHRASES]
    return tuple(names[i] for i in ranked if merits[i] > MIN_NAMED_MERIT * merits.max())
