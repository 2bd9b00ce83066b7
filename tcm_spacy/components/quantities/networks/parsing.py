"""Dependency trees for the linker: from the small parser that it carries, or from the host's."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from threading import Lock
from typing import Any

import spacy
from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc
from spacy.vocab import Vocab

from tcm_spacy.components.quantities.trees import Tree
from tcm_spacy.core.analyses import analysis
from tcm_spacy.text.reading import Span
from tcm_spacy.text.segmentation import piece_bounds, word_cuts
from tcm_spacy.text.word_lists import WordLists

# One thread must not close the memory zone under another.
_PARSING = Lock()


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
    parser = DependencyParser(Vocab(lex_attr_getters=dict(LEX_ATTRS)), model)
    return parser.from_bytes(weights, exclude=["vocab"])


def cut_words(
    chars: str, start: int, end: int, wholes: Sequence[Span], lists: WordLists | None = None
) -> list[Span]:
    """Our words for chars[start:end], with each of `wholes` kept in one piece."""
    inside = [(a - start, b - start) for a, b in wholes if start <= a < b <= end]
    bounds = piece_bounds(word_cuts(chars[start:end], (), lists), inside)
    words = ((start + a, start + b) for a, b in pairwise(bounds))
    return [(a, b) for a, b in words if not chars[a:b].isspace()]


def own_trees(
    config: dict[str, Any], weights: bytes, sentences: Sequence[tuple[str, list[Span]]]
) -> list[Tree]:
    """A tree for each (characters, words)."""
    parser = _parser(json.dumps(config), weights)
    with _PARSING, parser.vocab.memory_zone():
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


def host_tree(doc: Doc, stretch: Span) -> Tree:
    """The parse that a Doc already has, for a stretch of its reading."""
    if not doc.has_annotation("DEP"):
        raise ValueError(
            "tcm_quantity_linker was trained on a host pipeline's trees, and this Doc has none. "
            "Put it after that pipeline's parser."
        )
    reading = analysis(doc).reading
    start, end = reading.span(*stretch)
    first = max(bisect_right(doc, start, key=attrgetter("idx")) - 1, 0)
    tokens = doc[first : bisect_left(doc, end, key=attrgetter("idx"))]
    kept = [token for token in tokens if not token.is_space]
    place = {token.i: position for position, token in enumerate(kept)}
    words = [(reading.index(token.idx), reading.index(token.idx + len(token))) for token in kept]
    return Tree(words, [place.get(token.head.i, place[token.i]) for token in kept])
