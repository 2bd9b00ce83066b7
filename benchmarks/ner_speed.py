"""Characters a second of the tokenizer and `tcm_ner`, on one thread, for several models.

python benchmarks/ner_speed.py TEXTS.jsonl MODEL...

A MODEL is a trained pipeline or a config. A config is timed untrained, which for a transformer
makes no difference. Ratios are to the last MODEL.
"""

import time
from itertools import islice
from pathlib import Path

import spacy
import srsly
import torch
import typer
from spacy.language import Language
from spacy.training import Example
from spacy.util import load_config, load_model_from_config

from tcm_spacy.core.ent_arrays import set_entities
from tcm_spacy.text.labels import ENTITY_LABELS


def load(model: str) -> Language:
    if not model.endswith(".cfg"):
        return spacy.load(model, enable=["tcm_ner"])
    nlp = load_model_from_config(load_config(model, interpolate=True), auto_fill=True)
    text = "痛" * len(ENTITY_LABELS)
    example = Example(nlp.make_doc(text), nlp.make_doc(text))
    set_entities(example.reference, [(i, i + 1, label) for i, label in enumerate(ENTITY_LABELS)])
    nlp.initialize(lambda: [example])
    return nlp


def characters_a_second(nlp: Language, texts: list[str], seconds: float) -> float:
    nlp(texts[0])
    start, done = time.process_time(), 0
    while not done or time.process_time() - start < seconds:
        done += sum(len(text) for text, _ in zip(texts, nlp.pipe(texts), strict=True))
    return done / (time.process_time() - start)


def main(texts: Path, models: list[str], cases: int = 48, seconds: float = 3.0) -> None:
    torch.set_num_threads(1)
    rows = [row["text"] for row in srsly.read_jsonl(texts)]
    sample = list(islice(rows, 0, None, max(len(rows) // cases, 1)))
    speeds = [characters_a_second(load(model), sample, seconds) for model in models]
    print(f"{len(sample)} cases, {sum(map(len, sample)):,} characters")
    for model, speed in zip(models, speeds, strict=True):
        print(f"{model:40} {speed:9,.0f} characters/s {speed / speeds[-1]:7.1f}x")


if __name__ == "__main__":
    typer.run(main)
