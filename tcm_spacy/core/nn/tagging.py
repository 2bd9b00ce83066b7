"""The networks of the entity recogniser."""

from contextlib import nullcontext
from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.core.nn.bioes import label_count, tag_count
from tcm_spacy.core.nn.crf import CRF
from tcm_spacy.core.nn.graphs import Graph
from tcm_spacy.core.nn.pretrained import has_fast_bf16
from tcm_spacy.core.nn.recurrent import BiRNN, SequenceDropout
from tcm_spacy.core.nn.sequences import SequenceNetwork

_CHUNK = 256
_NEW_TAG_MARGIN = 3.0
_DRIFT_TEMPERATURE = 2.0


class FeatureEmbed(nn.Module):
    """One table for each feature of a character, side by side."""

    def __init__(self, *, rows: list[int], widths: list[int]) -> None:
        super().__init__()
        self.tables = nn.ParameterList(
            torch.empty(size).uniform_(-0.1, 0.1) for size in zip(rows, widths, strict=True)
        )

    def forward(self, ids: Tensor) -> Tensor:
        """Map ids [feature, character] to [character, sum of widths]."""
        rows = zip(self.tables, ids, strict=True)
        return torch.cat([table.index_select(0, row) for table, row in rows], dim=-1)

    def add_to(self, graph: Graph, ids: str) -> str:
        """The same in ONNX Runtime, for ids whose last axis is the feature."""
        columns = (graph.add("Gather", ids, np.array(at), axis=-1) for at in count())
        rows = zip(self.tables, columns, strict=False)
        return graph.add("Concat", *(graph.add("Gather", *row) for row in rows), axis=-1)

    def look_up(self, ids: NDArray[np.int64]) -> NDArray[np.float32]:
        """The same in NumPy, a chunk at a time, so that a long text is held only once."""
        tables = [table.numpy(force=True) for table in self.tables.parameters()]
        vectors = np.empty((ids.shape[1], sum(table.shape[1] for table in tables)), np.float32)
        for start in range(0, len(vectors), _CHUNK):
            rows = zip(tables, ids[:, start : start + _CHUNK], strict=True)
            pieces = [table.take(row, 0) for table, row in rows]
            np.concatenate(pieces, axis=1, out=vectors[start : start + _CHUNK])
        return vectors


class BiLSTMCRF(SequenceNetwork):
    def __init__(
        self, *, width: int, n_labels: int, hidden: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.dropout = SequenceDropout(dropout)
        self.rnn = BiRNN(input_width=width, hidden=hidden, depth=depth, dropout=dropout)
        self.output = nn.Linear(self.rnn.width, tag_count(n_labels))
        self.crf = CRF(n_labels=n_labels)

    def add_label(self) -> None:
        """Make room for one more label. Its tags start so unlikely that no prediction changes."""
        old_output, old_crf = self.output, self.crf
        known = old_output.out_features
        n_labels = label_count(known) + 1
        self.output = nn.Linear(self.rnn.width, tag_count(n_labels)).to(old_output.weight.device)
        self.crf = type(old_crf)(n_labels=n_labels).to(old_output.weight.device)
        with torch.no_grad():
            # The new tags score as "outside" does, less a margin, so outside always beats them.
            self.output.weight[:known] = old_output.weight
            self.output.weight[known:] = old_output.weight[0]
            self.output.bias[:known] = old_output.bias
            self.output.bias[known:] = old_output.bias[0] - _NEW_TAG_MARGIN
            as_old = torch.arange(tag_count(n_labels), device=old_output.weight.device)
            as_old[known:] = 0
            self.crf.transitions[:] = old_crf.transitions[as_old][:, as_old]
        self.train(self.training)  # drops the graph of the old output layer

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Map vectors [batch, step, width] to tag scores [batch, step, tag]."""
        if not self.training:
            return self.output(self.rnn(vectors, lengths))
        # Where the processor has bfloat16, it saves about 40% of the time of an update.
        is_fast = has_fast_bf16(vectors.device)
        with torch.autocast(vectors.device.type, torch.bfloat16) if is_fast else nullcontext():
            states = self.rnn(self.dropout(vectors), lengths)
        return self.output(self.dropout(states.float()))

    def add_to(self, graph: Graph, rows: str) -> str:
        return graph.linear(self.rnn.add_to(graph, rows), self.output)


def score_drift(scores: Tensor, wanted: Tensor, lengths: Tensor) -> Tensor:
    """The summed distance of tag scores [batch, step, tag] from an earlier model's.

    It is the KL divergence of their softened distributions. `scores` may have more tags, for
    labels that were added since. Those may take the place of "outside" at no cost.
    """
    known = wanted.shape[-1]
    outside = torch.cat([scores[..., :1], scores[..., known:]], -1).amax(-1, keepdim=True)
    found = torch.cat([outside, scores[..., 1:known]], -1)
    found, wanted = ((x / _DRIFT_TEMPERATURE).log_softmax(-1) for x in (found, wanted))
    divergence = (wanted.exp() * (wanted - found)).sum(-1)
    inside = torch.arange(scores.shape[1], device=lengths.device) < lengths[:, None]
    return (divergence * inside).sum() * _DRIFT_TEMPERATURE**2
