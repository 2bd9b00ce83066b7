"""The case tagger's network, and the features that it reads for each character."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from tcm_spacy.components.cases.marks import GROUPS
from tcm_spacy.core.encoders.char_embed import character_features
from tcm_spacy.core.nn import bioes
from tcm_spacy.core.nn.graphs import Graph
from tcm_spacy.core.nn.recurrent import BiRNN, SequenceDropout
from tcm_spacy.core.nn.sequences import SequenceNetwork
from tcm_spacy.core.nn.tagging import FeatureEmbed
from tcm_spacy.text.alphabet import ALPHABET_SIZE
from tcm_spacy.text.analysis import Analysis

# Class 0 of each group is "no label".
GROUP_SIZES = [len(group) + 1 for group in GROUPS]
_LINE = re.compile(r"([^\r\n]*)((?:\r\n|[\r\n])\s*)")
_LINE_LENGTHS = (12, 24, 60)  # a heading, a short line, a wrapped line, and above them a paragraph
_LINE_KINDS = 1 + 2 * (len(_LINE_LENGTHS) + 1)


def features(
    texts: Sequence[Analysis], bigram_rows: int, term_labels: Sequence[str], term_dropout: float
) -> NDArray[np.int64]:
    """Ids [character, feature]: the character, its bigram, its lexicon term and its line break."""
    shared = character_features(texts, bigram_rows, term_labels, term_dropout)
    return np.vstack([shared, np.frombuffer(b"".join(map(_line_breaks, texts)), np.uint8)]).T


def _line_breaks(known: Analysis) -> bytearray:
    """At the first character of each line: how long the last was, and whether a blank one came."""
    folded, reading = known.clean.folded, known.clean.reading
    kinds = bytearray(len(reading.chars) + 1)
    for line in _LINE.finditer(folded, 0, max(folded.rfind("\n"), folded.rfind("\r")) + 1):
        is_blank = max(line[2].count("\n"), line[2].count("\r")) > 1
        length = bisect_left(_LINE_LENGTHS, len(line[1].strip()))
        kinds[reading.index(line.end())] = 1 + 2 * length + is_blank
    return kinds[:-1]


class CaseNetwork(SequenceNetwork):
    """Embeddings, a BiLSTM, and one softmax for each group of labels."""

    input_type = "int64"

    def __init__(
        self,
        *,
        char_width: int,
        bigram_width: int,
        bigram_rows: int,
        term_labels: Sequence[str],
        hidden: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        rows = [ALPHABET_SIZE, bigram_rows, bioes.tag_count(len(term_labels)), _LINE_KINDS]
        widths = [char_width, bigram_width, 16, 8]
        self.embed = FeatureEmbed(rows=rows, widths=widths)
        self.dropout = SequenceDropout(dropout)
        self.rnn = BiRNN(input_width=sum(widths), hidden=hidden, depth=depth, dropout=dropout)
        self.output = nn.Linear(self.rnn.width, sum(GROUP_SIZES))
        # Most characters have no label. Left to learn that first, the LSTM saturates and stalls.
        self.output.bias.data[np.cumsum([0, *GROUP_SIZES[:-1]]).tolist()] = 4.5

    def forward(self, ids: Tensor, lengths: Tensor) -> Tensor:
        """Map ids [batch, step, feature] to the scores [batch, step, class] of all groups."""
        vectors = self.embed(ids.flatten(0, 1).T).unflatten(0, ids.shape[:2])
        return self.output(self.dropout(self.rnn(self.dropout(vectors), lengths)))

    def add_to(self, graph: Graph, rows: str) -> str:
        return graph.linear(self.rnn.add_to(graph, self.embed.add_to(graph, rows)), self.output)
