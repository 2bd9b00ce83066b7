"""Read dependency treebanks in the CoNLL-U format."""

from collections.abc import Iterator
from pathlib import Path

from tcm_spacy.text.tables import read_text

Word = tuple[str, int, str]  # form, index of the head (its own at the root), relation


def read_conllu(path: Path) -> Iterator[list[Word]]:
    for block in read_text(path).replace("\r\n", "\n").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        rows = [row for row in rows if row[0].isdigit() and len(row) == 10]
        if rows:
            yield [
                ("".join(row[1].split()), int(row[6]) - 1 if row[6] != "0" else index, row[7])
                for index, row in enumerate(rows)
            ]
