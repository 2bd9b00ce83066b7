"""What SAML is compared with: TF-IDF with logistic regression, and spaCy's textcat_multilabel."""

import random
from collections.abc import Sequence

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch

from tcm_spacy.components.syndrome.training.cases import Case
from tcm_spacy.components.syndrome.training.observations import gold_matrix
from tcm_spacy.core.extras import needs

with needs("train"):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression


def tfidf_scores(train: Sequence[Case], elements: Sequence[str], texts: Sequence[str]) -> NDArray:
    """[text, element], from characters and their pairs."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    features = vectorizer.fit_transform([case.text for case in train])
    asked = vectorizer.transform(texts)
    repeats = np.array([case.repeat for case in train])
    scores = np.zeros((len(texts), len(elements)))
    for at, gold in enumerate(gold_matrix(train, elements).T):
        rows = np.flatnonzero(~np.isnan(gold))
        if len(set(gold[rows])) == 2:
            model = LogisticRegression(C=10, solver="liblinear", dual=True, random_state=0)
            model.fit(features[rows], gold[rows], repeats[rows])
            scores[:, at] = model.predict_proba(asked)[:, 1]
    return scores


def textcat_scores(
    train: Sequence[Case], elements: Sequence[str], texts: Sequence[str], *, epochs: int
) -> NDArray:
    """[text, element], from spaCy's default model (bag of words + CNN) over our tokenizer."""
    fix_random_seed(0)
    nlp = spacy.blank(
        "zh", config={"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}}}
    )
    nlp.config["initialize"]["tokenizer"] = {}
    nlp.add_pipe("textcat_multilabel")
    examples = []
    for case in train:
        doc = nlp.make_doc(case.text)
        example = Example(doc, doc.copy())
        example.reference.cats = case.cats(elements)
        examples += [example] * case.repeat
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(epochs):
        random.shuffle(examples)
        for batch in minibatch(examples, 16):
            nlp.update(batch, drop=0.1, sgd=optimizer)
    return np.array([[doc.cats.get(name, 0.0) for name in elements] for doc in nlp.pipe(texts)])
