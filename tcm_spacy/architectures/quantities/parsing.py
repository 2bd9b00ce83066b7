"""Dependency trees for the linker: from the small parser that it carries, or from the host's."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import spacy
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc
from spacy.vocab import Vocab

from tcm_spacy.clinical.quantities.trees import Span, Tree
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.splitting import token_bounds
from tcm_spacy.text.segmentation import piece_bounds, word_cuts


def export_parser(pipeline: Path) -> tuple[dict[str, Any], bytes]:
    """The model config and the weights of a trained pipeline's `parser`, without vocabulary."""
    nlp = spacy.load(pipeline)
    config = nlp.config.interpolate()["components"]["parser"]["model"]
    parser: Any = nlp.get_pipe("parser")
    return json.loads(json.dumps(config)), parser.to_bytes(exclude=["vocab"])


@lru_cache(maxsize=2)
def _parser(config: str, weights: bytes) -> Any:
    # Built at the first link in doubt, with a vocabulary that no pipeline shares.
    model = spacy.registry.resolve({"model": json.loads(config)})["model"]
    parser = DependencyParser(Vocab(lex_attr_getters=dict(LEX_ATTRS)), model)
    return parser.from_bytes(weights, exclude=["vocab"])


def cut_words(chars: str, start: int, end: int, wholes: Sequence[Span]) -> list[Span]:
    """Our words for chars[start:end], with each of `wholes` kept in one piece."""
    inside = [(a - start, b - start) for a, b in wholes if start <= a < b <= end]
    bounds = piece_bounds(word_cuts(chars[start:end], ()), inside)
    words = ((start + a, start + b) for a, b in pairwise(bounds))
    return [(a, b) for a, b in words if not chars[a:b].isspace()]


def own_trees(
    config: dict[str, Any], weights: bytes, sentences: Sequence[tuple[str, list[Span]]]
) -> list[Tree]:
    """A tree for each (characters, words)."""
    parser = _parser(json.dumps(config), weights)
    with parser.vocab.memory_zone():
        docs = [
            Doc(
                parser.vocab,
                [chars[start:end] for start, end in words],
                sent_starts=[index == 0 for index in range(len(words))],
            )
            for chars, words in sentences
        ]
        heads = [[token.head.i for token in doc] for doc in parser.pipe(docs, batch_size=64)]
    return [Tree(words, row) for (_, words), row in zip(sentences, heads, strict=True)]


class HostTrees:
    """The parse that a Doc already has, in the offsets of its reading."""

    def __init__(self, doc: Doc) -> None:
        if not doc.has_annotation("DEP"):
            raise ValueError(
                "tcm_quantity_linker was trained on a host pipeline's trees, and this Doc has "
                "none. Put it after that pipeline's parser."
            )
        index = analysis(doc).reading.index
        self._starts, self._ends = (
            [index(at) for at in side.tolist()] for side in token_bounds(doc)
        )
        self._offsets = doc.to_array("HEAD").astype("int64").tolist()

    def between(self, start: int, end: int) -> Tree:
        first, last = bisect_right(self._ends, start), bisect_left(self._starts, end)
        kept = [i for i in range(first, last) if self._starts[i] < self._ends[i]]
        place = {token: position for position, token in enumerate(kept)}
        heads = [place.get(i + self._offsets[i], place[i]) for i in kept]
        return Tree([(self._starts[i], self._ends[i]) for i in kept], heads)
