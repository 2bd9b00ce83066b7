"""Labelled passages: as pointers into the public corpora, as JSON lines, and as Examples."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from pydantic import TypeAdapter
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.quantities.results import (
    GOLD_NAMES,
    GOLD_QUANTITIES,
    UNANNOTATED,
    LabelledQuantity,
)
from tcm_spacy.components.quantities.training.sources import read_texts
from tcm_spacy.io.readers import InputError
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import parse_rows, read_rows

# "text", "quantities" (the fields of LabelledQuantity), and perhaps "names", "unannotated"
# and "genre".
Labelled = dict[str, Any]

_QUANTITIES = TypeAdapter(list[LabelledQuantity])


def _checked(passage: Labelled) -> Labelled:
    size, rows = len(passage["text"]), _QUANTITIES.validate_python(passage["quantities"])
    spans = [span for row in rows for span in (row.span, *row.entities)]
    if not all(0 <= start < end <= size for start, end in spans):
        raise InputError("a span is empty or lies outside the text")
    return passage


def read_labelled(path: Path) -> list[Labelled]:
    form = '{"text": ..., "quantities": [{"span": [start, end], "entities": [[start, end]]}]}'
    return parse_rows(path, _checked, form)


def follow_pointers(path: Path, corpora: Path) -> Iterator[Labelled]:
    """Join labels that were stored without their text to the corpus files that hold it."""
    rows_of = cache(read_texts)
    for pointer in read_rows(path):
        text = rows_of(corpora / pointer["file"])[pointer["row"]][pointer["start"] : pointer["end"]]
        if digest(text) != pointer["digest"]:
            raise ValueError(f"{corpora / pointer['file']} is not the file that {path} labels.")
        yield {**pointer, "text": text}


def to_example(nlp: Language, passage: Labelled) -> Example:
    reference = Doc(nlp.vocab, [passage["text"]], [False])
    GOLD_QUANTITIES.write(reference, _QUANTITIES.validate_python(passage["quantities"]))
    GOLD_NAMES.write(reference, [tuple(span) for span in passage.get("names", ())])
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
