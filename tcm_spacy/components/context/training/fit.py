"""Fit the classifiers of `tcm_context`, and write their weights as tables.

python -m tcm_spacy.components.context.training.fit OUTPUT --corpora assets/corpora
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from tcm_spacy.components.context.linear import BIAS
from tcm_spacy.components.context.training import examples
from tcm_spacy.components.context.training.examples import Example

_LABELS = Path("assets/labels")
# A rarer feature would only learn one text by heart, and would quote it.
_FEWEST_TEXTS = 3
# Real posts are mostly long, so the few short accounts that were written count several times.
_WRITTEN_WEIGHT = 3


def fit(found: list[Example], name: str, output: Path, *, inverse_penalty: float) -> None:
    """Write OUTPUT/NAME_weights.tsv, and print the errors of five-fold cross-validation."""
    seen = Counter(feature for feature, _ in {(f, one.text) for one in found for f in one.features})
    vectorizer = DictVectorizer()
    inputs = vectorizer.fit_transform(
        [{f: 1 for f in one.features if seen[f] >= _FEWEST_TEXTS} for one in found]
    )
    answers = np.array([one.answer for one in found])
    model = LogisticRegression(C=inverse_penalty, max_iter=500)
    groups = [one.text for one in found]
    guesses = cross_val_predict(model, inputs, answers, groups=groups, cv=GroupKFold(5))
    # A repeated example is counted once.
    outcomes = {
        (one.text, *one.features): (one.answer, guess)
        for one, guess in zip(found, guesses, strict=True)
    }
    count = Counter(outcomes.values())
    print(
        f"{name}: missed {count[True, False]} of {count[True, False] + count[True, True]} yes, "
        f"and took {count[False, True]} of {count[False, True] + count[False, False]} no for yes."
    )
    model.fit(inputs, answers)
    weights = [
        (BIAS, model.intercept_[0]),
        *zip(vectorizer.feature_names_, model.coef_[0], strict=True),
    ]
    lines = [
        f"{feature}\t{weight:.2f}\n"
        for feature, weight in weights
        if round(weight, 2) or feature == BIAS
    ]
    header = "# Written by the project step context-train.\n# feature\tweight\n"
    (output / f"{name}_weights.tsv").write_text(header + "".join(lines), "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the folder for the tables of weights")
    parser.add_argument("--corpora", type=Path, help="the public corpora that the labels point at")
    parser.add_argument("--written", type=Path, default=_LABELS / "context_written.txt")
    args = parser.parse_args()
    rows = examples.written(args.written)
    rows += [row for row in rows if row.subjects] * (_WRITTEN_WEIGHT - 1)
    if args.corpora:
        rows += [row for row in examples.public(args.corpora, _LABELS) if row.split == "train"]
    args.output.mkdir(parents=True, exist_ok=True)
    subjects = [example for row in rows for example in examples.subject_examples(row)]
    fit(subjects, "subject", args.output, inverse_penalty=0.5)
    if commas := [example for row in rows for example in examples.list_examples(row)]:
        fit(commas, "list", args.output, inverse_penalty=1.0)


if __name__ == "__main__":
    main()
