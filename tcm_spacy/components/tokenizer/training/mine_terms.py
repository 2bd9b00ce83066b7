"""List a corpus's phrases that the lexicon lacks, for you to check, type and pass to add_terms."""

import csv
from pathlib import Path

import typer

from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.mining import Phrase, mine_phrases
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import is_test_text
from tcm_spacy.training.rows import row_texts


def _texts(source: Path) -> list[str]:
    if source.is_dir():
        return [
            text for file in sorted(source.rglob("*")) if file.is_file() for text in _texts(file)
        ]
    if source.suffix == ".jsonl":
        return row_texts(source)
    return read_text(source).split("。")


def main(
    source: Path = typer.Argument(exists=True, help="Text files, JSONL with `text`, or a folder."),
    output: Path = typer.Argument(help="A tab-separated file."),
    max_length: int = 6,
    min_frequency: int = 5,
    min_mutual_information: float = 3.0,
    min_entropy: float = 1.5,
) -> None:
    phrases = mine_phrases(
        (text for text in _texts(source) if not is_test_text(text)),
        max_length=max_length,
        min_frequency=min_frequency,
        min_mutual_information=min_mutual_information,
        min_entropy=min_entropy,
    )
    new = [phrase for phrase in phrases if phrase.text not in builtin_lexicon().terms]
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("w", encoding="utf-8-sig", newline="") as file:
        table = csv.writer(file, delimiter="\t")
        table.writerow(Phrase._fields)
        table.writerows([*phrase[:2], *(f"{bits:.2f}" for bits in phrase[2:])] for phrase in new)
    print(f"{len(new)} new phrases, and {len(phrases) - len(new)} that the lexicon has: {output}")
