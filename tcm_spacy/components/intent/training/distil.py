"""Label the unlabelled queries with the mean of one or more trained teachers.

python -m tcm_spacy.components.intent.training.distil DATA TEACHERS [--gpu-id 0]

Writes two files in DATA. self_training.jsonl, for a transformer, has the real queries and as many
others. distilled.jsonl, for the recurrent network, has them all, some with a paraphrase.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import spacy
import typer
from numpy.typing import NDArray

from tcm_spacy.components.intent.component import trained_matcher
from tcm_spacy.components.intent.question import plain
from tcm_spacy.components.intent.training.variations import Variations
from tcm_spacy.training.command import run, use_device
from tcm_spacy.training.rows import Row, read_rows, write_rows

PARAPHRASED_SHARE = 0.3


def teacher_probabilities(teacher: Path, texts: Sequence[str]) -> tuple[list[str], NDArray]:
    matcher = trained_matcher(spacy.load(teacher))
    return list(matcher.labels), matcher.probabilities(texts).cpu().numpy()


def labelled_rows(unlabelled: list[Row], labels: list[str], probabilities: NDArray) -> list[Row]:
    rounded = probabilities.astype(float).round(3).tolist()
    return [
        {"text": row["text"], "cats": dict(zip(labels, scores, strict=True))}
        for row, scores in zip(unlabelled, rounded, strict=True)
    ]


def write_self_training(data: Path, unlabelled: list[Row], rows: list[Row]) -> None:
    real = sum(row["real"] for row in unlabelled)
    write_rows(data / "self_training.jsonl", rows[: 2 * real or None])


def with_paraphrases(data: Path, rows: list[Row]) -> list[Row]:
    """Give some rows a "paraphrase": the query, or a human rewording of it, with other topics."""
    rng = random.Random(0)
    reworded = {}
    for pair in read_rows(data / "paraphrases.jsonl"):
        reworded[pair["text"]], reworded[pair["paraphrase"]] = pair["paraphrase"], pair["text"]
    variations = Variations([plain(row["text"]) for row in read_rows(data / "train.jsonl")], rng)

    def with_paraphrase(row: Row) -> Row:
        if row["text"] not in reworded and rng.random() > PARAPHRASED_SHARE:
            return row
        text = reworded.get(row["text"]) or row["text"]
        return {**row, "paraphrase": variations.with_other_topics(text)}

    return [with_paraphrase(row) for row in rows]


def main(
    data: Path = typer.Argument(help="The folder that `convert` wrote."),
    teachers: Path = typer.Argument(help="A pipeline, or a folder of training runs."),
    gpu_id: int = -1,
) -> None:
    use_device(gpu_id)
    unlabelled = read_rows(data / "unlabelled.jsonl")
    texts = [row["text"] for row in unlabelled]
    folders = sorted(teachers.glob("*/model-last")) or [teachers]
    answers = [teacher_probabilities(folder, texts) for folder in folders]
    if any(names != answers[0][0] for names, _ in answers):
        raise ValueError("The teachers were trained on different intents.")
    rows = labelled_rows(unlabelled, answers[0][0], np.mean([p for _, p in answers], axis=0))
    write_self_training(data, unlabelled, rows)
    write_rows(data / "distilled.jsonl", with_paraphrases(data, rows))


if __name__ == "__main__":
    run(main)
