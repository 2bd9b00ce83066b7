"""Accuracy on intents that the model never saw, from a few examples of each.

python -m tcm_spacy.components.intent.training.few_shot DATA [--model tcm_spacy] [--baseline NAME]
"""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import spacy
import torch
import typer
from numpy.typing import NDArray
from spacy.language import Language
from torch import Tensor

from tcm_spacy.components.intent.component import IntentMatcher, trained_matcher
from tcm_spacy.components.intent.examples import DEFAULT_WEIGHTS, evidence
from tcm_spacy.components.intent.training.calibrate import by_label, folded
from tcm_spacy.components.intent.user_intents import add_intent, remove_intent
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import read_rows

SHOTS = (1, 5, 20)
DRAWS = 5
LEAST_QUERIES, MOST_QUERIES = 25, 80
# CMID classes that mean much the same as one of KUAKE-QIC's, and so are not new.
LIKE_TRAINED = {
    *("病症治疗方法", "病症临床表现(病症表现)", "病症病因", "病症定义", "病症推荐医院", "病症禁忌"),
    *("药物作用", "药物适用症", "药物价钱", "治疗方案方法", "治疗方案费用", "治疗方案正常指标"),
}

Intents = dict[str, list[str]]
# Given each intent's examples, the label of each query.
Labeller = Callable[[Intents, Sequence[str]], list[str | None]]


def draws(intents: Intents, shots: int) -> Iterator[tuple[Intents, Intents]]:
    """Examples, and the other queries. Every method gets the same draws."""
    for seed in range(DRAWS):
        rng = random.Random(seed)
        order = {label: rng.sample(texts, len(texts)) for label, texts in intents.items()}
        yield {k: v[:shots] for k, v in order.items()}, {k: v[shots:] for k, v in order.items()}


def accuracy(labeller: Labeller, intents: Intents, shots: int) -> float:
    """The mean over intents and draws."""
    shares = []
    for examples, queries in draws(intents, shots):
        found = iter(labeller(examples, [text for texts in queries.values() for text in texts]))
        shares += [mean(next(found) == label for _ in texts) for label, texts in queries.items()]
    return mean(shares)


def among_added(
    matcher: IntentMatcher, vectors: dict[str, Tensor], examples: Intents, queries: Sequence[str]
) -> list[str | None]:
    """The best of the added intents, whatever the trained ones score."""
    found = evidence(torch.stack([vectors[q] for q in queries]), matcher.describe(examples.items()))
    best = (found @ found.new_tensor(matcher.cfg.get("added_weights", DEFAULT_WEIGHTS))).argmax(1)
    return [list(examples)[index] for index in best.tolist()]


def among_all(nlp: Language, examples: Intents, queries: Sequence[str]) -> list[str | None]:
    """What a user gets: the added intents compete with the trained ones and with null."""
    for label, texts in examples.items():
        add_intent(nlp, label, texts)
    found = [doc._.intent for doc in nlp.pipe(queries)]
    for label in examples:
        remove_intent(nlp, label)
    return [intent.label if intent else None for intent in found]


def nearest_centre(
    vectors: dict[str, NDArray], examples: Intents, queries: Sequence[str]
) -> list[str | None]:
    """The baseline, which also has each name as an example."""
    centres = np.array([sum(vectors[t] for t in [k, *texts]) for k, texts in examples.items()])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    best = (np.array([vectors[query] for query in queries]) @ centres.T).argmax(1)
    return [list(examples)[index] for index in best]


def sentence_vectors(name: str, intents: Intents) -> dict[str, NDArray]:
    texts = [text for label, queries in intents.items() for text in (label, *queries)]
    vectors = SentenceEncoder(name).vectors(texts)
    return dict(zip(texts, vectors, strict=True))


def main(
    data: Path = typer.Argument(help="The folder that `convert` wrote."),
    model: str = "tcm_spacy",
    baseline: str | None = typer.Option(None, help="A sentence-transformers model, used untuned."),
) -> None:
    intents = {
        label: distinct[:MOST_QUERIES]
        for label, texts in by_label(folded(read_rows(data / "new_intents.jsonl"))).items()
        if len(distinct := list(dict.fromkeys(texts))) >= LEAST_QUERIES
    }
    if not intents:
        raise ValueError(f"new_intents.jsonl has no intent with {LEAST_QUERIES} queries.")
    new = {label: texts for label, texts in intents.items() if label not in LIKE_TRAINED}
    nlp = spacy.load(model, enable=["tcm_intent"])
    matcher = trained_matcher(nlp)
    queries = [query for texts in intents.values() for query in texts]
    vectors = dict(zip(queries, matcher.comparable(queries), strict=True))
    labellers: dict[str, Labeller] = {"tcm_intent": partial(among_added, matcher, vectors)}
    if baseline:
        labellers[baseline] = partial(nearest_centre, sentence_vectors(baseline, intents))
    trials = [(*named, chosen) for chosen in (new, intents) for named in labellers.items()]
    trials.append(("tcm_intent, beside the trained intents", partial(among_all, nlp), new))
    for name, labeller, chosen in trials:
        scores = ", ".join(f"{k}: {accuracy(labeller, chosen, k):.3f}" for k in SHOTS)
        print(f"{len(chosen)} intents, {sum(map(len, chosen.values()))} queries, {name}: {scores}")


if __name__ == "__main__":
    run(main)
