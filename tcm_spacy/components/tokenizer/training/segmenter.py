"""Train the word-boundary model of the tokenizer, on medical forum posts and general text."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from safetensors.numpy import save_file

from tcm_spacy.core.extras import needs
from tcm_spacy.text import boundaries
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.segmentation import han_gaps, term_gaps
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import is_test_text

with needs("train"):
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression

# General text keeps the model from learning only the habits of one corpus.
GENERAL_WEIGHT = 0.12


def _rows(path: Path) -> Iterator[list[list[str]]]:
    for block in path.read_text("utf-8").split("\n\n"):
        yield [line.split("\t") for line in block.split("\n") if "\t" in line]


def forum_sentences(corpora: Path, part: str) -> Iterator[list[str]]:
    for rows in _rows(corpora / f"syntax/amttl_cws/forum_{part}.txt"):
        yield "".join(char + " " * (tag in "ES") for char, tag in rows).split()


def _sentences(source: Path) -> Iterator[tuple[list[str], float]]:
    if source.is_file():
        yield from ((line.split(), 1.0) for line in read_text(source).splitlines())
        return
    for part in ("train", "dev"):
        yield from ((words, 1.0) for words in forum_sentences(source, part))
    for rows in _rows(source / "syntax/ud_gsd_r1.4/zh-ud-train.conllu"):
        yield [row[1] for row in rows], GENERAL_WEIGHT


def main(
    source: Path = typer.Argument(exists=True, help="The corpora, or a file of spaced words."),
    output: Path = typer.Argument(),
) -> None:
    hashes, answers, weights = [], [], []
    for words, weight in _sentences(source):
        known = Analysis("".join(words))
        length = len(known.text)
        if length < 2 or is_test_text(known.text):
            continue
        learnt = han_gaps(known.folded)
        hashes.append(boundaries.features(known.folded, term_gaps(length, known.terms)).T[learnt])
        answers.append(np.isin(np.arange(1, length), np.cumsum([len(w) for w in words]))[learnt])
        weights.append(np.full(learnt.sum(), weight))
    columns = np.concatenate(hashes).astype(np.int64)
    matrix = sparse.csr_matrix(
        (np.ones(columns.size), columns.ravel(), np.arange(0, columns.size + 1, columns.shape[1])),
        shape=(len(columns), 2**boundaries.BITS),
    )
    model = LogisticRegression(
        C=0.15, fit_intercept=False, solver="liblinear", dual=True, random_state=0
    )
    model.fit(matrix, np.concatenate(answers), np.concatenate(weights))
    output.parent.mkdir(parents=True, exist_ok=True)
    save_file({"weights": model.coef_[0].astype(np.float16)}, output)
