"""Labelled cases as spaCy examples."""

import random
from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.cases.results import GOLD_MARKS
from tcm_spacy.components.cases.training.variation import Passage, Variation
from tcm_spacy.training.rows import Row, parse_rows


def read_passages(path: Path) -> list[Passage]:
    return parse_rows(path, _passage, '{"text": ..., "marks": [[start, end, label], ...]}')


def _passage(row: Row) -> Passage:
    marks = sorted((start, end, label) for start, end, label in row["marks"])
    if not all(0 <= start <= end <= len(row["text"]) for start, end, _ in marks):
        raise ValueError("a mark lies outside its text")
    return Passage(row["text"], marks, row.get("weight", 1.0))


def read_examples(nlp: Language, path: str | None, varied: bool) -> Iterator[Example]:
    if path is None:
        raise ValueError("There is no data for tcm_cases. Set --paths.train and --paths.dev.")
    passages = read_passages(Path(path))
    if not passages:
        raise ValueError(f"{path} holds no labelled cases.")
    for passage in Variation(passages, random.Random(random.random())) if varied else passages:
        if passage.text.strip():
            # The tagger reads characters, so cutting words would only cost time.
            reference = Doc(nlp.vocab, [passage.text], [False])
            GOLD_MARKS.write(reference, passage.marks)
            yield Example(Doc(nlp.vocab, [passage.text], [False]), reference)
