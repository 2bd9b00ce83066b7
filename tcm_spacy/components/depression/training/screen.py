"""Fit the weights behind `screen_score`, and cross-validate them beside boosted trees."""

import json
import random
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import spacy
import typer

from tcm_spacy.components.depression.diagnosis import stated_diagnosis
from tcm_spacy.components.depression.results import DEPRESSION
from tcm_spacy.components.depression.training import corpora
from tcm_spacy.components.depression.training.calibrate import COMPONENT
from tcm_spacy.core.extras import needs
from tcm_spacy.io.readers import InputError, ReadOptions, Record, RecordSource
from tcm_spacy.io.readers.records import cell_of
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run
from tcm_spacy.training.saving import save_pipeline

with needs("train"):
    from scipy.optimize import minimize
    from scipy.special import expit
    from sklearn.ensemble import GradientBoostingClassifier
    from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_predict

FEWEST = 10  # records in each group, for folds inside folds
_YES = {"1", "true", "yes", "y", "是", "有", "阳性"}
_NO = {"0", "false", "no", "n", "否", "无", "阴性"}
_GRID = {"max_depth": [1, 2, 3]}
_FOLDS = StratifiedKFold(5, shuffle=True, random_state=1)
_RESAMPLES = 300
_LEAST_WEIGHT = 0.2  # in log odds: no symptom may lower the score, or leave it as it was
_SHRINKAGE = 1.0  # of the weights towards zero, which a cohort of a few dozen needs


def from_corpora(folder: Path) -> tuple[list[str], list[str]]:
    """Forum posts that state a diagnosis, and internal-medicine questions that never name one."""
    posts = (f"{post.title}。{post.body}" for post in corpora.forum_posts(folder))
    cases = [text for text in posts if stated_diagnosis(Analysis(text))]
    return cases, [text for text in corpora.consultations(folder) if "抑郁" not in text]


def from_table(source: RecordSource, column: str) -> tuple[list[str], list[str]]:
    groups: dict[bool, list[str]] = {True: [], False: []}
    left_out = 0
    for row in source:
        label = fold(cell_of(row, column)) if isinstance(row, Record) else ""
        if not label:
            left_out += 1
        elif label not in _YES | _NO:
            raise InputError(f"{row.source}, row {row.row}: {column} must be 1 or 0 (是 or 否).")
        elif isinstance(row, Record):
            groups[label in _YES].append(row.text)
    if left_out:
        print(f"Left out {left_out} row(s) without a text or a label.")
    return groups[True], groups[False]


def length_matched(cases: Sequence[str], controls: Sequence[str]) -> tuple[list[str], list[str]]:
    """Pair each text of the smaller group with the nearest in length, and cut both to the shorter.

    A longer text mentions more, so without this the score would learn length.
    """
    cases, controls = list(dict.fromkeys(cases)), list(dict.fromkeys(controls))
    if len(cases) > len(controls):
        controls, cases = length_matched(controls, cases)
        return cases, controls
    pool = sorted(controls, key=len)
    matched = []
    for text in cases:
        index = bisect_left(pool, len(text), key=len)
        near = range(max(index - 1, 0), min(index + 1, len(pool)))
        gaps = {at: abs(len(pool[at]) - len(text)) for at in near}
        matched.append(pool.pop(min(gaps, key=gaps.__getitem__)))
    pairs = list(zip(cases, matched, strict=True))
    return [a[: len(b)] for a, b in pairs], [b[: len(a)] for a, b in pairs]


def fit_weights(flags: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A logistic regression with positive weights: one for each class, and then the bias."""
    inputs = np.column_stack([flags, np.ones(len(flags))])
    shrinkage = np.append(np.full(flags.shape[1], _SHRINKAGE), 0)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = inputs @ weights
        loss = (np.logaddexp(0, odds) - truth * odds).sum() + shrinkage @ weights**2 / 2
        return loss, inputs.T @ (expit(odds) - truth) + shrinkage * weights

    bounds = [*[(_LEAST_WEIGHT, None)] * flags.shape[1], (None, None)]
    return minimize(loss_and_gradient, np.ones(len(bounds)), jac=True, bounds=bounds).x


def _search() -> GridSearchCV:
    trees = GradientBoostingClassifier(
        init="zero", n_estimators=50, min_samples_leaf=3, random_state=0
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    return GridSearchCV(trees, _GRID, scoring="neg_log_loss", cv=folds)


def _figures(truth: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, scores >= 0.5, average="binary", zero_division=0
    )
    return {"precision": precision, "recall": recall, "f1": f1, "auc": roc_auc_score(truth, scores)}


def _held_out_scores(flags: np.ndarray, truth: np.ndarray) -> np.ndarray:
    scores = np.zeros(len(truth))
    for seen, held in _FOLDS.split(flags, truth):
        weights = fit_weights(flags[seen], truth[seen])
        scores[held] = expit(flags[held] @ weights[:-1] + weights[-1])
    return scores


def with_intervals(truth: np.ndarray, scores: np.ndarray) -> dict[str, list[float]]:
    """Each figure, and the two ends of its 95% bootstrap interval."""
    rng = random.Random(0)
    groups = [np.flatnonzero(truth == value).tolist() for value in (0, 1)]
    draws = ([i for g in groups for i in rng.choices(g, k=len(g))] for _ in range(_RESAMPLES))
    resampled = [_figures(truth[rows], scores[rows]) for rows in draws]
    return {
        name: np.round(
            [value, *np.percentile([r[name] for r in resampled], [2.5, 97.5])], 3
        ).tolist()
        for name, value in _figures(truth, scores).items()
    }


def exported(weights: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """The component's `screen`: the bias, and a tree of one branch for each class."""
    *own, bias = weights.round(3).tolist()
    trees = [[name, 0.0, weight] for name, weight in zip(classes, own, strict=True)]
    return {"classes": list(classes), "trees": [bias, *trees]}


def main(
    source: Path = typer.Argument(help="Your table of texts and labels, or the corpora folder."),
    output: Path = typer.Argument(help="A folder for the pipeline and screen_report.json."),
    label_column: str | None = typer.Option(
        None, help="1 for a diagnosed record, 0 for a control."
    ),
    text_column: list[str] | None = typer.Option(None),
    pipeline: str = typer.Option("tcm_spacy", help="The pipeline to start from."),
) -> None:
    if label_column:
        groups = from_table(RecordSource([source], ReadOptions(text_column or ())), label_column)
    elif (source / "depression").is_dir():
        groups = from_corpora(source)
    else:
        raise InputError("Name the column of labels with --label-column.")
    cases, controls = length_matched(*groups)
    if len(cases) < FEWEST:
        raise InputError(f"Each group needs {FEWEST} distinct texts; the smaller has {len(cases)}.")
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe(COMPONENT)
    docs = nlp.pipe([*cases, *controls], disable=[n for n in nlp.pipe_names if n != COMPONENT])
    affirmed = [DEPRESSION.read(doc).affirmed for doc in docs]
    flags = np.array([[category in found for category in pipe.labels] for found in affirmed], float)
    truth = np.repeat([1, 0], len(cases))
    weights = fit_weights(flags, truth)
    trees = _search().fit(flags, truth).best_estimator_
    tree_scores = cross_val_predict(_search(), flags, truth, cv=_FOLDS, method="predict_proba")
    report = {
        "available": {"diagnosed": len(groups[0]), "controls": len(groups[1])},
        "used_of_each": len(cases),
        "median_length_available": [median(map(len, group)) for group in groups],
        "median_length_after_cutting_pairs_alike": median(map(len, cases)),
        "auc_of_symptom_count": round(roc_auc_score(truth, flags.sum(axis=1)), 3),
        "value_low_high": with_intervals(truth, _held_out_scores(flags, truth)),
        "weights": dict(zip([*pipe.labels, "bias"], weights.round(3), strict=True)),
        "boosted_trees_value_low_high": with_intervals(truth, tree_scores[:, 1]),
        "importances": dict(zip(pipe.labels, trees.feature_importances_.round(3), strict=True)),
    }
    pipe.reconfigure(screen=exported(weights, pipe.labels))
    save_pipeline(nlp, output)
    (output / "screen_report.json").write_text(json.dumps(report, indent=1), "utf-8")
    print("\n".join(f"{name}: {json.dumps(value)}" for name, value in report.items()))


if __name__ == "__main__":
    run(main)
