"""From a file of sentences to a draft line folder with its report."""

from collections.abc import Sequence
from pathlib import Path

from atisline.errors import UserError
from atisline.lines.folders import COMMON, SENTENCES
from atisline.lines.lookup.drafting import column_values, draft_lookup
from atisline.lines.sentences import read_sentence_files
from atisline.lines.set_phrases import SetPhrases
from atisline.models.corpus import read_sentences
from atisline.models.discovery.clustering import Clustering
from atisline.models.discovery.concepts import ALIKE
from atisline.models.example import Example
from atisline.models.phrasing import CLASS_MARK
from atisline.models.sentence import heard
from atisline.models.word_forms import ENGLISH, languages
from atisline.workbench.discovery import draft
from atisline.workbench.discovery.findings import Findings, discover
from atisline.workbench.discovery.page import REPORT_FILE, render_page

FEW_WORDINGS = 200


def run_discovery(
    file: Path,
    out: Path,
    table: Path | None = None,
    *,
    clustering: Clustering = Clustering.BAYESIAN,
    language: str = ENGLISH,
    most_acts: int | None = None,
    most_wordings: int = 3000,
) -> tuple[Findings, list[str]]:
    """The findings, and what the operator should know of them."""
    if (language := language.lower()) not in languages():
        raise UserError(f"--language must be one of: {', '.join(languages())}")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} is not empty: name a new folder")
    examples = [example for example in read_sentences(file) if heard(example.text)]
    notes = []
    if any(example.act for example in examples):
        notes.append(f"The acts in {file.name} were not read. To build on them, give it to train.")
    examples, shared_acts = _without_conversation(examples, notes) if table else (examples, set())
    if not examples:
        raise UserError(f"{file} has no sentence to learn from")
    findings = discover(
        examples,
        column_values(table) if table else None,
        clustering=clustering,
        language=language,
        most_acts=most_acts,
        taken_acts=shared_acts,
    )
    kept = draft.kept_wordings(findings.acts, most_wordings)
    notes += _notes_on_size(findings, sum(map(len, kept.values())))
    try:
        if table:
            notes += _draft_lookup(table, out, findings)
        else:
            draft.write_values(findings, out)
        draft.write_sentences(findings.acts, kept, out)
        (out / REPORT_FILE).write_text(render_page(findings, file.name, notes), encoding="utf-8")
    except OSError as error:
        raise UserError(f"cannot write the draft to {out}: {error.strerror}") from error
    return findings, notes


def _without_conversation(
    examples: Sequence[Example], notes: list[str]
) -> tuple[list[Example], set[str]]:
    """A lookup line already knows "yes" and "goodbye", and takes any act of its own for a query."""
    files = read_sentence_files([COMMON / SENTENCES / "conversation.txt"])
    known = SetPhrases(files)
    new = [each for each in examples if not known.act_of(" ".join(heard(each.text)), None)]
    if left_out := len(examples) - len(new):
        notes.append(f'Left out {left_out:,} sentences that any line knows, such as "thank you".')
    return new, {sentence.heading.act for sentence in files.sentences}


def _draft_lookup(table: Path, out: Path, findings: Findings) -> list[str]:
    synonyms = [
        [form for form in concept.forms if form[0] != CLASS_MARK]
        for concept in findings.other_concepts
        if concept.likeness >= ALIKE
    ]
    return [f"In lookup.toml: {'; '.join(draft_lookup(table, out, synonyms))}."]


def _notes_on_size(findings: Findings, kept: int) -> list[str]:
    found = sum(len(act.wordings) for act in findings.acts)
    if kept < found:
        return [
            f"The draft keeps {kept:,} of {found:,} wordings, so that it trains quickly."
            " To keep more, raise --wordings."
        ]
    if found < FEW_WORDINGS:
        return [f"Only {found} wordings differ. Concepts need some hundreds to show well."]
    return []
