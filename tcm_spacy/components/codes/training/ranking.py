"""Fit the ranking of codes to diagnoses that people have coded, and measure it.

The diagnoses are in the format of CHIP-CDN: a JSON list of {"text", "normalized_result"}, where
the result holds names from the table, joined by ##.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer

from tcm_spacy.components.codes.builtin import builtin_code
from tcm_spacy.components.codes.index import Entry, NameIndex
from tcm_spacy.components.codes.ranking import CodeTable
from tcm_spacy.components.codes.user_tables import UserTable
from tcm_spacy.components.codes.wording import names_in, reworded
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.command import run

TUNING = 4500  # CHIP-CDN's later diagnoses are test data
_RAREST = 30  # a feature of fewer candidates than this is left out
_PENALTY, _DENSE_PENALTY = 6.0, 0.05
_SMALLEST_WEIGHT = 0.02


class Diagnosis(NamedTuple):
    text: str
    wordings: set[str]  # of its standard names
    categories: set[str]
    is_single: bool  # whether it has one standard name, which the table lists

    def is_right(self, entry: Entry) -> tuple[bool, bool]:
        """Whether an entry is in the right category, and whether it is the right name."""
        return entry.code[:3] in self.categories, entry.wording in self.wordings


def read_diagnoses(path: Path, rows: Iterable[Sequence[str]]) -> list[Diagnosis]:
    categories = defaultdict(set)
    for code, name in rows:
        categories[name].add(code[:3])
    found = []
    for row in json.loads(read_text(path)):
        names = [name.strip('"') for name in row["normalized_result"].split("##")]
        wordings = {reworded(one) for name in names for one in names_in(name)}
        right = {category for name in names for category in categories.get(name, ())}
        found.append(
            Diagnosis(row["text"], wordings, right, row["normalized_result"] in categories)
        )
    return found


def fit_weights(index: NameIndex, diagnoses: Sequence[Diagnosis]) -> dict[str, float]:
    """Maximise the likelihood of the right category and of the right name, among the candidates."""
    owners, marks = [], []

    def features() -> Iterable[Mapping[str, float]]:
        for number, diagnosis in enumerate(diagnoses):
            for entry, described in index.candidates(diagnosis.text):
                owners.append(number)
                marks.append(diagnosis.is_right(entry))
                yield described

    vectorizer = DictVectorizer(dtype=np.float32)
    matrix = vectorizer.fit_transform(features())
    kept = np.bincount(matrix.indices) >= _RAREST
    names = vectorizer.get_feature_names_out()[kept]
    is_dense = np.array([name[0].isalpha() for name in names])
    # Dense features are large and many, so smaller steps in them speed up the fit.
    matrix, scale = matrix[:, kept], np.where(is_dense, 0.3, 1)
    penalty, owner = np.where(is_dense, _DENSE_PENALTY, _PENALTY), np.array(owners)

    def loss(steps: np.ndarray) -> tuple[float, np.ndarray]:
        weights = steps * scale
        odds = np.exp(np.clip(matrix @ weights, -40, 40))
        total = np.bincount(owner, odds) + 1  # the 1 is the odds that no candidate is right
        value, slope = (penalty * weights**2).sum() / 2, np.zeros_like(odds)
        for right in np.array(marks).T:
            found = np.bincount(owner, odds * right)
            found[found == 0] = 1
            value += np.log(total / found).sum()
            slope += odds / total[owner] - odds * right / found[owner]
        return value, (matrix.T @ slope + penalty * weights) * scale

    start = np.zeros(len(names))
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 70}).x * scale
    pairs = zip(names, fitted.round(3).tolist(), strict=True)
    return {name: weight for name, weight in pairs if abs(weight) >= _SMALLEST_WEIGHT}


def fit(table: Path, diagnoses: Path, output: Path, count: int = TUNING) -> None:
    """Fit the first `count` diagnoses, and write the weights in the format of data/ranking.tsv."""
    rows = UserTable.read("table", table).rows
    weights = fit_weights(NameIndex(rows), read_diagnoses(diagnoses, rows)[:count])
    lines = [f"{weight}\t{name}\n" for name, weight in weights.items()]
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("".join(["# weight\tfeature, as index.py names it\n", *lines]), "utf-8")


def evaluate(table: Path, diagnoses: Path, skip: int = TUNING) -> None:
    """Score the shipped ranking, and character TF-IDF, on all but the first `skip` diagnoses."""
    codes = CodeTable(UserTable.read("table", table).rows)
    every = read_diagnoses(diagnoses, codes.rows)[skip:]
    single = [diagnosis for diagnosis in every if diagnosis.is_single]
    tfidf = TfidfVectorizer(analyzer="char", ngram_range=(1, 2))
    names = tfidf.fit_transform(name for _, name in codes.rows)
    nearest = np.ravel((tfidf.transform(d.text for d in single) @ names.T).argmax(axis=1))
    pairs = zip(single, nearest, strict=True)
    _report("TF-IDF, category", [codes.rows[n][0][:3] in d.categories for d, n in pairs], single)
    ranked = [[m.code[:3] in d.categories for m in codes.ranked(d.text)] for d in single]
    _report("best code, category", [any(right[:1]) for right in ranked], single)
    _report("best ten codes, category", [any(right[:10]) for right in ranked], single)
    for title, some in (("one name", single), ("all", every)):
        given = [(d, m) for d in some if (m := codes.sure(d.text))]
        named = [not d.wordings.isdisjoint(map(reworded, names_in(m.name))) for d, m in given]
        _report(f"entity's code ({title}), name", named, some)
        _report("  category", [m.code[:3] in d.categories for d, m in given], some)
    own = [(d, c) for d in single if (c := builtin_code("icd10", "DISEASE", d.text, d.text))]
    _report("built-in category", [code[0] in d.categories for d, code in own], single)


def _report(title: str, right: Sequence[bool], asked: Sequence[Diagnosis]) -> None:
    share = sum(right) / max(len(right), 1)
    print(f"{title}: {share:.3f} right, of {len(right)} answers to {len(asked)} diagnoses")


if __name__ == "__main__":
    run(fit, evaluate)
