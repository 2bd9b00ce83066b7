"""Finish a trained matcher: its gate, early exit and temperature, and added intents' scores.

python -m tcm_spacy.components.intent.training.calibrate DATA MODEL OUT [--added FILE]
"""

import random
from pathlib import Path

import numpy as np
import spacy
import torch
import typer
from numpy.typing import NDArray
from spacy.util import minibatch
from torch.nn import functional as F

from tcm_spacy.components.intent.component import IntentMatcher, trained_matcher
from tcm_spacy.components.intent.examples import evidence
from tcm_spacy.components.intent.keywords import fit_rarity
from tcm_spacy.components.intent.question import find_candidate
from tcm_spacy.components.intent.training.early_exit import fit_early_exit
from tcm_spacy.components.intent.training.gate import fit_gate
from tcm_spacy.components.intent.training.rows import read_labelled
from tcm_spacy.core.extras import needs
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import Row, read_rows
from tcm_spacy.training.saving import save_pipeline

# The share of all queries that an added intent is taken to have.
ADDED_PRIOR = 0.04
_EPISODE_SHOTS = (1, 1, 2, 2, 3, 3, 4, 5, 6)
_LABELLED_REPEATS = 3  # beside the queries that the teachers labelled
_CLUSTERS = 256
_KEPT_ENTRIES = 384


def folded(rows: list[Row]) -> list[Row]:
    """The rows that hold a query, as the model reads it."""
    return [{**row, "text": found.query} for row in rows if (found := find_candidate(row["text"]))]


def by_label(rows: list[Row]) -> dict[str, list[str]]:
    texts: dict[str, list[str]] = {}
    for row in rows:
        texts.setdefault(row["label"], []).append(row["text"])
    return texts


def fit_temperature(matcher: IntentMatcher, tune: list[Row]) -> float:
    """The temperature under which held-out labels are likeliest."""
    matcher.check_labels(row["label"] for row in tune)
    gold = torch.tensor([matcher.labels.index(row["label"]) for row in tune])
    logits = matcher.probabilities([row["text"] for row in tune]).cpu().clamp_min(1e-30).log()
    scales = np.geomspace(0.25, 4, 81).tolist()
    best = min(scales, key=lambda scale: F.cross_entropy(logits / scale, gold).item())
    return round(best * matcher.cfg.get("temperature", 1.0), 3)


def fit_usual(matcher: IntentMatcher, queries: list[str]) -> dict[str, NDArray]:
    """Cluster ordinary queries, and keep the largest entries of each cluster's centre."""
    with needs("train"):
        from scipy.sparse import csr_matrix, vstack
        from sklearn.cluster import KMeans

    queries = sorted(set(queries))
    chunks = (matcher.comparable(chunk).cpu().numpy() for chunk in minibatch(queries, 512))
    clusters = KMeans(
        min(_CLUSTERS, len(queries) // 8 + 1), init="random", max_iter=10, n_init=1, random_state=0
    )
    centres = clusters.fit(vstack([csr_matrix(chunk) for chunk in chunks])).cluster_centers_
    columns = np.argsort(-np.abs(centres), axis=1)[:, :_KEPT_ENTRIES]
    values = np.take_along_axis(centres, columns, axis=1)
    return {"usual_values": values.astype(np.float16), "usual_columns": columns.astype(np.uint16)}


def fit_added_weights(matcher: IntentMatcher, added: list[Row], tune: list[Row]) -> list[float]:
    """Add each intent from a few of its rows, and learn to tell its other rows from `tune`."""
    with needs("train"):
        from sklearn.linear_model import LogisticRegression

    rng = random.Random(0)
    others = matcher.comparable([row["text"] for row in tune])
    episodes = [
        (label, rng.sample(texts, len(texts)), shots)
        for label, texts in by_label(added).items()
        for shots in _EPISODE_SHOTS
        if shots < len(texts)
    ]
    if not episodes:
        raise ValueError("Calibrating added intents needs two queries or more for one of them.")
    intents = matcher.describe((label, texts[:shots]) for label, texts, shots in episodes)
    positive = [
        evidence(matcher.comparable(texts[shots:]), intents._replace(examples=[examples]))[:, 0]
        for examples, (_, texts, shots) in zip(intents.examples, episodes, strict=True)
    ]
    yes, no = (
        torch.cat(positive).cpu().numpy(),
        evidence(others, intents).flatten(0, 1).cpu().numpy(),
    )
    weight = ADDED_PRIOR / (1 - ADDED_PRIOR) * len(no) / len(yes)
    model = LogisticRegression(C=10, fit_intercept=False, class_weight={0: 1, 1: weight})
    model.fit(np.concatenate([yes, no]), [1] * len(yes) + [0] * len(no))
    return [round(float(value), 3) for value in model.coef_[0]]


def calibrate(matcher: IntentMatcher, data: Path, added: Path | None) -> None:
    tune = folded(read_rows(data / "tune.jsonl"))
    real = [row for row in read_rows(data / "unlabelled.jsonl") if row["real"]]
    labelled = folded(read_rows(data / "train.jsonl"))
    train = [row["text"] for row in labelled]
    unlabelled = [row["text"] for row in real]
    if (ensemble := data / "ensemble.jsonl").exists():
        known = [{"text": row["text"], "cats": {row["label"]: 1.0}} for row in labelled]
        rows = read_rows(ensemble) + known * _LABELLED_REPEATS
        matcher.tables["early_exit"] = fit_early_exit(rows, matcher.trained_labels)
    matcher.cfg["temperature"] = fit_temperature(matcher, tune)
    matcher.tables["rarity"] = fit_rarity(train + unlabelled)
    matcher.tables.update(fit_usual(matcher, train))
    if added:
        rows = folded(read_labelled(added))
        matcher.cfg["added_weights"] = fit_added_weights(matcher, rows, tune)
    if statements := [row["text"] for row in read_rows(data / "statements.jsonl")]:
        matcher.tables["gate"] = fit_gate(train, unlabelled, statements)


def main(
    data: Path = typer.Argument(help="The folder that `convert` wrote."),
    model: Path = typer.Argument(),
    out: Path = typer.Argument(),
    added: Path | None = typer.Option(None, help="Labelled queries of intents not trained on."),
) -> None:
    nlp = spacy.load(model)
    calibrate(trained_matcher(nlp), data, added)
    save_pipeline(nlp, out)


if __name__ == "__main__":
    run(main)
