"""Let a component work on spans other than `doc.ents`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, Span

# A key of `doc.spans`, a function that gives a Doc's spans, or None for no further spans.
SpanGetter = str | Callable[[Doc], Iterable[Span]] | None


def flat_layers(doc: Doc, getter: SpanGetter) -> list[list[tuple[int, int, str]]]:
    """Return the getter's spans as (start, end, label), sorted into lists.

    Spans that overlap go into different lists, so each list can be treated like `doc.ents`.
    """
    if getter is None:
        return []
    spans = doc.spans.get(getter, ()) if isinstance(getter, str) else getter(doc)
    found = [(span.start_char, span.end_char, span.label_) for span in spans if len(span)]
    return [[found[index] for index in layer] for layer in layers_of(found)]


def layers_of(spans: Sequence[tuple[Any, ...]]) -> list[list[int]]:
    """The indices of (start, end, …) spans, dealt into lists that are in order without overlaps."""
    layers: list[list[int]] = []
    for index in sorted(range(len(spans)), key=spans.__getitem__):
        free = next((layer for layer in layers if spans[layer[-1]][1] <= spans[index][0]), None)
        if free is None:
            layers.append([index])
        else:
            free.append(index)
    return layers
