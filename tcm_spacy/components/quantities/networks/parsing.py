"""Dependency trees for the linker: from the small parser that it carries, or from the host's."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import spacy
from spacy.attrs import HEAD, NORM, PREFIX, SHAPE, SUFFIX
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc
from spacy.vocab import Vocab

from tcm_spacy.core.analyses import analysis
from tcm_spacy.text.jieba import word_bounds
from tcm_spacy.text.reading import Span

_MOST_WORDS = 20_000  # in the parser's own vocabulary, after which it starts afresh
# All that the parser reads of a word besides its spelling. spaCy's other attributes are slow.
_ATTRIBUTES = {attribute: LEX_ATTRS[attribute] for attribute in (NORM, PREFIX, SUFFIX, SHAPE)}


class Tree(NamedTuple):
    """Words as character spans, each with the index of its head. A root is its own head."""

    words: list[Span]
    heads: list[int]


def export_parser(pipeline: str) -> tuple[dict[str, Any], bytes]:
    """The model config and the weights of a pipeline's `parser`, or of its linker's."""
    nlp = spacy.load(pipeline)
    if "tcm_quantity_linker" in nlp.component_names:
        linker: Any = nlp.get_pipe("tcm_quantity_linker")
        return linker.cfg["parser"], linker.files().get("parser", b"")
    config = nlp.config.interpolate()["components"]["parser"]["model"]
    parser: Any = nlp.get_pipe("parser")
    return json.loads(json.dumps(config)), parser.to_bytes(exclude=["vocab"])


@lru_cache(maxsize=2)
def _parser(config: str, weights: bytes) -> Any:
    # Built at the first link in doubt, with a vocabulary that no pipeline shares.
    model = spacy.registry.resolve({"model": json.loads(config)})["model"]
    parser = DependencyParser(Vocab(lex_attr_getters=dict(_ATTRIBUTES)), model)
    return parser.from_bytes(weights, exclude=["vocab"])


def cut_words(chars: str, start: int, end: int, wholes: Sequence[Span] = ()) -> list[Span]:
    """jieba's words for chars[start:end], with each of `wholes` kept in one piece."""
    return _pieces(chars, word_bounds(chars, start, end), wholes)


def _pieces(chars: str, bounds: set[int], wholes: Sequence[Span]) -> list[Span]:
    for first, last in wholes:
        bounds.difference_update(range(first, last))
    bounds.update(*wholes)
    return [(a, b) for a, b in pairwise(sorted(bounds)) if not chars[a:b].isspace()]


def own_trees(
    config: dict[str, Any], weights: bytes, sentences: Sequence[tuple[str, list[Span]]]
) -> list[Tree]:
    """A tree for each (characters, words)."""
    parser = _parser(json.dumps(config), weights)
    if len(parser.vocab) > _MOST_WORDS:
        _parser.cache_clear()
    docs = [
        Doc(
            parser.vocab,
            [chars[start:end] for start, end in words],
            sent_starts=[index == 0 for index in range(len(words))],
        )
        for chars, words in sentences
    ]
    offsets = (doc.to_array(HEAD).view(np.int64) for doc in parser.pipe(docs, batch_size=128))
    heads = [(row + np.arange(len(row))).tolist() for row in offsets]
    return [Tree(words, row) for (_, words), row in zip(sentences, heads, strict=True)]


def host_tree(doc: Doc, stretch: Span, wholes: Sequence[Span]) -> Tree:
    """The parse that a Doc already has for a stretch, with each of `wholes` as one word.

    Offsets are into the cleaned text, `Analysis.reading.chars`.
    """
    if not doc.has_annotation("DEP"):
        raise ValueError(
            "tcm_quantity_linker was trained on a host pipeline's trees, and this Doc has none. "
            "Put it after that pipeline's parser."
        )
    reading = analysis(doc).reading
    start, end = reading.span(*stretch)
    first = max(bisect_right(doc, start, key=attrgetter("idx")) - 1, 0)
    tokens = doc[first : bisect_left(doc, end, key=attrgetter("idx"))]
    starts = [reading.index(token.idx) for token in tokens]
    words = _pieces(reading.chars, {*starts, stretch[1]}, wholes)
    word_starts = [start for start, _ in words]
    homes = {
        token.i: max(bisect_right(word_starts, start) - 1, 0)
        for token, start in zip(tokens, starts, strict=True)
    }
    heads = list(range(len(words)))
    for token in tokens:
        # A word that is made of several tokens takes the arc that leaves it.
        if not token.is_space and homes.get(token.head.i, homes[token.i]) != homes[token.i]:
            heads[homes[token.i]] = homes[token.head.i]
    return Tree(words, heads)
