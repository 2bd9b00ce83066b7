"""Distil the trained encoder into the gate, which tells it which clauses to skip."""

import random
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
import typer
from numpy.typing import NDArray
from spacy.util import minibatch
from torch.nn import functional

from tcm_spacy.components.depression.gate import THRESHOLD, Gate, features, packed
from tcm_spacy.components.depression.seeds import SELF_HARM
from tcm_spacy.components.depression.training.calibrate import COMPONENT
from tcm_spacy.components.depression.training.texts import clauses_in, clauses_of, read_texts
from tcm_spacy.components.depression.training.wording import (
    FRAMES,
    PARAPHRASES,
    Composer,
    read_frames,
    read_paraphrases,
)
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import row_texts
from tcm_spacy.training.saving import save_pipeline

_BUCKETS = 2**22  # so many that a common pair seldom shares its weight with a symptom's
_EPOCHS, _BATCH, _LEARN_RATE = 5, 1024, 0.2
# The log odds of a window with no known character, and those at which a clause passes.
_PRIOR, _PASSING = -3.0, -1.4
# How many clauses passed in vain are as bad as one skipped clause that has a match.
_MISS_COST, _SELF_HARM_MISS_COST = 2.5, 10.0
# Pairs are sometimes hidden, so that the characters alone let new wording through.
_PAIR_DROPOUT = 0.1
_COMPOSED_A_CLAUSE = 0.1
# In medical text the encoder's weaker matches are mostly herbs and doses, which should be skipped.
_SURE = 0.82


def fit_gate(costs: dict[str, float], epochs: int = _EPOCHS) -> NDArray[np.float32]:
    """Fit the gate's weights. `costs` says what it costs to skip each clause: 0 if it is empty."""
    rng, clauses = random.Random(0), list(costs)
    torch.manual_seed(0)
    weights = torch.zeros(_BUCKETS, requires_grad=True)
    optimizer = torch.optim.Adagrad([weights], lr=_LEARN_RATE, initial_accumulator_value=1.0)
    for _ in range(epochs):
        for batch in minibatch(rng.sample(clauses, len(clauses)), _BATCH):
            ids, window_starts, starts = map(torch.from_numpy, features(batch, _BUCKETS))
            chars, pairs = weights.gather(0, ids.flatten(), sparse_grad=True).view(2, -1)
            own = chars + pairs * (torch.rand_like(pairs) > _PAIR_DROPOUT)
            running = own.double().cumsum(0)
            sums = (running - (running - own).index_select(0, window_starts)).float()
            best = torch.segment_reduce(sums, "max", offsets=_with_end(starts, len(sums)))
            cost = torch.tensor([costs[clause] for clause in batch])
            loss = functional.binary_cross_entropy_with_logits(
                best + _PRIOR, (cost > 0).float(), cost.clamp(min=1), reduction="sum"
            )
            loss.backward()
            with torch.sparse.check_sparse_tensor_invariants():
                optimizer.step()
            optimizer.zero_grad()
    return weights.numpy(force=True) * THRESHOLD / (_PASSING - _PRIOR)


def _with_end(starts: torch.Tensor, end: int) -> torch.Tensor:
    return functional.pad(starts, (0, 1), value=end)


def _cost(categories: set[str]) -> float:
    return _SELF_HARM_MISS_COST if SELF_HARM in categories else _MISS_COST * bool(categories)


def skipping_costs(pipe: Any, corpus: Path, paraphrases: Path) -> dict[str, float]:
    """Judge unlabelled clauses by the encoder, and labelled and composed ones by their labels."""
    seeds = pipe.cfg["seeds"]
    medical = list(dict.fromkeys(clauses_in(row_texts(corpus / "background.jsonl"))))
    costs = dict.fromkeys(medical, 0.0)
    clauses = [*medical, *(corpus / "unlabelled.txt").read_text("utf-8").split()]
    for batch in minibatch(clauses, _BATCH):
        for clause, found in zip(batch, pipe.matcher(batch), strict=True):
            sure = {match.category for match in found if match.score >= _SURE}
            if sure or not found:
                costs[clause] = _cost(sure)
    wording = read_paraphrases(paraphrases, seeds)
    compose = Composer(wording.items(), read_frames(FRAMES), seeds, random.Random(0))
    composed = [compose() for _ in range(round(_COMPOSED_A_CLAUSE * len(clauses)))]
    for item in clauses_of([*read_texts(corpus / "train.jsonl"), *composed]):
        categories = {label.category for label in item.labels if label.mention != "unsure"}
        if categories or not item.labels:
            costs[item.text] = _cost(categories)
    return costs | {phrase: _cost({name} & set(seeds)) for phrase, name in wording.items()}


def main(
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    pipeline: Path = typer.Argument(help="The trained and calibrated student."),
    output: Path = typer.Argument(),
    paraphrases: Path = PARAPHRASES,
) -> None:
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe(COMPONENT)
    pipe.reconfigure(gate="", triggers=[])
    costs = skipping_costs(pipe, corpus, paraphrases)
    pipe.reconfigure(gate=packed(fit_gate(costs)))
    save_pipeline(nlp, output)
    passed = Gate(pipe.cfg["gate"])(list(costs))
    wanted, kept = sum(map(bool, costs.values())), sum(bool(costs[clause]) for clause in passed)
    print(f"{len(passed)} of {len(costs)} clauses pass, with {kept} of {wanted} that have a match.")


if __name__ == "__main__":
    run(main)
