"""A bidirectional recurrent network whose output does not depend on padding."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from tcm_spacy.core.nn.graphs import Graph
from tcm_spacy.core.nn.quantised import add_gru, add_lstm
from tcm_spacy.core.nn.sequences import SequenceNetwork


class SequenceDropout(nn.Dropout):
    """Dropout that hides the same features at every step of [batch, step, width].

    This is also much cheaper than drawing a new mask for each step.
    """

    def forward(self, input: Tensor) -> Tensor:
        return input * super().forward(torch.ones_like(input[:, :1])) if self.training else input


class BiRNN(SequenceNetwork):
    """A bidirectional LSTM or GRU that reverses each sequence itself for the backward pass.

    Torch's packed sequences give the same result, but cannot use the fast kernels of a CPU.
    """

    def __init__(
        self,
        *,
        input_width: int,
        hidden: int,
        depth: int = 1,
        cell: str = "lstm",
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        kind = {"lstm": nn.LSTM, "gru": nn.GRU}[cell]
        widths = [input_width] + [2 * hidden] * (depth - 1)
        self.ahead = nn.ModuleList(kind(width, hidden, batch_first=True) for width in widths)
        self.behind = nn.ModuleList(kind(width, hidden, batch_first=True) for width in widths)
        self.dropout = SequenceDropout(dropout)
        self.width = 2 * hidden
        self._add_layer = {"lstm": add_lstm, "gru": add_gru}[cell]

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        """Map inputs [batch, step, input_width] to states [batch, step, 2 * hidden].

        The states past a sequence's length are arbitrary.
        """
        if inputs.is_cpu and torch.is_inference_mode_enabled():
            return self._predict(inputs, lengths)
        reverse = _reversal(lengths, inputs.shape[1])
        for layer, (ahead, behind) in enumerate(zip(self.ahead, self.behind, strict=True)):
            if layer:
                inputs = self.dropout(inputs)
            inputs = torch.cat([ahead(inputs)[0], reverse(behind(reverse(inputs))[0])], dim=-1)
        return inputs

    def _predict(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        real = np.arange(inputs.shape[1]) < lengths.numpy()[:, None]
        states = np.zeros((*real.shape, self.width), dtype=np.float32)
        rows = inputs.float().numpy()[real][:, None]
        states[real] = self.run(rows=rows, lengths=real.sum(1)[real[:, 0]])[:, 0]
        return torch.from_numpy(states)

    def add_to(self, graph: Graph, rows: str) -> str:
        for cells in zip(self.ahead, self.behind, strict=True):
            rows = self._add_layer(graph, rows, cells)
        return rows


def _reversal(lengths: Tensor, longest: int) -> Callable[[Tensor], Tensor]:
    """Return a function that reverses each sequence, and leaves its padding at the end."""
    if int(lengths.min()) == longest:
        return lambda states: states.flip(1)
    steps = torch.arange(longest, device=lengths.device)
    mirrored = torch.where(steps < lengths[:, None], lengths[:, None] - 1 - steps, steps)
    rows = torch.arange(len(lengths), device=lengths.device)
    order = (mirrored + longest * rows[:, None]).flatten()
    return lambda states: states.flatten(0, 1).index_select(0, order).view(states.shape)
