"""Character TF-IDF with a linear SVM, which is both the baseline and one of the teachers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.core.extras import needs
from tcm_spacy.training.rows import Row

_MODEL_LABEL_WEIGHT = 0.5
_SCALE = 3.5  # turns the SVM's margins into logits


def fit_tfidf(labelled: list[Row], model_labelled: list[Row]) -> Any:
    """Fit a scikit-learn pipeline to rows with a folded "text" and a "label"."""
    with needs("train"):
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

    ngrams = TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), sublinear_tf=True, preprocessor="^{}$".format
    )
    rows = labelled + model_labelled
    return make_pipeline(ngrams, LinearSVC(C=0.7, random_state=0)).fit(
        [row["text"] for row in rows],
        [row["label"] for row in rows],
        linearsvc__sample_weight=[1] * len(labelled) + [_MODEL_LABEL_WEIGHT] * len(model_labelled),
    )


def tfidf_probabilities(model: Any, texts: Sequence[str], labels: Sequence[str]) -> NDArray:
    """Probabilities [text, label], in the order of `labels`."""
    margins = model.decision_function(texts)
    if margins.ndim == 1:  # with two classes, scikit-learn gives only the second's
        margins = np.column_stack([-margins, margins])
    odds = np.exp(_SCALE * margins)[:, [list(model.classes_).index(label) for label in labels]]
    return odds / odds.sum(axis=1, keepdims=True)
