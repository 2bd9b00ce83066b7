"""Write the case tagger's train, dev and test files.

python -m tcm_spacy.components.cases.training.convert DATA OUT
"""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import typer

from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import digest, is_test_text
from tcm_spacy.training.rows import Row, read_rows, write_rows

LABELS = Path("assets/labels")
# The written cases are few, and the only ones in the style of today's clinics.
_WRITTEN_WEIGHT = 3.0


def labelled_passages(corpora: Path) -> Iterator[Row]:
    """Our labels, each with the passage of the public corpora that it points at."""

    @cache
    def book(source: str, encoding: str) -> str:
        return (corpora / source).read_bytes().decode(encoding, "replace")

    for row in read_rows(LABELS / "cases.jsonl"):
        text = book(row["source"], row["encoding"])[row["start"] : row["end"]]
        if digest(text) != row["digest"]:
            raise ValueError(f"{row['source']} is not the file that was labelled.")
        if not is_test_text(text):
            yield {**row, "text": text}


def main(
    data: Path = typer.Argument(help="The folder of public corpora, or your own labelled file."),
    out: Path = typer.Argument(help="A folder for the three files."),
) -> None:
    if data.is_dir():
        rows = list(labelled_passages(data))
    else:
        rows = [{"split": "train" if n % 10 else "dev", **r} for n, r in enumerate(read_rows(data))]
    written = read_rows(LABELS / "cases_written.jsonl")
    rows += [{**row, "split": "train", "weight": _WRITTEN_WEIGHT} for row in written]
    for split in ("train", "dev", "test"):
        write_rows(out / f"{split}.jsonl", (row for row in rows if row["split"] == split))


if __name__ == "__main__":
    run(main)
