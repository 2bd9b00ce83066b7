"""Accuracy and calibration of intent matchers, beside character TF-IDF with an SVM.

python -m tcm_spacy.components.intent.training.evaluate DATA MODEL...

Scores test.jsonl, or tune.jsonl where the data has no test set. A null counts as wrong.
"""

from pathlib import Path

import numpy as np
import spacy
import typer

from tcm_spacy.components.intent.embedding import training_query
from tcm_spacy.components.intent.results import Intent
from tcm_spacy.components.intent.training.calibrate import folded
from tcm_spacy.components.intent.training.ensemble import with_labels
from tcm_spacy.components.intent.training.tfidf import fit_tfidf
from tcm_spacy.training.command import run, use_device
from tcm_spacy.training.rows import Row, read_rows

_BINS = 10


def calibration_error(scores: list[float], right: list[bool]) -> float:
    """The mean gap between score and accuracy, over ten bins of equal width."""
    bins = np.minimum(np.array(scores) * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, np.subtract(scores, right))).sum() / max(len(scores), 1))


def figures(intents: list[Intent | None], rows: list[Row]) -> dict[str, float]:
    answered = [(i, row["label"]) for i, row in zip(intents, rows, strict=True) if i]
    right = [intent.label == label for intent, label in answered]
    listed = [label in (i.label, *(a.label for a in i.alternatives[:2])) for i, label in answered]
    return {
        "accuracy": sum(right) / len(rows),
        "in the first three": sum(listed) / len(rows),
        "null": 1 - len(answered) / len(rows),
        "calibration error": calibration_error([intent.score for intent, _ in answered], right),
    }


def tfidf_accuracy(train: list[Row], model_labelled: list[Row], test: list[Row]) -> float:
    found = fit_tfidf(folded(train), model_labelled).predict(
        [training_query(row["text"]) for row in test]
    )
    return float(np.mean(found == [row["label"] for row in test]))


def main(
    data: Path = typer.Argument(help="The folder that `convert` wrote."),
    models: list[str] = typer.Argument(),
    labels: Path = typer.Option("assets/labels/intent_queries.jsonl", help="For the corpora."),
    gpu_id: int = -1,
) -> None:
    use_device(gpu_id)
    rows = read_rows(data / "test.jsonl") or read_rows(data / "tune.jsonl")
    train = read_rows(data / "train.jsonl")
    queries = with_labels(read_rows(data / "unlabelled.jsonl"), labels)
    alone = tfidf_accuracy(train, [], rows)
    helped = tfidf_accuracy(train, [row for row in queries if "label" in row], rows)
    print(f"{len(rows)} queries. TF-IDF + SVM: {alone:.3f}; with model-labelled ones: {helped:.3f}")
    for model in models:
        nlp = spacy.load(model, enable=["tcm_intent"])
        found = figures([doc._.intent for doc in nlp.pipe(row["text"] for row in rows)], rows)
        print(f"{model}:", ", ".join(f"{name} {value:.3f}" for name, value in found.items()))


if __name__ == "__main__":
    run(main)
