"""Let a component work on spans other than `doc.ents`."""

from collections.abc import Callable, Iterable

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
    layers: list[list[tuple[int, int, str]]] = []
    for span in sorted((s.start_char, s.end_char, s.label_) for s in spans if len(s)):
        free = next((layer for layer in layers if layer[-1][1] <= span[0]), None)
        if free is None:
            layers.append([span])
        else:
            free.append(span)
    return layers
