"""Fit the model of a drug's status to labelled sentences, and measure it with the routes.

A label either holds its `text`, or points at a sentence of a public corpus. Its `drugs` are rows
of start, end, status and route.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from tcm_spacy.components.medications.names import whole_names
from tcm_spacy.components.medications.orders import find_orders
from tcm_spacy.components.medications.status import (
    NO_DRUG,
    STATUSES,
    Surroundings,
    Weights,
    features,
    stated_status,
    status_of,
    surroundings,
)
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import read_rows

_FEWEST_SENTENCES = 3  # a rarer feature could be a patient's name, and teaches little
_SMALLEST_WEIGHT = 0.02


class Labelled(NamedTuple):
    around: Surroundings
    found_route: str | None
    status: str
    route: str | None
    sentence: int
    is_written: bool  # or else from a corpus


@cache
def _texts(path: Path) -> list[str]:
    if path.suffix == ".txt":
        text = read_text(path)
        return text.split("\n") if path.parent.name == "ckcest_cases" else [text]
    return [
        f"{row['ask']}\n\n{row['answer']}" if "ask" in row else row.get("input") or row["text"]
        for row in read_rows(path)
    ]


def read_labels(labels: Path, corpora: Path | None, part: str) -> Iterator[Labelled]:
    """The labelled drugs of one part, train or test. Without corpora, only the written ones."""
    for number, row in enumerate(map(json.loads, read_text(labels).splitlines())):
        if row["part"] != part or not (corpora or "text" in row):
            continue
        text = row.get("text")
        if corpora and text is None:
            text = _texts(corpora / row["file"])[row["row"]][row["start"] : row["end"]]
            if digest(text) != row["digest"]:
                raise ValueError(f"{row['file']} is not the file that was labelled.")
        reading = Analysis(text).reading
        drugs = {reading.index(start): rest for start, *rest in row["drugs"]}
        mentions = [(start, reading.index(end), "") for start, (end, *_) in drugs.items()]
        names = whole_names(reading.chars, mentions)
        orders = find_orders(reading.chars, [(name.start, name.after) for name in names])
        for order, around in zip(orders, surroundings(reading.chars, orders), strict=True):
            _, status, route = drugs[min(start for start in drugs if start >= order.start)]
            yield Labelled(around, order.route, status, route, number, "text" in row)


def fit_weights(drugs: Sequence[Labelled], strength: float = 0.3) -> Weights:
    """Fit the drugs that no rule decides. Those of one list count as one.

    The written sentences count double, because the corpora hold few orders and prescriptions.
    """
    drugs = [drug for drug in drugs if not stated_status(drug.around)]
    found = [features(drug.around) for drug in drugs]
    pairs = {(name, d.sentence) for d, names in zip(drugs, found, strict=True) for name in names}
    counts = Counter(name for name, _ in pairs)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {name: 1 for name in names if counts[name] >= _FEWEST_SENTENCES} for names in found
    )
    in_list = Counter((drug.sentence, drug.around[2:]) for drug in drugs)
    model = LogisticRegression(C=strength, fit_intercept=False, max_iter=500)
    shares = [(1 + drug.is_written) / in_list[drug.sentence, drug.around[2:]] for drug in drugs]
    model.fit(matrix, [drug.status for drug in drugs], shares)
    table = np.zeros((matrix.shape[1], len(STATUSES)))
    table[vectorizer.vocabulary_["bias"]] = -99  # for a status that no label has
    table[:, [STATUSES.index(status) for status in model.classes_]] = model.coef_.T.round(2)
    rows = zip(vectorizer.feature_names_, table, strict=True)
    return {name: row for name, row in rows if abs(row).max() >= _SMALLEST_WEIGHT}


def fit(labels: Path, output: Path, corpora: Path | None = None) -> None:
    """Write the weights in the format of data/status.tsv."""
    weights = fit_weights(list(read_labels(labels, corpora, "train")))
    rows = [[*(f"{weight + 0:g}" for weight in row), name] for name, row in weights.items()]
    lines = ["# " + "\t".join([*STATUSES, "feature"]), *map("\t".join, rows)]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("\n".join(lines) + "\n", "utf-8")


def evaluate(labels: Path, corpora: Path | None = None) -> None:
    """Score the shipped weights, the rules alone and the routes, on the labelled names.

    With `corpora`, the real sentences are scored, and without it the written ones.
    """
    every = [d for d in read_labels(labels, corpora, "test") if d.is_written != bool(corpora)]
    drugs = [drug for drug in every if drug.status != NO_DRUG]
    [(commonest, _)] = Counter(drug.status for drug in every).most_common(1)
    for title, right in {
        "status, rules and model": [status_of(d.around) == d.status for d in every],
        "status, rules alone": [(stated_status(d.around) or "current") == d.status for d in every],
        "status, the commonest": [d.status == commonest for d in every],
        "route": [d.found_route == d.route for d in drugs],
        "route, where one is given": [d.found_route == d.route for d in drugs if d.found_route],
        "route, always none": [d.route is None for d in drugs],
    }.items():
        print(f"{title}: {np.mean(right):.3f} of {len(right)}")


if __name__ == "__main__":
    run(fit, evaluate)
