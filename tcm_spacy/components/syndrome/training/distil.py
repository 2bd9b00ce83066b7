"""Let SAML and TF-IDF label more records together, for a second SAML to learn from.

python -m tcm_spacy.components.syndrome.training.distil MODEL CORPUS UNLABELLED EVERYDAY

Writes CORPUS/distilled.jsonl: the training cases, and the taught ones.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language

from tcm_spacy.components.syndrome.findings import examination_clauses
from tcm_spacy.components.syndrome.training.baselines import tfidf_scores
from tcm_spacy.components.syndrome.training.cases import Case, read_cases, write_cases
from tcm_spacy.components.syndrome.training.observations import network_scores
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import HAN
from tcm_spacy.training.command import run
from tcm_spacy.training.conllu import read_conllu
from tcm_spacy.training.rows import row_texts

_FEWEST_CLAUSES, _MOST_CLAUSES = 4, 24
_ASIDE_CHANCE = 0.4
_SHORT_CLAUSE = re.compile(f"[{HAN}]{{4,12}}")
# TF-IDF does best at a threshold near 0.28, and its log odds spread wider than SAML's.
_TFIDF_THRESHOLD, _TFIDF_SHARE = 0.28, 1 / 3


def finding_clauses(texts: Iterable[str]) -> Iterator[list[str]]:
    """Of each record, the first clauses that SAML reads, so that TF-IDF sees no diagnosis."""
    for text in texts:
        clauses = examination_clauses(Analysis(text))[:_MOST_CLAUSES]
        if len(clauses) >= _FEWEST_CLAUSES:
            yield [text[clause[0].start : clause[-1].end] for clause in clauses]


def mixed(records: Sequence[list[str]], rng: random.Random) -> list[str]:
    """Most of one record and a little of another, as a patient with a second complaint has."""
    first, second = rng.choices(records, k=2)
    share = rng.uniform(0, 0.5)
    kept = [clause for clause in first if rng.random() > share]
    return kept + rng.sample(second, min(len(second), round(share * len(first))))


def everyday_clauses(treebank: Path) -> list[str]:
    sentences = ("".join(form for form, *_ in words) for words in read_conllu(treebank))
    clauses = (clause for sentence in sentences for clause in _SHORT_CLAUSE.findall(sentence))
    return [clause for clause in clauses if not Analysis(clause).terms]


def with_asides(clauses: list[str], asides: Sequence[str], rng: random.Random) -> list[str]:
    """The teachers never see these, so the student learns that they change nothing."""
    clauses = list(clauses)
    while asides and rng.random() < _ASIDE_CHANCE:
        clauses.insert(rng.randint(0, len(clauses)), rng.choice(asides))
    return clauses


def _text(clauses: list[str]) -> str:
    return "，".join(clauses) + "。"


def _log_odds(scores: NDArray | float) -> NDArray:
    clipped = np.clip(scores, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


def teacher_scores(
    nlp: Language, train: Sequence[Case], elements: Sequence[str], cases: Sequence[Case]
) -> NDArray:
    """[case, element], on SAML's scale."""
    threshold = nlp.get_pipe("tcm_syndrome").threshold  # type: ignore[attr-defined]
    linear = _log_odds(tfidf_scores(train, elements, [case.text for case in cases]))
    linear += _log_odds(threshold) - _log_odds(_TFIDF_THRESHOLD)
    network = _log_odds(network_scores(nlp, elements, cases))
    return 1 / (1 + np.exp(-_TFIDF_SHARE * linear - (1 - _TFIDF_SHARE) * network))


def main(
    model: Path, corpus: Path, unlabelled: Path, everyday: Path, mixtures: int = 20_000
) -> None:
    """UNLABELLED is JSONL of records, and EVERYDAY a CoNLL-U file of general text."""
    nlp, train = spacy.load(model), read_cases(corpus / "train.jsonl")
    elements = nlp.get_pipe("tcm_syndrome").labels  # type: ignore[attr-defined]
    real = list(finding_clauses(row_texts(unlabelled)))
    own = list(finding_clauses(case.text for case in train))
    rng = random.Random(0)
    records = [*real, *(mixed(own, rng) for _ in range(mixtures if own else 0))]
    cases = [Case(_text(clauses), [], source="taught") for clauses in records]
    scores = teacher_scores(nlp, train, elements, cases).round(2).tolist()
    asides = everyday_clauses(everyday)
    for case, clauses, row in zip(cases, records, scores, strict=True):
        case.text = _text(with_asides(clauses, asides, rng))
        case.scores = {name: score for name, score in zip(elements, row, strict=True) if score}
    write_cases(corpus / "distilled.jsonl", [*(replace(c, repeat=1) for c in train), *cases])
    print(f"{len(real)} records and {len(cases) - len(real)} mixtures taught")


if __name__ == "__main__":
    run(main)
