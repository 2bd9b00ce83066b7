"""Labelled passages: as pointers into the public corpora, as JSON lines, and as Examples."""

import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from pydantic import TypeAdapter, ValidationError
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.results.quantities import GOLD_QUANTITIES, UNANNOTATED
from tcm_spacy.schema.quantities import LabelledQuantity
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.quantities.sources import read_texts

# "text", "quantities" (the fields of LabelledQuantity), and perhaps "unannotated" and "genre".
Labelled = dict[str, Any]

_QUANTITIES = TypeAdapter(list[LabelledQuantity])


def read_labelled(path: Path) -> list[Labelled]:
    """The passages of a JSON lines file, checked."""
    passages = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            passage = json.loads(line)
            size, rows = len(passage["text"]), _QUANTITIES.validate_python(passage["quantities"])
        except (ValueError, KeyError, TypeError, ValidationError):
            raise ValueError(
                f'{path}, line {number}: expected {{"text": ..., "quantities": '
                '[{"span": [start, end], "entities": [[start, end]]}]}.'
            ) from None
        spans = [span for row in rows for span in (row.span, row.unit, *row.entities) if span]
        if not all(0 <= start < end <= size for start, end in spans):
            raise ValueError(f"{path}, line {number}: a span is empty or lies outside the text.")
        passages.append(passage)
    return passages


def write_labelled(path: Path, passages: Iterable[Labelled]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(p, ensure_ascii=False) + "\n" for p in passages), "utf-8")


def follow_pointers(path: Path, corpora: Path) -> Iterator[Labelled]:
    """Join labels that were stored without their text to the corpus files that hold it."""
    rows_of = cache(read_texts)
    for line in path.read_text("utf-8").splitlines():
        pointer = json.loads(line)
        text = rows_of(corpora / pointer["file"])[pointer["row"]][pointer["start"] : pointer["end"]]
        if digest(text) != pointer["digest"]:
            raise ValueError(f"{corpora / pointer['file']} is not the file that {path} labels.")
        yield {**pointer, "text": text}


def to_example(nlp: Language, passage: Labelled) -> Example:
    reference = Doc(nlp.vocab, [passage["text"]], [False])
    GOLD_QUANTITIES.write(reference, _QUANTITIES.validate_python(passage["quantities"]))
    UNANNOTATED.write(reference, [tuple(span) for span in passage.get("unannotated", ())])
    return Example(nlp.make_doc(passage["text"]), reference)


def read_examples(path: Path, nlp: Language, *, host: str | None = None) -> Iterator[Example]:
    """With a `host` pipeline, each text comes with that pipeline's tokens and parse."""
    for passage in read_labelled(path):
        if passage["text"]:
            example = to_example(nlp, passage)
            if host:
                parsed = _loaded(host)(passage["text"]).to_bytes(exclude=["tensor", "user_data"])
                example = Example(Doc(nlp.vocab).from_bytes(parsed), example.reference)
            yield example


_loaded = cache(spacy.load)
