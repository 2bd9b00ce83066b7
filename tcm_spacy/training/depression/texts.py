"""Labelled texts on disk, and the clauses that they are learnt from."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tcm_spacy.clinical.depression.candidates import CLAUSE
from tcm_spacy.schema.depression import LabelledText
from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import read_text

_ROW = TypeAdapter(LabelledText)


def json_lines(path: Path) -> Iterator[tuple[int, str]]:
    lines = enumerate(read_text(path).split("\n"), 1)
    return ((number, line) for number, line in lines if line.strip())


def parse_text(line: str, place: str) -> LabelledText:
    try:
        item = _ROW.validate_json(line)
    except ValidationError:
        raise ValueError(
            f'{place}: expected {{"text": ..., "labels": [{{"start", "end", "category"}}]}}.'
        ) from None
    if not all(0 <= label.start < label.end <= len(item.text) for label in item.labels):
        raise ValueError(f"{place}: a label's offsets lie outside the text.")
    return item


def read_texts(path: Path) -> list[LabelledText]:
    return [parse_text(line, f"{path}, line {number}") for number, line in json_lines(path)]


def write_texts(path: Path, texts: Iterable[LabelledText]) -> None:
    lines = (json.dumps(asdict(item), ensure_ascii=False) + "\n" for item in texts)
    path.write_text("".join(lines), "utf-8")


def clauses_of(texts: Iterable[LabelledText]) -> list[LabelledText]:
    """The distinct folded clauses. A label that crosses punctuation is cut at it."""
    clauses: dict[str, LabelledText] = {}
    for item in texts:
        for clause in CLAUSE.finditer(fold(item.text)):
            start, end = clause.span()
            labels = [
                replace(x, start=max(x.start, start) - start, end=min(x.end, end) - start)
                for x in item.labels
                if x.start < end and start < x.end
            ]
            if clause[0] not in clauses or labels:
                clauses[clause[0]] = LabelledText(clause[0], labels, item.source)
    return list(clauses.values())
