"""A small encoder that reads a clause once and gives a vector for every phrase in it."""

import re
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from tcm_spacy.components.depression.candidates import Candidates
from tcm_spacy.core.nn.graphs import Graph, GraphModule, type_number
from tcm_spacy.core.nn.pretrained import has_fast_bf16
from tcm_spacy.text.alphabet import ALPHABET_SIZE, char_ids, ngram_ids

_SEPARATOR_ID = ord("\n")
_DIGIT = re.compile(r"\d")


class PhraseEncoder(GraphModule):
    """Embeds characters and their pairs, runs convolutions, and pools each phrase with its ends.

    A phrase's vector depends on its neighbours, so 想死 (want to die) alone differs from the same
    characters in 想死你了 (I miss you to death).
    """

    def __init__(
        self,
        *,
        width: int,
        depth: int,
        bigram_rows: int,
        bigram_width: int,
        vector_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.chars = _table(ALPHABET_SIZE, width)
        self.bigrams = _table(bigram_rows, bigram_width)
        self.widen = nn.Linear(bigram_width, width, bias=False)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.convolutions = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(depth))
        self.output = nn.Linear(width, 3 * vector_width)
        self.dropout = dropout

    def forward(self, text: str, starts: Tensor, ends: Tensor) -> Tensor:
        """Unit vectors [span, vector_width]. `text` is clauses, each closed by a line break."""
        device = self.chars.device
        chars, bigrams = (torch.from_numpy(ids).to(device) for ids in self._ids(text))
        pairs = self.bigrams.index_select(0, bigrams)
        if self.training:
            # Whole bigrams are hidden, so that unseen wording is read from its characters.
            pairs = pairs * (torch.rand(len(text), 1, device=device) > 3 * self.dropout)
        states = self.chars.index_select(0, chars) + self.widen(pairs)
        in_clause = (chars != _SEPARATOR_ID)[:, None]
        is_coarse = self.training and has_fast_bf16(device)
        precision = torch.autocast(device.type, torch.bfloat16, enabled=is_coarse)
        for norm, convolution in zip(self.norms, self.convolutions, strict=False):
            # Separators stay at zero, so no clause hears the next one in the batch.
            padded = functional.pad(norm(states) * in_clause, (0, 0, 1, 1))
            window = torch.cat([padded[:-2], padded[1:-1], padded[2:]], dim=1)
            with precision:
                change = functional.gelu(convolution(window))
            if self.training:
                # Several times faster on a CPU than torch's own dropout.
                change = change * ((torch.rand_like(states) > self.dropout) / (1 - self.dropout))
            states = states + change
        inside, first, last = self.output(self.norms[-1](states)).chunk(3, dim=1)
        # Double precision keeps a running sum from drifting with the size of the batch.
        running = inside.double().cumsum(0)
        opening, closing = first + inside - running, last + running
        pooled = closing.index_select(0, ends - 1) + opening.index_select(0, starts)
        return functional.normalize(pooled.float(), dim=1)

    def _ids(self, text: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        text = _DIGIT.sub("0", text)
        return char_ids(text), ngram_ids(text, 2, len(self.bigrams))

    def encode(self, candidates: Candidates) -> NDArray[np.float32]:
        """The candidates' unit vectors [candidate, vector_width], for prediction."""
        if self.training or not self.chars.is_cpu:
            with torch.inference_mode():
                starts, ends = (torch.from_numpy(x).to(self.chars.device) for x in candidates[1:])
                return self(candidates.text, starts, ends).numpy(force=True)
        chars, bigrams = self._ids(candidates.text)
        return self.run(
            chars=self.chars.numpy(force=True).take(chars, 0),
            pairs=self.bigrams.numpy(force=True).take(bigrams, 0),
            in_clause=(chars != _SEPARATOR_ID).astype(np.float32)[:, None],
            starts=candidates.starts,
            lasts=candidates.ends - 1,
        )

    def export(self) -> tuple[Graph, str]:
        """The same steps as `forward`, after the lookup of the embeddings."""
        graph = Graph(
            chars="float32", pairs="float32", in_clause="float32", starts="int64", lasts="int64"
        )
        add = graph.add

        def normalised(rows: str, norm: Any) -> str:
            return add("LayerNormalization", rows, norm.weight, norm.bias, epsilon=norm.eps)

        states = add("Add", "chars", graph.linear("pairs", self.widen))
        for norm, convolution in zip(self.norms, self.convolutions, strict=False):
            window = graph.windows(add("Mul", normalised(states, norm), "in_clause"), 3, axis=0)
            change = add("com.microsoft.Gelu", graph.linear(window, convolution))
            states = add("Add", states, change)
        outputs = graph.linear(normalised(states, self.norms[-1]), self.output)
        outputs, width = (
            add("Cast", outputs, to=type_number("double")),
            self.output.out_features // 3,
        )
        inside, first, last = (graph.part(outputs, n * width, (n + 1) * width, 1) for n in range(3))
        running = add("CumSum", inside, np.array(0, np.int64))
        opening = add("Gather", add("Sub", add("Add", first, inside), running), "starts")
        closing = add("Gather", add("Add", last, running), "lasts")
        pooled = add("Cast", add("Add", opening, closing), to=type_number("float32"))
        return graph, add("LpNormalization", pooled, axis=1)


def _table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(rows, width).uniform_(-0.05, 0.05))
