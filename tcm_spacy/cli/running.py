"""What `extract` and `mine` share: the pipeline, standard input, progress and refusals."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import typer

from tcm_spacy.cli.status import INTERRUPTED, stop
from tcm_spacy.core.tables import DECLARED
from tcm_spacy.io.readers import InputError, RecordSource

if TYPE_CHECKING:
    from tcm_spacy.io.extraction import Pipeline
    from tcm_spacy.io.tables import Batch

_MOST_LINES = 10  # of one kind on the terminal


def chosen_pipeline(
    model: str, terms: Path | None, codes: list[str] | None, weights: str | None
) -> "Pipeline":
    from tcm_spacy.components.codes.user_tables import UserTable
    from tcm_spacy.components.prescriptions.weight_choice import WeightChoice
    from tcm_spacy.io.extraction import Pipeline

    tables = tuple(map(UserTable.from_option, codes or ()))
    changes: tuple[Any, ...] = (*tables, WeightChoice(weights)) if weights else tables
    return replace(Pipeline.from_files(model, terms), changes=changes)


def splitter(split: str | None, split_at: str | None) -> str | None:
    """The `split` of ReadOptions."""
    if split and split_at:
        stop("Give either --split or --split-at.")
    if split_at and re.fullmatch("'.+'", split_at):  # Windows' cmd passes single quotes on
        split_at = split_at[1:-1]
    return split or split_at


@contextmanager
def refusals() -> Iterator[None]:
    """End the program with a message, and not a traceback."""
    try:
        yield
    except InputError as error:
        stop(str(error))
    except BrokenPipeError:
        # The reader of standard output has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(INTERRUPTED) from None
    except OSError as error:
        stop(f"{error.filename or 'Stopped'}: {error.strerror or error}")
    except KeyboardInterrupt:
        stop("Interrupted. Run the same command to go on from here.", INTERRUPTED)


@contextmanager
def as_files(inputs: list[Path]) -> Iterator[tuple[list[Path], dict[Path, str]]]:
    """The paths to read, and the names to call them by.

    Standard input is copied to a file, since the top of a table is read more than once.
    """
    if Path("-") not in inputs:
        yield inputs, {}
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "stdin")
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield [copy if path == Path("-") else path for path in inputs], {copy: "stdin"}


@contextmanager
def progress(
    source: RecordSource, errors_at: Path | None, quiet: bool
) -> Iterator[Callable[["Batch"], None]]:
    """A function to call with each finished batch."""
    from tqdm import tqdm

    with tqdm(total=_count(source), unit=" records", disable=quiet or None, leave=False) as bar:
        yield _Progress(bar, lists_all=errors_at is None)


def _count(source: RecordSource) -> int | None:
    """The number of rows for the progress bar, where someone is watching one."""
    if source.options.split in DECLARED.splitters:
        return None  # a model finds these records, which is too slow to do twice
    if next(iter(source), None) is None:
        raise InputError("The input holds no records.")
    return sum(1 for _ in source) if sys.stderr.isatty() else None


@dataclass
class _Progress:
    """Moves the bar, and names the first bad rows: all of them if there is no errors table."""

    bar: Any
    lists_all: bool
    listed: int = 0

    def __call__(self, batch: "Batch") -> None:
        self.bar.update(len(batch.records) + len(batch.bad_rows))
        for row in batch.bad_rows[: None if self.lists_all else _MOST_LINES - self.listed]:
            self.bar.write(f"{row.source}, row {row.row}: {row.reason}", file=sys.stderr)
            self.listed += 1


def say(lines: list[str]) -> None:
    for line in lines[:_MOST_LINES]:
        typer.echo(line, err=True)
    if len(lines) > _MOST_LINES:
        typer.echo(f"... and {len(lines) - _MOST_LINES:,} more", err=True)
