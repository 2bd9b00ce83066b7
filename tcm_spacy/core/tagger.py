"""The base of components that tag characters with a CRF, window by window."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn import bioes
from tcm_spacy.core.nn.batching import length_buckets, padded_rows, windows
from tcm_spacy.core.pipes import TorchPipe

LabelledSpan = tuple[int, int, str]

_BATCH_CHARS = 8192
_GUESS_COST = 0.2


class Gold(NamedTuple):
    """The true spans of a text, by character offsets. The label "A|B" means either A or B."""

    spans: Sequence[LabelledSpan]
    unknown_labels: Sequence[str] = ()  # not annotated, so they may stand anywhere else
    unannotated: Sequence[tuple[int, int]] = ()  # stretches where anything may stand


class SpanTagger(TorchPipe):
    """The base of a component that finds spans by tagging characters.

    Its network maps inputs [batch, step, width] and lengths to tag scores, and has a `crf`. A
    subclass implements `gold`, and may override `inputs` and `regions`. The characters are those of
    `analysis(doc).reading`, which is the text without hard wraps or runs of blanks.
    """

    window = 256
    margin = 24

    def gold(self, example: Example) -> Gold:
        raise NotImplementedError

    def inputs(self, docs: Sequence[Doc]) -> tuple[Tensor, list[int]]:
        """Return a vector for each character of all docs, and the number of them in each doc."""
        return self.encode(docs)

    def regions(self, doc: Doc) -> Iterable[tuple[int, int]]:
        """Return the ranges of characters to tag at prediction, in order. By default, all."""
        return [(0, len(analysis(doc).reading.chars))]

    def loss(self, examples: list[Example]) -> Tensor:
        rows, sizes = self.inputs([example.predicted for example in examples])
        allowed = torch.from_numpy(np.concatenate([self._allowed(e) for e in examples]))
        allowed = allowed.to(rows.device)
        total = rows.new_zeros(())
        for starts, lengths in training_batches(sizes, rows.device):
            emissions = self.network(padded_rows(rows, starts, lengths), lengths)
            agreeing = padded_rows(allowed, starts, lengths)
            total = total + self.network.crf.loss(emissions, lengths, agreeing, _GUESS_COST).sum()
        return total / max(len(rows), 1)

    def _allowed(self, example: Example) -> NDArray[np.bool_]:
        reading = analysis(example.predicted).reading
        gold = self.gold(example)
        index = {label: position for position, label in enumerate(self.labels)}
        strangers = {name for *_, label in gold.spans for name in label.split("|")} - set(index)
        if strangers:
            raise ValueError(
                f"{self.name} was not initialized with the labels {sorted(strangers)}."
            )
        allowed = bioes.allowed_tags(
            len(reading.chars),
            len(index),
            (
                (reading.index(start), reading.index(end), [index[n] for n in label.split("|")])
                for start, end, label in gold.spans
            ),
            (index[label] for label in gold.unknown_labels if label in index),
        )
        for start, end in gold.unannotated:
            allowed[reading.index(start) : reading.index(end)] = True
        return allowed

    @torch.inference_mode()
    def predict(self, docs: Iterable[Doc]) -> list[list[LabelledSpan]]:
        """Return each doc's spans in order, with offsets into its unchanged text."""
        docs = list(docs)
        network, labels = self.network, self.labels
        parts = [
            (number, window)
            for number, doc in enumerate(docs)
            for start, end in self.regions(doc)
            for window in windows(start, end, self.window, self.margin)
        ]
        found: list[list[LabelledSpan]] = [[] for _ in docs]
        if not parts:
            return found
        rows, sizes = self.inputs(docs)
        offsets = [0, *accumulate(sizes)]
        stretches = [(offsets[number] + w.start, w.end - w.start) for number, w in parts]
        for batch in length_buckets([size for _, size in stretches], _BATCH_CHARS):
            starts, lengths = torch.tensor([stretches[i] for i in batch], device=rows.device).T
            paths = network.crf.decode(
                network(padded_rows(rows, starts, lengths), lengths), lengths
            )
            for position, path in zip(batch, paths, strict=True):
                number, window = parts[position]
                found[number] += [
                    (window.start + start, window.start + end, labels[label])
                    for start, end, label in bioes.spans_of(path)
                    if window.own_start <= window.start + start < window.own_end
                ]
        return [_in_text(doc, spans) for doc, spans in zip(docs, found, strict=True)]


def training_batches(sizes: Sequence[int], device: torch.device) -> Iterator[Tensor]:
    """Batch texts whose rows lie end to end. Each batch is [2, batch]: starts, then lengths."""
    offsets = [0, *accumulate(sizes)]
    stretches = [(start, size) for start, size in zip(offsets, sizes, strict=False) if size]
    for batch in length_buckets([size for _, size in stretches], 2 * _BATCH_CHARS):
        yield torch.tensor([stretches[i] for i in batch], device=device).T


def _in_text(doc: Doc, spans: list[LabelledSpan]) -> list[LabelledSpan]:
    """Map spans back to the unchanged text, without blanks at their edges.

    Where spans from two windows overlap, the one that starts first is kept.
    """
    reading = analysis(doc).reading
    kept, done = [], 0
    for start, end, label in sorted(spans):
        start += reading.chars[start].isspace()
        end -= reading.chars[end - 1].isspace()
        if done <= start < end:
            kept.append((*reading.span(start, end), label))
            done = end
    return kept
