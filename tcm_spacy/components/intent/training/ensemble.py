"""Label the unlabelled queries for the default network, with unlike models and a reader's labels.

python -m tcm_spacy.components.intent.training.ensemble DATA RECURRENT [--transformer MODEL]

Writes two files in DATA. model_labelled.jsonl, for the transformer, has only the queries that a
language model wrote or labelled. ensemble.jsonl, for the default network, has every query.
"""

from pathlib import Path

import numpy as np
import typer
from numpy.typing import NDArray

from tcm_spacy.components.intent.training.calibrate import folded
from tcm_spacy.components.intent.training.distil import (
    labelled_rows,
    teacher_probabilities,
    with_paraphrases,
)
from tcm_spacy.components.intent.training.tfidf import fit_tfidf, tfidf_probabilities
from tcm_spacy.training.command import run, use_device
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import Row, read_rows, write_rows

# The shares of the recurrent network, TF-IDF and the transformer.
_SHARES = 0.4, 0.2, 0.4
# A language model's labels agree with the publishers' no better than the ensemble's do.
_LABEL_SHARE = 0.5
_LABELLED_REPEATS, _DOUBTFUL_REPEATS = 5, 2


def with_labels(unlabelled: list[Row], pointers: Path) -> list[Row]:
    """Give a "label" to each query that a file of {"digest", "label"} rows points at."""
    labels = {row["digest"]: row["label"] for row in read_rows(pointers)}
    return [
        {**row, "label": label} if (label := labels.get(digest(row["text"]))) else row
        for row in unlabelled
    ]


def write_ensemble(
    data: Path,
    queries: list[Row],
    labels: list[str],
    cheap: NDArray,
    transformer: dict[int, NDArray],
) -> None:
    """Blend all opinions, and write both files.

    Args:
        data: The folder that `convert` wrote.
        queries: Rows with a "text", of which some have a language model's "label".
        labels: The intents, in the order of the probabilities.
        cheap: The probabilities [query, intent] from the recurrent network and TF-IDF together.
        transformer: The transformer's probabilities for the doubtful queries, by their index.
    """
    scores, repeats = cheap.copy(), np.ones(len(queries), int)
    for index, own in transformer.items():
        scores[index] += _SHARES[2] * (own - scores[index])
        repeats[index] = _DOUBTFUL_REPEATS
    labelled = [index for index, row in enumerate(queries) if row.get("label") in labels]
    for index in labelled:
        scores[index] *= 1 - _LABEL_SHARE
        scores[index, labels.index(queries[index]["label"])] += _LABEL_SHARE
    repeats[labelled] = _LABELLED_REPEATS
    rows = labelled_rows(queries, labels, scores)
    write_rows(data / "model_labelled.jsonl", [rows[index] for index in labelled])
    rows = with_paraphrases(data, rows)
    write_rows(data / "ensemble.jsonl", [rows[at] for at in np.arange(len(rows)).repeat(repeats)])


def main(
    data: Path = typer.Argument(help="The folder that `convert` wrote."),
    recurrent: Path = typer.Argument(help="A pipeline from configs/intent_recurrent.cfg."),
    transformer: Path | None = typer.Option(None, help="A slower and better pipeline."),
    doubtful: int = typer.Option(45_000, min=1, help="How many queries the transformer labels."),
    labels: Path = typer.Option("assets/labels/intent_queries.jsonl", help="For the corpora."),
    gpu_id: int = -1,
) -> None:
    use_device(gpu_id)
    queries = with_labels(read_rows(data / "unlabelled.jsonl"), labels)
    texts = [row["text"] for row in queries]
    names, scores = teacher_probabilities(recurrent, texts)
    model_labelled = [row for row in queries if row.get("label") in names]
    linear = fit_tfidf(folded(read_rows(data / "train.jsonl")), model_labelled)
    cheap = np.average([scores, tfidf_probabilities(linear, texts, names)], 0, _SHARES[:2])
    answers = {}
    if transformer:
        chosen = cheap.max(axis=1).argsort()[:doubtful].tolist()
        own_names, scores = teacher_probabilities(transformer, [texts[index] for index in chosen])
        if own_names != names:
            raise ValueError("The two pipelines were trained on different intents.")
        answers = dict(zip(chosen, scores, strict=True))
    write_ensemble(data, queries, names, cheap, answers)


if __name__ == "__main__":
    run(main)
