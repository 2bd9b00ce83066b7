"""Prepare the intent data, from the public corpora or from your own labelled queries.

python -m tcm_spacy.components.intent.training.convert SOURCE OUT

Writes train, tune (a slice of train, for choosing and calibrating), test, new_intents,
paraphrases, statements, and unlabelled. The last is for the teachers to label: it has real queries,
then written ones with their writer's label, then altered ones.
"""

import random
from pathlib import Path

import typer

from tcm_spacy.components.intent.question import find_candidate
from tcm_spacy.components.intent.training.rows import read_labelled, read_texts
from tcm_spacy.components.intent.training.sources import Sources, public_sources
from tcm_spacy.components.intent.training.variations import Variations
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import digest, is_test_text, letters
from tcm_spacy.training.rows import Row, write_rows

TUNE_EVERY = 12
ALTERED_PER_LABELLED = 18
STATEMENTS_A_FILE = 5000


def _statements(paths: list[Path]) -> list[str]:
    """An even sample of each file: the gate is small, and gains nothing from more."""
    files = map(read_texts, paths)
    return [text for texts in files for text in texts[:: len(texts) // STATEMENTS_A_FILE + 1]]


def _query(text: str) -> str:
    candidate = find_candidate(text)
    return candidate.query if candidate else ""


def _key(text: str) -> str:
    return letters(_query(text))


def split_queries(labelled: list[Row]) -> tuple[list[Row], list[Row]]:
    """Train and tune, with each intent in proportion and no query in both."""
    train: list[Row] = []
    tune: list[Row] = []
    by_label: dict[str, dict[str, Row]] = {}
    for row in sorted(labelled, key=lambda row: digest(row["text"])):
        by_label.setdefault(row["label"], {}).setdefault(_key(row["text"]) or row["text"], row)
    for rows in by_label.values():
        for number, row in enumerate(rows.values()):
            (tune if number % TUNE_EVERY == 1 else train).append(row)
    return train, tune


def _unlabelled(sources: Sources, train: list[Row], taken: set[str], each: int) -> list[Row]:
    rng = random.Random(0)

    def is_new(text: str) -> bool:
        key = _key(text)
        if not key or key in taken or is_test_text(text):
            return False
        taken.add(key)
        return True

    real = [_query(text) for text in sources.unlabelled if is_new(text)]
    written = [
        {"text": _query(row["text"]), "real": False, "label": row["label"]}
        for row in sources.written
        if is_new(row["text"])
    ]
    seeds = [query for row in train + written if (query := _query(row["text"]))]
    variations = Variations(seeds + real[: len(seeds) // 2], rng)
    altered = (
        variations.altered(rng.choice(real if real and rng.random() < 0.2 else seeds))
        for _ in range(each * len(seeds))
    )
    rows = [{"text": text, "real": True} for text in real] + written
    rows += [{"text": _query(text), "real": False} for text in altered if is_new(text)]
    return rows


def convert(sources: Sources, out: Path, altered: int = ALTERED_PER_LABELLED) -> dict[str, int]:
    """Write the files, and count their rows."""
    held_out = {_key(row["text"]) for row in sources.test} - {""}
    labelled = [
        row
        for row in sources.labelled
        if _key(row["text"]) not in held_out and not is_test_text(row["text"])
    ]
    train, tune = split_queries(labelled)
    held_out |= {_key(row["text"]) for row in tune + sources.new_intents}
    held_out |= set(map(_key, sources.unread)) - {""}
    taken = held_out | {_key(row["text"]) for row in train}
    files = {
        "train": train,
        "tune": tune,
        "test": sources.test,
        "new_intents": sources.new_intents,
        "unlabelled": _unlabelled(sources, train, taken, altered),
        "paraphrases": [
            {"text": _query(pair[0]), "paraphrase": _query(pair[1])}
            for pair in sources.paraphrases
            if not any(_key(text) in held_out or is_test_text(text) for text in pair)
        ],
        "statements": [{"text": text} for text in sources.statements if not is_test_text(text)],
    }
    for name, rows in files.items():
        write_rows(out / f"{name}.jsonl", rows)
    return {name: len(rows) for name, rows in files.items()}


def main(
    source: Path = typer.Argument(help="The corpora folder, or your labelled queries."),
    out: Path = typer.Argument(),
    unlabelled: Path | None = typer.Option(None, help="More of your queries, without labels."),
    statements: list[Path] = typer.Option([], help="Texts that ask nothing. Repeat for several."),
    altered: int = typer.Option(ALTERED_PER_LABELLED, min=0, help="For each labelled query."),
    case_records: Path = typer.Option("runs/corpus/yian/train.jsonl", help="For the corpora."),
    remarks: Path = typer.Option("assets/labels/intent_remarks.jsonl", help="For the corpora."),
    written: Path = typer.Option("assets/labels/intent_written.jsonl", help="For the corpora."),
) -> None:
    if source.is_dir():
        sources = public_sources(source, _statements([case_records, remarks, *statements]))
        sources.written = read_labelled(written)
    else:
        sources = Sources(read_labelled(source), statements=_statements(statements))
    sources.unlabelled += read_texts(unlabelled)
    print(convert(sources, out, altered))


if __name__ == "__main__":
    run(main)
