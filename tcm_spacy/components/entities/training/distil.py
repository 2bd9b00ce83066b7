"""Let trained teachers label unlabelled text, for the small `tcm_ner` to learn from."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import spacy
import typer
from spacy.language import Language
from spacy.util import minibatch

from tcm_spacy.components.entities.merging import entities
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled, in_passages, write_docbin
from tcm_spacy.components.entities.training.passages import source_texts
from tcm_spacy.components.entities.training.public import is_corpora_folder
from tcm_spacy.io.readers import Record, read_records
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import use_device
from tcm_spacy.training.conllu import read_conllu
from tcm_spacy.training.held_out import is_test_text, letters
from tcm_spacy.training.rows import row_texts

# Hospital notes and consultations in the corpora folder, with how many rows of each to read.
NOTES = {
    "quantity/yidu_s4k/train.json": None,
    "syndrome/tcm_sd_500/medical_case.json": None,
    "ner/chip_cdee/CHIP-CDEE_train.json": 1187,  # the rest is a test set
    "depression/internal_medicine/样例_内科5000-6000.csv": 1500,
}
FORUM = "depression/counselling_forum/question_data_deduplicated.xlsx"
ENCYCLOPEDIA = "syntax/ud_gsd_r1.4/zh-ud-train.conllu"
EVERYDAY_TEXTS = 3000
_DEV_RUN = 20


def passages(text: str) -> Iterator[str]:
    """The text in pieces that are short enough to train on."""
    return (part.text.strip() for part in in_passages(Labelled(text, [])))


def _runs(text: str) -> Iterator[str]:
    plain = letters(fold(text))
    return (plain[i : i + _DEV_RUN] for i in range(len(plain) - _DEV_RUN + 1))


def usable_passages(texts: Iterable[str], dev: Iterable[str]) -> Iterator[str]:
    """Cut texts into passages, and leave out those that overlap a test set or the dev set."""
    dev_runs = {run for text in dev for run in _runs(text)}
    for text in texts:
        if not is_test_text(text):
            yield from (p for p in passages(text) if dev_runs.isdisjoint(_runs(p)))


def teacher_labels(teachers: Sequence[Language], texts: Iterable[str]) -> Iterator[Labelled]:
    """Label each text with the spans that more than half of the teachers find.

    Any two such spans were found by one same teacher, so they cannot overlap.
    """
    for batch in minibatch(texts, 512):
        votes = [Counter[tuple[int, int, str]]() for _ in batch]
        for teacher in teachers:
            for counts, doc in zip(votes, teacher.pipe(batch, batch_size=512), strict=True):
                counts.update((e.start, e.end, e.label) for e in entities(doc))
        for text, counts in zip(batch, votes, strict=True):
            yield Labelled(
                text, sorted(span for span, n in counts.items() if 2 * n > len(teachers))
            )


def _public_texts(corpora: Path) -> Iterator[str]:
    for name, count in NOTES.items():
        yield from source_texts(corpora, name)[:count]
    yield from everyday_texts(corpora)


def everyday_texts(corpora: Path) -> Iterator[str]:
    """Forum posts and encyclopedia sentences, from which the student learns to find nothing."""
    posts = (row.text for row in read_records(corpora / FORUM) if isinstance(row, Record))
    yield from islice(posts, EVERYDAY_TEXTS // 2)
    for sentence in islice(read_conllu(corpora / ENCYCLOPEDIA), EVERYDAY_TEXTS):
        yield "".join(form for form, *_ in sentence)


def _texts(source: Path) -> Iterator[str]:
    files = sorted(source.glob("*.jsonl")) if source.is_dir() else [source]
    return (text for file in files for text in row_texts(file))


def main(
    sources: list[Path] = typer.Argument(exists=True, help="What the corpus step wrote."),
    output: Path = typer.Argument(help="The .spacy file to write."),
    teacher: list[str] = typer.Option(help="A pipeline with tcm_ner. Name several for a vote."),
    dev: Path = typer.Option(exists=True, help="The student's dev set, to be left out."),
    part: int = typer.Option(0, min=0, help="Which of --parts to label, counting from 0."),
    parts: int = typer.Option(1, min=1, help="Share the texts among this many commands."),
    gpu_id: int = -1,
    labels: Annotated[
        Path | None, typer.Option(help="If it is the public corpora, their notes are labelled too.")
    ] = None,
) -> None:
    if part >= parts:
        raise ValueError("--part must be less than --parts.")
    use_device(gpu_id)
    public = _public_texts(labels) if labels and is_corpora_folder(labels) else ()
    texts = islice(chain(*map(_texts, sources), public), part, None, parts)
    usable = list(usable_passages(texts, (item.text for item in read_labels(dev))))
    if not usable:
        raise ValueError("The sources hold no text to label.")
    write_docbin(teacher_labels([spacy.load(name) for name in teacher], usable), output)
    print(f"{len(usable)} passages, {sum(map(len, usable))} characters")
