"""Tune a sentence-transformers model so that a phrase lies near the seeds of its class only."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import typer
from torch import Tensor
from torch.nn import functional

from tcm_spacy.components.depression.candidates import LONGEST_PHRASE, CandidateFinder
from tcm_spacy.components.depression.loss import MARGIN, SCALE
from tcm_spacy.components.depression.results import LabelledText
from tcm_spacy.components.depression.seeds import BUILTIN_SEEDS, Seeds, load_seeds
from tcm_spacy.components.depression.training.texts import clauses_of, read_texts
from tcm_spacy.components.depression.training.wording import (
    NONE,
    PARAPHRASES,
    hard_negatives,
    read_paraphrases,
)
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.core.nn.pretrained import has_fast_bf16
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run

_BATCH, _ANCHORS = 96, 2
_KEEP_MEANING = 2.0  # holds unrelated wording where it was, for the sake of other schemes


def _examples(clauses: list[LabelledText], finder: CandidateFinder) -> dict[str, str]:
    """The class of each labelled phrase, short clause, and mined phrase in a clause without one."""
    empty = [clause.text for clause in clauses if not clause.labels]
    classes = dict.fromkeys(finder(empty).phrases(), NONE)
    for clause in clauses:
        sure = [label for label in clause.labels if label.mention != "unsure"]
        if len(clause.labels) == len(sure) == 1 and len(clause.text) <= LONGEST_PHRASE:
            classes[clause.text] = sure[0].category
    for label, text in ((label, c.text) for c in clauses for label in c.labels):
        if label.mention != "unsure":
            classes[text[label.start : label.end]] = label.category
    return classes


def _batches(
    found: dict[str, str], written: dict[str, str], rng: random.Random
) -> Iterator[list[tuple[str, str]]]:
    """Each pass has every symptom and hard negative, and as many ordinary negatives again."""
    hard = [
        (text, name) for text, name in (found | written).items() if name != NONE or text in written
    ]
    ordinary = [
        (text, name) for text, name in found.items() if name == NONE and text not in written
    ]
    while True:
        items = hard + rng.sample(ordinary, min(len(hard), len(ordinary)))
        items.sort(key=lambda item: len(item[0]) + 4 * rng.random())
        batches = [items[i : i + _BATCH] for i in range(0, len(items), _BATCH)]
        yield from rng.sample(batches, len(batches))


def _embed(model: Any, texts: list[str]) -> Tensor:
    features = model.preprocess(texts, model.prompts.get(model.default_prompt_name))  # as `encode`
    features = {k: v.to(model.device) if torch.is_tensor(v) else v for k, v in features.items()}
    return functional.normalize(model(features)["sentence_embedding"].float(), dim=1)


def _contrastive_loss(vectors: Tensor, anchors: Tensor, targets: Tensor) -> Tensor:
    """A classification loss over the classes and "none of them", whose cosine is MARGIN."""
    cosines = (vectors @ anchors.T).unflatten(1, (-1, _ANCHORS)).mean(dim=2)
    return functional.cross_entropy(functional.pad(SCALE * (cosines - MARGIN), (0, 1)), targets)


def tune(
    encoder: SentenceEncoder,
    found: dict[str, str],
    written: dict[str, str],
    seeds: Seeds,
    *,
    steps: int,
    learn_rate: float,
) -> None:
    rng, model = random.Random(0), encoder.model.to(encoder.model.get_device_name())
    torch.manual_seed(0)
    stream = _batches(found, written, rng)
    batches = [next(stream) for _ in range(steps)]
    neighbours = defaultdict(list)
    for phrase, name in written.items():
        if name != NONE and name not in seeds:
            neighbours[name].append(phrase)
    pools = {name: list(map(fold, group)) for name, group in seeds.items()} | neighbours
    unrelated = list(
        dict.fromkeys(t for batch in batches for t, name in batch if name not in seeds)
    )
    precision = torch.autocast(
        model.device.type, torch.bfloat16, enabled=has_fast_bf16(model.device)
    )
    with precision:
        before = dict(zip(unrelated, torch.from_numpy(encoder.vectors(unrelated)), strict=True))
    # The embedding table is most of the weights, and this much text would touch little of it.
    transformer = model[0].auto_model
    getattr(transformer, "embeddings", transformer.get_input_embeddings()).requires_grad_(False)
    # Keeping the lowest third too saves a quarter of the time.
    layers = getattr(getattr(transformer, "encoder", None), "layer", [])
    for layer in layers[: len(layers) // 3]:
        layer.requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=learn_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 15, 1 - step / steps)
    )
    model.eval()  # no dropout: in so short a run it only costs time
    for step, batch in enumerate(batches, 1):
        present = [name for _, name in batch if name in neighbours]
        names = [*seeds, *list(dict.fromkeys(present))[:4]]
        anchors = [text for name in names for text in rng.choices(pools[name], k=_ANCHORS)]
        with precision:
            vectors, anchor_vectors = _embed(model, [t for t, _ in batch]), _embed(model, anchors)
        targets = [names.index(name) if name in names else len(names) for _, name in batch]
        loss = _contrastive_loss(vectors, anchor_vectors, torch.tensor(targets).to(model.device))
        if rows := [row for row, (_, name) in enumerate(batch) if name not in seeds]:
            kept = torch.stack([before[batch[row][0]] for row in rows]).to(model.device)
            loss = loss + _KEEP_MEANING * (1 - (vectors[rows] * kept).sum(dim=1)).sum() / len(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        if step % 25 == 0:
            print(f"step {step}: loss {loss.item():.3f}", flush=True)


def main(
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    output: Path = typer.Argument(),
    model: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    seeds: Path = BUILTIN_SEEDS,
    paraphrases: Path = PARAPHRASES,
    steps: int = 250,
    learn_rate: float = 1e-4,
) -> None:
    scheme = load_seeds(seeds)
    phrases = (corpus / "phrases.txt").read_text("utf-8").split()
    clauses = clauses_of(read_texts(corpus / "train.jsonl"))
    found = _examples(clauses, CandidateFinder(phrases, word_runs=False))
    encoder = SentenceEncoder(model)
    written = hard_negatives(clauses) | read_paraphrases(paraphrases, scheme)
    tune(encoder, found, written, scheme, steps=steps, learn_rate=learn_rate)
    encoder.model.save(str(output), create_model_card=False)


if __name__ == "__main__":
    run(main)
