"""Build an unlabelled corpus from books and exports, split 8:1:1 by case."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import typer

from tcm_spacy.io.drafts import drafted
from tcm_spacy.io.readers import Record, read_records
from tcm_spacy.text.folding import HAN, fold
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import digest, is_test_text
from tcm_spacy.training.pretraining.cleaning import book_cases, clean

SPLITS = ("train",) * 8 + ("dev", "test")
BOOKS = (".txt", ".md", ".html")
SUFFIXES = (*BOOKS, ".jsonl", ".csv", ".tsv", ".xlsx", ".xls", ".parquet")
MIN_HAN = 15
# A case is a duplicate when this share of it stands, clause for clause, in earlier ones.
DUPLICATE_SHARE = 0.8

_PUBLIC_TEST = "ckcest_cases/val.txt"  # tcm_intent is tested on these
_HAN = re.compile(f"[{HAN}]")
_CLAUSE = re.compile(r"[^\W_]+")


class SeenText:
    """Remembers pairs of neighbouring clauses, so that a retyped or reprinted case is known."""

    def __init__(self) -> None:
        self._pairs: set[int] = set()

    def add(self, text: str) -> bool:
        """Remember the text, and say whether it was new."""
        clauses = _CLAUSE.findall(fold(text))
        pairs = [a + b for a, b in pairwise(clauses)] or clauses
        seen = sum(len(pair) for pair in pairs if hash(pair) in self._pairs)
        self._pairs.update(map(hash, pairs))
        return seen < DUPLICATE_SHARE * sum(map(len, pairs))


def _files(sources: Iterable[Path]) -> Iterator[Path]:
    for source in sources:
        if source.is_dir():
            yield from sorted(p for p in source.rglob("*") if p.suffix.lower() in SUFFIXES)
        elif not source.exists():
            raise ValueError(f"{source} does not exist.")
        elif source.suffix.lower() not in SUFFIXES:
            raise ValueError(f"{source} is none of these kinds: {', '.join(SUFFIXES)}.")
        else:
            yield source


def _export_texts(path: Path, columns: Sequence[str]) -> Iterator[str]:
    for record in read_records(path, text_columns=columns):
        if isinstance(record, Record):
            yield record.text
        else:
            print(f"Left out {path}, row {record.row}: {record.reason}", file=sys.stderr)


def read_cases(path: Path, columns: Sequence[str] = ()) -> Iterator[str]:
    """The cleaned cases of a file: the rows of an export, or the cases found in a book."""
    if path.suffix.lower() not in BOOKS:
        return map(clean, _export_texts(path, columns))
    text = read_text(path)
    lines = [line for line in map(str.strip, text.split("\n")) if line]
    if all("\t" in line for line in lines):  # an export without a header: label, tab, case
        return (clean(max(line.split("\t"), key=len)) for line in lines)
    return book_cases(text)


def build_corpus(
    sources: Sequence[Path],
    out: Path,
    *,
    columns: Sequence[str] = (),
    leave_out: Sequence[Path] = (),
) -> Counter[str]:
    """Write train, dev and test.jsonl under `out`, and count the cases kept and dropped.

    A case's split follows from its text alone, so that adding a book moves no other case.
    """
    seen = SeenText()
    for path in _files(leave_out):
        for case in read_cases(path, columns):
            seen.add(case)
    skipped = {p.resolve() for p in [*_files(leave_out), *(out / f"{s}.jsonl" for s in SPLITS)]}
    paths = [path for path in _files(sources) if path.resolve() not in skipped]
    counts: Counter[str] = Counter()
    # A run that fails leaves the last corpus as it was.
    with drafted(out) as draft:
        draft.mkdir()
        with ExitStack() as stack:
            files = {
                split: stack.enter_context(
                    Path(draft, f"{split}.jsonl").open("w", encoding="utf-8")
                )
                for split in set(SPLITS)
            }
            for path in paths:
                for case in read_cases(path, columns):
                    fate = _fate(case, seen)
                    counts[fate] += 1
                    if fate in files:
                        counts["characters"] += len(case)
                        row = {"text": case, "source": f"{path.resolve().parent.name}/{path.name}"}
                        print(json.dumps(row, ensure_ascii=False), file=files[fate])
        if not counts["characters"]:
            dropped = ", ".join(f"{count} {fate}" for fate, count in counts.items()) or "no text"
            raise ValueError(f"The corpus is empty: {len(paths)} files read, with {dropped}.")
    return counts


def _fate(case: str, seen: SeenText) -> str:
    if len(_HAN.findall(case)) < MIN_HAN:
        return "too short"
    if is_test_text(case):
        return "held out"
    if not seen.add(case):
        return "duplicate"
    return SPLITS[int(digest(case), 16) % len(SPLITS)]


def main(
    sources: list[Path] = typer.Argument(help="Files or folders."),
    out: Path = typer.Argument(help="A folder for the three splits."),
    text_column: list[str] = typer.Option([], help="A column of an export's text."),
    leave_out: list[Path] = typer.Option([], help="Drop the cases of this file."),
) -> None:
    """Clean books and exports into unlabelled cases: train.jsonl, dev.jsonl and test.jsonl."""
    left_out = [*leave_out, *(path for s in sources if (path := s / _PUBLIC_TEST).exists())]
    print(json.dumps(build_corpus(sources, out, columns=text_column, leave_out=left_out)))
