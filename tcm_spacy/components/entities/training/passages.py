"""Case-record passages: those that are model-labelled, and those labelled weakly by the lexicon."""

import random
from collections.abc import Iterator
from pathlib import Path

from tcm_spacy.components.entities.training.labelled import Labelled, checked
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import ENTITY_LABELS
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import read_rows

_TEXT_KEYS = {"tcm_sd_500": "input", "internal_medicine": "ask"}


def source_texts(corpora: Path, source: str) -> list[str]:
    """The rows that pointers count: one for a book, else the records of the file."""
    path = corpora / source
    if path.suffix == ".txt":
        encoding = "gb18030" if path.parent.name.startswith("yian_") else "utf-8"
        return [path.read_bytes().decode(encoding, "replace")]
    return [row[_TEXT_KEYS.get(path.parent.name, "text")] for row in read_rows(path)]


def labelled_passages(corpora: Path, labels: Path, split: str) -> Iterator[Labelled]:
    """Join the stored labels, which hold no text, to the passages that they point at."""
    texts: dict[str, list[str]] = {}
    for row in read_rows(labels):
        if row["split"] != split:
            continue
        if row["source"] not in texts:
            texts[row["source"]] = source_texts(corpora, row["source"])
        text = texts[row["source"]][row["row"]][row["start"] : row["end"]]
        if digest(text) != row["digest"]:
            raise ValueError(f"{row['source']} is not the version that was labelled.")
        yield checked(Labelled(text, [(start, end, label) for start, end, label in row["spans"]]))


_WEAK_LABELS = {
    **{label: label for label in ENTITY_LABELS},
    "SYMPTOM": "SYMPTOM|DISEASE",
    "DISEASE": "DISEASE|SYMPTOM",
    "PRINCIPLE": "PRINCIPLE|EFFICACY",
}


def weak_passages(texts: list[str], count: int) -> list[Labelled]:
    """Sentences with their lexicon matches; anything else in them is unknown.

    A match counts only where it is a herb or fills its clause, since elsewhere it may be a
    part of a longer mention.
    """
    found: list[Labelled] = []
    for text in random.Random(0).sample(texts, len(texts)):
        whole = Analysis(text)
        for start, end in whole.sentences:
            if 20 <= end - start <= 200:
                sentence = Analysis(text[start:end])
                spans = [
                    (first, last, _WEAK_LABELS[label])
                    for first, last, label, _ in sentence.terms
                    if label in _WEAK_LABELS
                    and not sentence.text[first - 1 : first].isalpha()
                    and (label == "HERB" or not sentence.text[last : last + 1].isalpha())
                ]
                if len(spans) >= 3:
                    found.append(Labelled(sentence.text, spans, ENTITY_LABELS))
        if len(found) >= count:
            break
    return found[:count]
