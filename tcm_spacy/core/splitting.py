"""Split tokens at character offsets, in time linear in the length of the Doc.

spaCy's retokenizer passes over the whole Doc for every split, so the Doc is rebuilt in place.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from tcm_spacy.core.analyses import analysis

_CARRIED = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
INSIDE, OUTSIDE, BEGIN = 1, 2, 3  # the values of ENT_IOB


def token_bounds(doc: Doc) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The start and the end offset of each token."""
    starts, lengths = doc.to_array(["IDX", "LENGTH"]).astype(np.int64).reshape(-1, 2).T
    return starts, starts + lengths


def split_tokens(doc: Doc, offsets: NDArray[np.int64]) -> None:
    """Make each offset a token boundary, keeping annotations, span groups and a valid parse."""
    if not len(offsets):
        return
    old_starts, old_ends = token_bounds(doc)
    cuts = offsets[(offsets > 0) & (offsets < old_ends[old_starts.searchsorted(offsets) - 1])]
    if not len(cuts):
        return
    cuts = np.unique(cuts)
    starts = np.sort(np.concatenate([old_starts, cuts]))
    ends = np.sort(np.concatenate([old_ends, cuts]))
    source = np.searchsorted(old_starts, starts, side="right") - 1
    first_piece = np.searchsorted(starts, np.append(old_starts, old_ends[-1]))
    is_later_piece = starts != old_starts[source]

    names: list[Any] = [
        *_CARRIED,
        *(["DEP", "HEAD"] if doc.has_annotation("DEP") else ["SENT_START"]),
    ]
    values: Any = doc.to_array(names)[source]
    column = dict(zip(names, values.T, strict=True))
    known = analysis(doc)
    for piece in np.flatnonzero(is_later_piece | (ends != old_ends[source])):
        column["NORM"][piece] = doc.vocab.strings.add(known.folded[starts[piece] : ends[piece]])
        column["LEMMA"][piece] = 0
    column["ENT_IOB"][is_later_piece & (column["ENT_IOB"] == BEGIN)] = INSIDE
    if "HEAD" in column:
        # A token's first piece takes its place in the tree, and the others hang from that.
        old_heads = source + column["HEAD"].astype(np.int64)
        heads = first_piece[np.where(is_later_piece, source, old_heads)]
        column["HEAD"][:] = (heads - np.arange(len(starts))).astype(np.uint64)
        column["DEP"][is_later_piece] = doc.vocab.strings.add("dep")
    elif doc.has_annotation("SENT_START"):
        column["SENT_START"][is_later_piece] = np.int64(-1).astype(np.uint64)

    words = [
        known.text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    spaces = (np.append(starts[1:], len(known.text)) > ends).tolist()
    _rebuild(doc, words, spaces, source, first_piece.tolist())
    doc.from_array(names, values)


def _rebuild(
    doc: Doc,
    words: list[str],
    spaces: list[bool],
    source: NDArray[np.int64],
    first_piece: list[int],
) -> None:
    groups = {
        name: (group.attrs, [(s.start, s.end, s.label, s.kb_id, s.id) for s in group])
        for name, group in doc.spans.items()
    }
    kept = ("cats", "sentiment", "user_hooks", "user_span_hooks", "user_token_hooks", "_context")
    state = {name: getattr(doc, name) for name in kept}
    tensor = doc.tensor
    Doc.__init__(doc, doc.vocab, words=words, spaces=spaces, user_data=doc.user_data)
    for name, value in state.items():
        setattr(doc, name, value)
    doc.tensor = tensor[source] if tensor.size else tensor
    for name, (attrs, spans) in groups.items():
        doc.spans[name] = [
            Span(doc, first_piece[start], first_piece[end], label, kb_id=kb_id, span_id=span_id)
            for start, end, label, kb_id, span_id in spans
        ]
        doc.spans[name].attrs.update(attrs)
