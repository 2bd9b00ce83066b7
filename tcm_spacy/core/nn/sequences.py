"""The base of networks that give a row of outputs for each step of a sequence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tcm_spacy.core.nn.background import begin
from tcm_spacy.core.nn.batching import padded_rows
from tcm_spacy.core.nn.graphs import Graph, GraphModule

Rows = NDArray[np.float32]

_FEWEST_TO_HAND_OVER = 100  # steps; waking another thread costs more than fewer would save


class SequenceNetwork(GraphModule):
    """A subclass maps inputs [batch, step, width] and lengths to outputs in `forward`, for training
    and for a GPU. In `add_to` it says the same for one sequence in ONNX Runtime.

    That runs each sequence by itself, so a result never depends on the rest of its batch.
    """

    input_type = "float32"  # or "int64", if it reads ids

    def add_to(self, graph: Graph, rows: str) -> str:
        """Add the operations from one sequence [step, 1, width] to [step, 1, output]."""
        raise NotImplementedError

    def add_for_each(self, graph: Graph, rows: str, lengths: str) -> str:
        """Add the operations for sequences of these lengths, whose rows follow one another."""
        body = Graph(sequence=self.input_type)
        return graph.each_piece(rows, lengths, body, self.add_to(body, "sequence"))

    def export(self) -> tuple[Graph, str]:
        graph = Graph(rows=self.input_type, lengths="int64")
        return graph, self.add_for_each(graph, "rows", "lengths")

    def begin(
        self, rows: NDArray[Any] | Tensor, stretches: Sequence[tuple[int, int]]
    ) -> Callable[[], Rows]:
        """Start to predict, and return a function that waits for the outputs.

        Args:
            rows: Inputs [step, width], on any device.
            stretches: The start and the end in `rows` of each sequence; none is empty. Their
                outputs [step, output] follow one another.
        """
        if isinstance(rows, Tensor):
            if not rows.is_cpu:
                return partial(self._on_gpu, rows, stretches)
            rows = rows.numpy(force=True)
        outputs = begin_on(self, rows[:, None], stretches)
        return lambda: outputs()[:, 0]

    @torch.inference_mode()
    def _on_gpu(self, rows: Tensor, stretches: Sequence[tuple[int, int]]) -> Rows:
        starts, ends = torch.tensor(stretches, device=rows.device).T
        outputs = self(padded_rows(rows, starts, ends - starts), ends - starts)
        real = torch.arange(outputs.shape[1], device=rows.device) < (ends - starts)[:, None]
        return outputs[real].float().numpy(force=True)


def begin_on(
    module: GraphModule, rows: NDArray[Any], stretches: Sequence[tuple[int, int]], **more: Rows
) -> Callable[[], Rows]:
    """Start a graph that reads `rows` and `lengths`, and perhaps `more`, on stretches of rows."""
    run = module.session.run

    def job(some: Sequence[tuple[int, int]]) -> Callable[[], Rows]:
        inputs = np.concatenate([rows[start:end] for start, end in some])
        lengths = np.array([end - start for start, end in some], dtype=np.int64)
        return lambda: run(None, {"rows": inputs, "lengths": lengths, **more})[0]

    if sum(end - start for start, end in stretches) < _FEWEST_TO_HAND_OVER:
        return job(stretches)
    # A caller that has nothing else to do takes the second half, unless a core already has.
    middle = -(-len(stretches) // 2)
    waiting = [begin(job(half)) for half in (stretches[:middle], stretches[middle:]) if half]
    return lambda: np.concatenate([outputs() for outputs in waiting[::-1]][::-1])
