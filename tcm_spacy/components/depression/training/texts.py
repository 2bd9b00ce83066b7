"""Labelled texts on disk, and the clauses that they are learnt from."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from tcm_spacy.components.depression.candidates import CLAUSE
from tcm_spacy.components.depression.results import LabelledText
from tcm_spacy.io.readers import InputError
from tcm_spacy.text.folding import fold
from tcm_spacy.training.rows import Row, parse_rows

ROW_FORM = '{"text": ..., "labels": [{"start", "end", "category"}]}'
_MENTIONS = ("affirmed", "denied", "supposed", "other", "unsure", "mentioned")
_ROW = TypeAdapter(LabelledText)


def parse_text(row: Row) -> LabelledText:
    item = _ROW.validate_python(row)
    if not all(0 <= label.start < label.end <= len(item.text) for label in item.labels):
        raise InputError("a label's offsets lie outside the text")
    if any(label.mention not in _MENTIONS for label in item.labels):
        raise InputError(f"a label's mention is none of {', '.join(_MENTIONS)}")
    return item


def read_texts(path: Path) -> list[LabelledText]:
    return parse_rows(path, parse_text, ROW_FORM)


def clauses_in(texts: Iterable[str]) -> list[str]:
    """The folded clauses of unlabelled texts, with their repeats."""
    return [clause for text in texts for clause in CLAUSE.findall(fold(text))]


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
