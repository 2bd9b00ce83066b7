"""Split tokens at character offsets, in time linear in the length of the Doc.

spaCy's retokenizer passes over the whole Doc for every split, so the Doc is rebuilt in place.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import (
    DEP,
    ENT_ID,
    ENT_IOB,
    ENT_KB_ID,
    ENT_TYPE,
    HEAD,
    IDX,
    LEMMA,
    MORPH,
    NORM,
    ORTH,
    POS,
    SENT_START,
    SPACY,
    TAG,
)
from spacy.tokens import Doc, Span

from tcm_spacy.core.analyses import analysis

_CARRIED = [NORM, TAG, POS, MORPH, LEMMA, ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]
INSIDE, OUTSIDE, BEGIN = 1, 2, 3  # the values of ENT_IOB


def token_bounds(doc: Doc) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the start and the end offset of each token."""
    starts, spaces = doc.to_array([IDX, SPACY]).view(np.int64).T  # quicker to read than LENGTH
    ends = len(analysis(doc).text) - spaces
    ends[:-1] = starts[1:] - spaces[:-1]
    return starts, ends


def split_tokens(doc: Doc, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Make each offset a token boundary, keeping annotations, span groups and a valid parse.

    Returns:
        The start of each token afterwards.
    """
    old_starts, old_ends = token_bounds(doc)
    holders = old_starts.searchsorted(offsets) - 1
    is_cut = (offsets > 0) & (offsets < old_ends[holders])
    if not is_cut.any():
        return old_starts
    cuts = np.array(sorted(set(offsets[is_cut].tolist())))
    starts = np.sort(np.concatenate([old_starts, cuts]))
    source = old_starts.searchsorted(starts, side="right") - 1  # the old token of each new one
    first_piece = starts.searchsorted(np.append(old_starts, old_ends[-1]))
    later_pieces = starts.searchsorted(cuts)

    is_parsed = doc.has_annotation(DEP)
    names: list[Any] = [*_CARRIED, *([DEP, HEAD] if is_parsed else [SENT_START])]
    rows: Any = doc.to_array([ORTH, SPACY, *names])[source]
    column = dict(zip([ORTH, SPACY, *names], rows.T, strict=True))
    column[SPACY][later_pieces - 1] = 0
    known, add = analysis(doc), doc.vocab.strings.add
    pieces = np.concatenate([later_pieces - 1, later_pieces])
    ends = np.minimum(np.append(starts[1:], old_ends[-1])[pieces], old_ends[source[pieces]])
    spans = list(map(slice, starts[pieces].tolist(), ends.tolist()))
    column[ORTH][pieces] = np.array([add(known.text[span]) for span in spans], np.uint64)
    column[NORM][pieces] = np.array([add(known.folded[span]) for span in spans], np.uint64)
    column[LEMMA][pieces] = 0
    column[ENT_IOB][later_pieces[column[ENT_IOB][later_pieces] == BEGIN]] = INSIDE
    if is_parsed:
        # A token's first piece takes its place in the tree, and the others hang from that.
        old_heads = source + column[HEAD].astype(np.int64)
        old_heads[later_pieces] = source[later_pieces]
        column[HEAD][:] = (first_piece[old_heads] - np.arange(len(starts))).astype(np.uint64)
        column[DEP][later_pieces] = add("dep")
    elif doc.has_annotation(SENT_START):
        column[SENT_START][later_pieces] = np.int64(-1).astype(np.uint64)

    _rebuild(doc, column[ORTH].tolist(), column[SPACY].tolist(), source, first_piece)
    # A new Doc is all zeros, so only the columns that hold something are written.
    filled = np.flatnonzero(rows[:, 2:].any(axis=0) | (np.array(names) == HEAD))
    doc.from_array([names[at] for at in filled], rows[:, filled + 2])
    return starts


def _rebuild(
    doc: Doc,
    words: list[Any],
    spaces: list[bool],
    source: NDArray[np.int64],
    first_piece: NDArray[np.int64],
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
