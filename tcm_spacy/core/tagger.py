"""The base of components that tag characters with a CRF, window by window."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn import bioes
from tcm_spacy.core.nn.batching import Window, length_buckets, padded_rows, windows
from tcm_spacy.core.nn.sequences import Rows
from tcm_spacy.core.nn.viterbi import IMPOSSIBLE
from tcm_spacy.core.window_pipe import WindowPipe

LabelledSpan = tuple[int, int, str]

_BATCH_CHARS = 16384
_GUESS_COST = 0.2
_SHORT = 32  # characters; cutting fewer saves nothing
# The end of a sentence, or of a dose in a list. Other commas may lie inside a diagnosis.
_PAUSE = re.compile(r"[。;,、 ](?:(?<=[。;])|(?<=\d[g克].))")
# The lead in score that "outside" must have at such a mark; or else at a character, and in its two
# neighbours together.
_SURE_AT_A_MARK, _SURE, _SURE_AROUND = 1.5, 2.0, 1.0


class Gold(NamedTuple):
    """The true spans of a text, by character offsets. The label "A|B" means either A or B."""

    spans: Sequence[LabelledSpan]
    unknown_labels: Sequence[str] = ()  # not annotated, so they may stand anywhere else
    unannotated: Sequence[tuple[int, int]] = ()  # stretches where anything may stand


class SpanTagger(WindowPipe):
    """The base of a component that finds spans by tagging characters.

    Its network maps inputs [batch, step, width] and lengths to tag scores, and has a `crf`. A
    subclass implements `gold`, and may override `inputs` and `regions`. The characters are those of
    `analysis(doc).reading`, which is the text without hard wraps or runs of blanks.
    """

    window = 256
    margin = 24
    cuts_at_pauses = True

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

    def begin(self, docs: Sequence[Doc]) -> Callable[[], list[list[LabelledSpan]]]:
        """The result is each doc's spans in order, with offsets into its unchanged text."""
        self.network  # noqa: B018 - an untrained tagger must fail on every text alike
        texts = [analysis(doc).reading.chars for doc in docs]
        offsets = [0, *accumulate(map(len, texts))]
        parts = [
            window
            for offset, doc in zip(offsets, docs, strict=False)
            for start, end in self.regions(doc)
            for window in windows(offset + start, offset + end, self.window, self.margin)
        ]
        scored = self.scored(self.inputs(docs)[0], parts) if parts else ()

        def finish() -> list[list[LabelledSpan]]:
            found: list[list[LabelledSpan]] = [[] for _ in docs]
            chars, labels = "".join(texts), self.labels
            for group, scores in scored:
                for start, end, label in self._decoded(chars, group, scores):
                    number = bisect_right(offsets, start) - 1
                    offset = offsets[number]
                    found[number].append((start - offset, end - offset, labels[label]))
            return [spans and _in_text(doc, spans) for doc, spans in zip(docs, found, strict=True)]

        return finish

    def _decoded(
        self, chars: str, group: list[Window], scores: Rows
    ) -> Iterator[tuple[int, int, int]]:
        """The spans that some windows own, from their scores. The offsets are into `chars`."""
        read = "".join([chars[window.start : window.end] for window in group])
        ends = list(accumulate(window.end - window.start for window in group))
        is_cut = self.cuts_at_pauses and len(read) > _SHORT
        pieces = _cut_at_pauses(read, ends, scores) if is_cut else list(pairwise([0, *ends]))
        path = self.network.crf.decode(scores, pieces)
        for start, end, label in bioes.spans_of(path):
            at = bisect_right(ends, start)
            shift = group[at].end - ends[at]
            if group[at].own_start <= start + shift < group[at].own_end:
                yield start + shift, end + shift, label


def _cut_at_pauses(read: str, ends: list[int], scores: Rows) -> list[tuple[int, int]]:
    """Cut windows where a character is surely in no span, and fix its tag to "outside".

    Decoding takes as many steps as the longest piece has. A pause goes to both of its pieces. In
    230,000 characters of cases and notes, none was in a span of the uncut best path.
    """
    leads = scores[:, 0] - scores[:, 1:].max(1)
    is_sure = (leads > _SURE) & (np.convolve(leads, [1, 0, 1], "same") > _SURE_AROUND)
    marks = [mark.start() for mark in _PAUSE.finditer(read)]
    is_sure[marks] |= leads[marks] > _SURE_AT_A_MARK
    scores[is_sure, 1:] = IMPOSSIBLE
    pauses = is_sure.nonzero()[0]
    starts = np.sort(np.concatenate([[0, *ends[:-1]], pauses]))
    stops = np.sort(np.concatenate([ends, pauses + 1]))
    # The first piece always stays, so that there is one.
    is_open = (stops - starts > 2) | ~(is_sure[starts] & is_sure[stops - 1]) | (starts == 0)
    return list(zip(starts[is_open].tolist(), stops[is_open].tolist(), strict=True))


def training_batches(sizes: Sequence[int], device: torch.device) -> Iterator[Tensor]:
    """Batch texts whose rows lie end to end. Each batch is [2, batch]: starts, then lengths."""
    offsets = [0, *accumulate(sizes)]
    stretches = [(start, size) for start, size in zip(offsets, sizes, strict=False) if size]
    for batch in length_buckets([size for _, size in stretches], _BATCH_CHARS):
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
