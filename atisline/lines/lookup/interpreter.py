"""A lookup line's meanings. The model gives the act, and the concepts give a query's slots."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from atisline.lines.canonical.candidate import Candidate
from atisline.lines.interpreter import Interpreter
from atisline.lines.lookup.inference import Engine, Evidence, Inference
from atisline.lines.lookup.labelling import Lexicon
from atisline.lines.lookup.source import FIND, SHARED_FILE, LookupSource
from atisline.lines.mentions import Mention, tagged_in
from atisline.lines.pooling import Filled, Filling, reweighted
from atisline.lines.templates import parts_of
from atisline.models.example import OUT_OF_SCOPE
from atisline.models.parse import Reading
from atisline.models.words import spoken

MISFIT = 0.4
"""How plausible a hypothesis is with a word that fits no query, beside one without."""
YIELDING_ACTS = (OUT_OF_SCOPE, "help")
"""Those that any word about the table overrules."""


class LookupInterpreter(Interpreter):
    def __init__(self, source: LookupSource) -> None:
        super().__init__(source)
        names = {
            column: {
                words: [name.value for name in meanings[column]]
                for words, meanings in reader.phrases.values.items()
            }
            for column, reader in source.slots.names.items()
        }
        self._lexicon = Lexicon(source.table.mapping, names, _everyday_words(source))
        self._engine = Engine(source.table)

    def infer(self, text: str, today: date, tagged: Sequence[Mention] = ()) -> Inference:
        words = tuple(text.split())
        return self._engine.infer(self._lexicon.label(words, today, tagged))

    def _read(
        self, readings: list[Reading], asked: str | None, today: date
    ) -> tuple[list[list[Mention]], list[Filled], dict[str, float]]:
        mentions, filled = [], []
        plain_acts: dict[str, float] = defaultdict(float)
        acts = self._slots.acts
        for reading in readings:
            text, act = reading.explanation.text, reading.explanation.act
            found = self.infer(text, today, tagged_in(reading))
            set_act = self._set_phrases.act_of(text, asked)
            is_plain = found.evidence is Evidence.PLAIN
            is_plain |= found.evidence is Evidence.SOME and act in (*YIELDING_ACTS, *acts.same)
            is_query = set_act in (None, *acts.same) and (is_plain or act in acts.alike)
            if plain_act := (FIND if is_query and is_plain else set_act):
                plain_acts[plain_act] += reading.weight
            groups = found.query.slot_groups() if is_query else {}
            fillings = {name: Filling([Candidate(own)], 1.0) for name, own in groups.items()}
            mentions.append(found.mentions if is_query else [])
            filled.append(Filled(reading.weight * MISFIT ** min(found.leftovers, 3), fillings))
        return mentions, reweighted(filled), plain_acts


def _everyday_words(source: LookupSource) -> set[str]:
    """Those of the shared queries. A word of the line's own sentences may be an unmapped wish."""
    queries = (own.entry for own in source.files.sentences if own.heading.act == FIND)
    entries = (
        own
        for own in (*source.files.rules.values(), *queries)
        if own.path.parent == SHARED_FILE.parent
    )
    texts = (
        part for entry in entries for part in parts_of(entry.template) if isinstance(part, str)
    )
    return {word for text in texts for word in spoken(text)}
