"""Vary a labelled passage: other names in the same places, and the noise of text from a PDF."""

import re
from bisect import bisect_right
from itertools import accumulate
from random import Random

from tcm_spacy.components.quantities.names import look_up
from tcm_spacy.components.quantities.training.labels import Labelled
from tcm_spacy.components.quantities.training.written import Writer
from tcm_spacy.text.folding import HAN, fold

Edit = tuple[int, int, str]  # start, end and the new text

# A PDF parts Latin letters and digits from Chinese, and numbers from their units.
_BETWEEN_SCRIPTS = re.compile(
    rf"(?<=[{HAN}])(?=[0-9A-Za-z])|(?<=[0-9A-Za-z])(?=[{HAN}])|(?<=[0-9])(?=[a-zA-Zμ])"
)
_INSIDE_A_NUMBER = re.compile(r"(?<=[0-9]\.)(?=[0-9]+ ?[mμgUI%])|(?<=[a-zU])(?=/)|(?<=/)(?=[a-zL])")
_TELLING_UNIT = re.compile("kg$|斤|℃|度|hg|汞柱|hu|gy|次/|[0-9]/[0-9]")
_CLAUSE_END = re.compile("(?=[,;。])")


def with_other_names(passage: Labelled, writer: Writer) -> Labelled:
    """The passage with most of its herbs, drugs and tests replaced by others of their type."""
    text = passage["text"]
    spans = sorted({tuple(span) for row in passage["quantities"] for span in row["entities"]})
    # A weight, temperature or blood pressure is known by its unit, so its name must stay.
    fixed = {
        tuple(span)
        for row in passage["quantities"]
        if _TELLING_UNIT.search(fold(text[slice(*row["span"])]))
        for span in row["entities"]
    }
    edits: list[Edit] = []
    for start, end in spans:
        role = look_up(fold(text[start:end]))[0].lower()
        is_free = (start, end) not in fixed and (not edits or edits[-1][1] <= start)
        if role in ("herb", "drug", "test") and is_free and writer.random.random() < 0.7:
            edits.append((start, end, writer.name(role)))
    return _edited(passage, edits)


def with_pdf_noise(passage: Labelled, random: Random) -> Labelled:
    """The passage with stray blanks, line breaks and citation marks."""
    text = passage["text"]
    added = {gap.start(): " " for gap in _BETWEEN_SCRIPTS.finditer(text) if random.random() < 0.8}
    if random.random() < 0.6:
        added |= {gap.start(): " " for gap in _INSIDE_A_NUMBER.finditer(text)}
    added |= {at: "\n" for at in added if random.random() < 0.08}
    for gap in _CLAUSE_END.finditer(text):
        if random.random() < 0.08:
            added[gap.start()] = f"[{random.randint(1, 40)}]"
        elif random.random() < 0.08:
            added[gap.start() + 1] = random.choice(" \n")
    return _edited(passage, [(at, at, noise) for at, noise in sorted(added.items())])


def _edited(passage: Labelled, edits: list[Edit]) -> Labelled:
    """Make edits that are in order. Text that is put in at the edge of a span stays outside it."""
    text, ends = passage["text"], [end for _, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    inserted = {start: len(new) for start, end, new in edits if start == end}

    def moved(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return [
            (
                a + shifts[bisect_right(ends, a)],
                b + shifts[bisect_right(ends, b)] - inserted.get(b, 0),
            )
            for a, b in spans
        ]

    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    rows = [
        {**row, "span": moved([row["span"]])[0], "entities": moved(row["entities"])}
        for row in passage["quantities"]
    ]
    others = {key: moved(passage.get(key, [])) for key in ("names", "unannotated")}
    return {**passage, "text": text, "quantities": rows, **others}
