"""`atisline train`: a model from a corpus file or a line."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atisline.cli.options import with_settings
from atisline.errors import UserError
from atisline.lines import folders
from atisline.server.settings import Settings

if TYPE_CHECKING:
    from atisline.models.phrasing import Phrasing

MAX_LISTED_WORDS = 50


@with_settings
def command(
    source: Annotated[str, typer.Argument(help="A corpus file, a line folder or a line's name.")],
    out: Annotated[Path, typer.Option(help="The folder to write. Give it to --line afterwards.")],
    settings: Settings,
    more_values: Annotated[list[Path] | None, typer.Argument(hidden=True, metavar="")] = None,
    values: Annotated[
        list[Path] | None,
        typer.Option(help="Files of a slot's values, one a line, named after the slot."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    spread: Annotated[
        bool, typer.Option(help="Guess the acts that a partly labelled corpus lacks.")
    ] = True,
) -> None:
    """Train a model of understanding from a corpus file or a line."""
    from rich.console import Console
    from rich.progress import Progress

    from atisline.lines.source import read_source
    from atisline.models.corpus import read_corpus
    from atisline.models.discovery.concept_values import with_concept_values
    from atisline.models.discovery.guess_files import write_guesses
    from atisline.models.discovery.spreading import spread_labels, with_guesses
    from atisline.models.training import train
    from atisline.models.value_files import read_value_files

    if more_values and not values:
        raise UserError(f"train takes one SOURCE, and {more_values[0]} is a second")
    line, slot_classes, by_sound = None, None, []
    if source in folders.built_in_lines() or Path(source).is_dir():
        line = _line_folder(source, values)
        line_source = read_source(line)
        examples, value_lists = line_source.examples(), line_source.value_lists
        slot_classes = line_source.slot_classes
        by_sound = [name for name, rule in line_source.slots.lists.items() if rule.by_sound]
    else:
        examples = read_corpus(Path(source))
        value_lists = read_value_files([*(values or ()), *(more_values or ())], examples)
    _check_out(out, line)
    guesses = spread_labels(examples, settings.method) if spread and not line else {}
    if guesses:
        value_lists = with_concept_values(examples, value_lists)

    console = Console(stderr=True)
    stages: set[str] = set()
    with Progress(console=console, disable=not console.is_terminal, transient=True) as bar:
        task = bar.add_task("", total=1)

        def show(stage: str, done: float) -> None:
            bar.update(task, description=stage, completed=done)
            if not console.is_terminal and stage not in stages:
                stages.add(stage)
                typer.echo(f"{done:4.0%} {stage}", err=True)

        taught = with_guesses(examples, guesses)
        model = train(taught, value_lists, slot_classes=slot_classes, seed=seed, progress=show)
    if line and line != out.resolve():
        folders.copy_line(line, out)
    model.save(out)
    if line:
        line_source.mark_trained(out)
    typer.echo(
        f"Trained {len(model.acts)} acts and {len(model.reader.network.slots)} slots"
        f" on {len(examples):,} examples. Use it with --line {out}"
    )
    if guesses:
        typer.echo(write_guesses(examples, guesses, out))
    _warn_of_unheard_words(model.phrasing, by_sound, settings)


def _line_folder(source: str, values: list[Path] | None) -> Path:
    line = folders.find_line(source)
    if not folders.has_sentences(line):
        raise UserError(f"{source} is a trained model: give the corpus that it was trained on")
    if values:
        raise UserError(f"--values is for corpus files: a line's values go in {line / 'values'}")
    return line


def _check_out(out: Path, line: Path | None) -> None:
    """Before the training, not after it. Only a model is written over, and never a review."""
    from atisline.models.store import ARRAYS_FILE, FIELDS_FILE

    try:
        out.mkdir(parents=True, exist_ok=True)
        found = {path.name for path in out.iterdir()}
    except OSError as error:
        raise UserError(f"cannot write a model to {out}: {error.strerror}") from error
    is_a_model = line is None and found == {ARRAYS_FILE, FIELDS_FILE}
    if found and not is_a_model and line != out.resolve():
        raise UserError(f"{out} is not empty: name a new folder")


def _warn_of_unheard_words(phrasing: "Phrasing", by_sound: list[str], settings: Settings) -> None:
    """The lists that are heard `by_sound` need no word of the recognizer's."""
    from atisline.recognizer.compiling import MIN_HEARABLE_SHARE
    from atisline.recognizer.opening import unheard_words

    said = phrasing.words()
    lists = (values for name, values in phrasing.classes.items() if name not in by_sound)
    listed = {word for values in lists for value in values for word in value.split()}
    unheard = unheard_words({*said, *listed}, settings, settings.cache_dir)
    if sum(said[word] for word in unheard) > (1 - MIN_HEARABLE_SHARE) * said.total():
        warning = (
            "this model is text-only, since the recognizer knows too few of its words."
            " To hear another language, name a Vosk model for it with --vosk-model."
        )
    elif unheard:
        commonest = sorted(unheard, key=lambda word: -said[word])[:MAX_LISTED_WORDS]
        rest = f" and {len(unheard) - len(commonest)} more" * (len(unheard) > len(commonest))
        warning = f"the recognizer cannot hear these words: {', '.join(commonest)}{rest}"
    else:
        return
    typer.echo(f"warning: {warning}", err=True)
