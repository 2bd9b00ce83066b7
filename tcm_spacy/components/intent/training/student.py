"""Train the default network on the labelled and the distilled queries, on a CPU.

python -m tcm_spacy.components.intent.training.student CONFIG DATA OUT [--embeddings MODEL]

`spacy train` runs the same config, but makes Docs and finds terms anew in each epoch, which costs
several times more than this small network does. Here that is done once.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
import typer
from numpy.typing import NDArray
from spacy.cli._util import parse_config_overrides
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.util import minibatch
from torch.nn import functional as F

from tcm_spacy.components.intent.component import IntentMatcher, trained_matcher
from tcm_spacy.components.intent.embedding import training_query
from tcm_spacy.components.intent.losses import paraphrase_loss
from tcm_spacy.components.intent.model import Vectors
from tcm_spacy.components.intent.question import plain
from tcm_spacy.core.encoders.char_embed import character_features
from tcm_spacy.core.networks import round_to_half
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import Row
from tcm_spacy.training.saving import save_pipeline

_SORTED_BATCHES = 16  # this many batches are drawn at a time, and sorted by length
_PAIRS_A_STEP, _WORDING_WEIGHT = 32, 0.3
_LONGEST_PARAPHRASE = 24  # a longer one would pad its whole batch
_REPORT_EVERY = 500


def _embeddings(matcher: IntentMatcher) -> Any:
    shim: Any = matcher.encoder.shims[0]
    return shim.network


class _Texts:
    """The feature ids of folded texts, from which any batch can be embedded quickly."""

    def __init__(self, matcher: IntentMatcher, texts: Sequence[str]) -> None:
        self._matcher = matcher
        settings = matcher.encoder.attrs["bigram_rows"], matcher.encoder.attrs["term_index"]
        ids, lengths = [], []
        for chunk in minibatch(map(Analysis, texts), 1000):
            ids.append(character_features(chunk, *settings))
            lengths += [len(text.reading.chars) for text in chunk]
        self._ids, self.lengths = np.concatenate(ids, axis=1), np.array(lengths)
        self._starts = np.cumsum(self.lengths) - self.lengths

    def vectors(self, batch: NDArray[np.int64]) -> Vectors:
        """The vectors of the texts with these indices. Some are read without their terms."""
        lengths = self.lengths[batch]
        steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        ids = torch.from_numpy(self._ids[:, self._starts[batch, None] + steps])
        ids[-1] *= torch.rand(len(batch), 1) >= self._matcher.encoder.attrs["term_dropout"]
        rows = _embeddings(self._matcher)(ids.flatten(1)).unflatten(0, steps.shape)
        return self._matcher.network(rows, torch.from_numpy(lengths))


def _batches(lengths: NDArray[np.int64], size: int) -> Iterator[NDArray[np.int64]]:
    """Endless batches of the indices of texts of like length."""
    while True:
        order = np.random.permutation(len(lengths))
        for chunk in np.array_split(order, len(order) // (size * _SORTED_BATCHES) + 1):
            batches = np.array_split(chunk[lengths[chunk].argsort()], -(-len(chunk) // size))
            yield from (batches[index] for index in np.random.permutation(len(batches)))


def fit(nlp: Language, rows: list[Row]) -> None:
    """Run stage 2 on rows of `IntentCorpus`, with the schedule and batch size of the config."""
    matcher = trained_matcher(nlp)
    labels, network = matcher.trained_labels, matcher.network
    settings = nlp.config.interpolate()["training"]
    rates = spacy.registry.resolve({"rates": settings["optimizer"]["learn_rate"]})["rates"]
    rows = [{**row, "text": query} for row in rows if (query := training_query(row["text"]))]
    queries = _Texts(matcher, [row["text"] for row in rows])
    targets = torch.tensor([[row["cats"].get(label, 0.0) for label in labels] for row in rows])
    targets = F.normalize(targets, p=1)
    pairs = [(row["text"], row["paraphrase"]) for row in rows if row.get("paraphrase")]
    pairs = [pair for pair in pairs if max(map(len, pair)) <= _LONGEST_PARAPHRASE]
    # The intents' names, then each query that has a paraphrase, followed by that paraphrase.
    others = _Texts(matcher, [*map(plain, labels), *(text for pair in pairs for text in pair)])

    parameters = [*_embeddings(matcher).parameters(), *network.parameters()]
    optimizer = torch.optim.AdamW(parameters, weight_decay=settings["optimizer"]["L2"], fused=True)
    batches = _batches(queries.lengths, settings["batcher"]["size"])
    network.train()
    for step, batch in zip(range(settings["max_steps"]), batches, strict=False):
        chosen = len(labels) + 2 * np.random.randint(
            len(pairs) or 1, size=_PAIRS_A_STEP * bool(pairs)
        )
        with torch.autocast("cpu", torch.bfloat16):
            asked = queries.vectors(batch).intent
            beside = others.vectors(np.concatenate([np.arange(len(labels)), chosen, chosen + 1]))
        logits = network.logits(asked.float(), beside.intent[: len(labels)].float())
        loss = F.cross_entropy(logits, targets[batch])
        if pairs:
            loss = loss + _WORDING_WEIGHT * paraphrase_loss(
                *beside.wording[len(labels) :].float().chunk(2)
            )
        optimizer.param_groups[0]["lr"] = next(rates)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if step % _REPORT_EVERY == 0:
            print(f"Step {step}: loss {loss.item():.3f}", flush=True)
    round_to_half(matcher.model)
    matcher.weights_changed()


def train_student(
    config: Path, data: Path, embeddings: Path | None, overrides: dict[str, Any]
) -> Language:
    """Set a pipeline up from the config, train it, and return it."""
    files = {"train": "train", "dev": "tune", "distilled": "ensemble"}
    paths = {f"paths.{key}": str(data / f"{name}.jsonl") for key, name in files.items()}
    nlp = init_nlp(spacy.util.load_config(config, paths | overrides))
    if embeddings:
        trained = _embeddings(trained_matcher(spacy.load(embeddings, enable=["tcm_intent"])))
        _embeddings(trained_matcher(nlp)).load_state_dict(trained.state_dict())
    corpus = spacy.registry.resolve(nlp.config.interpolate()["corpora"])["train"]
    fit(nlp, corpus.rows)
    return nlp


def main(
    config: Path = typer.Argument(exists=True, help="Such as configs/intent.cfg."),
    data: Path = typer.Argument(exists=True, help="The folder that `ensemble` wrote to."),
    out: Path = typer.Argument(),
    embeddings: Path | None = typer.Option(None, help="A pipeline whose embeddings to start from."),
) -> None:
    # SPACY_CONFIG_OVERRIDES is obeyed, as by `spacy train`.
    save_pipeline(train_student(config, data, embeddings, parse_config_overrides([])), out)


if __name__ == "__main__":
    run(main)
