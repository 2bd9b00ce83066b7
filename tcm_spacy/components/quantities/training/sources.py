"""Cut the public corpora into short passages that hold a number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tcm_spacy.core.extras import needs
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import is_test_text
from tcm_spacy.training.rows import read_rows

SOURCES = {
    "notes": ["quantity/yidu_s4k/*.json", "syndrome/tcm_sd_500/*.json"],
    "reports": ["quantity/tumour_size/*.xlsx"],
    "modern": ["corpus/yian_modern/*.txt"],
    "classical": ["corpus/yian_classical/*.txt", "corpus/ckcest_cases/train.txt"],
    "online": ["depression/internal_medicine/*.csv"],
}
MAX_PASSAGE = 260

_SENTENCE = re.compile(r"[^。|]+。?")
_BOOK_SENTENCE = re.compile(r"(?:[^。\n]|\n(?!\n)|(?<=[钱分两克])。)+。?")
_NUMBER = re.compile(r"\d|[一二三四五六七八九十][钱分两片枚克]|钱半")


@dataclass(frozen=True)
class Passage:
    """A stretch of row `row` of a corpus file; a book is a single row."""

    genre: str
    file: str
    row: int
    start: int
    text: str


def read_texts(path: Path) -> list[str]:
    """The texts of one corpus file."""
    if path.suffix == ".xlsx":
        with needs("train"):
            from python_calamine import CalamineWorkbook

        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        return [str(row[0]) for row in sheet[1:]]
    if path.suffix == ".csv":
        return [f"{row['ask']}\n\n{row['answer']}" for row in read_rows(path)]
    if path.suffix == ".json":
        return [row["input"] if "input" in row else row["text"] for row in read_rows(path)]
    text = read_text(path)
    return text.split("\n") if path.parent.name == "ckcest_cases" else [text]


def cut_passages(text: str) -> Iterator[tuple[int, str]]:
    """The sentences of a text that hold a number, each with its offset."""
    for match in (_BOOK_SENTENCE if "\n" in text else _SENTENCE).finditer(text):
        sentence = match[0].strip()
        if 6 <= len(sentence) <= MAX_PASSAGE and _NUMBER.search(sentence):
            yield match.start() + match[0].index(sentence), sentence


def read_passages(corpora: Path) -> Iterator[Passage]:
    """Every distinct passage, less those that stand in or beside a test passage."""
    seen = set()
    for genre, patterns in SOURCES.items():
        for path in sorted(path for pattern in patterns for path in corpora.glob(pattern)):
            file = path.relative_to(corpora).as_posix()
            for row, text in enumerate(read_texts(path)):
                for start, sentence in cut_passages(text):
                    # A short sentence has no fingerprint without its neighbours.
                    around = text[max(0, start - 30) : start + len(sentence) + 30]
                    if sentence not in seen and not is_test_text(around):
                        seen.add(sentence)
                        yield Passage(genre, file, row, start, sentence)
