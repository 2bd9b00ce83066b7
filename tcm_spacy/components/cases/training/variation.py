"""Excerpts of labelled cases in changed layouts, so that no book's house style is learnt.

Every book has its own punctuation, line lengths and labels, and users also type a single visit or
a bare list. Each change here keeps the labels true.
"""

import random
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from tcm_spacy.components.cases.marks import LISTS, STARTS
from tcm_spacy.components.cases.results import UNLABELLED
from tcm_spacy.components.cases.training.templates import Templates
from tcm_spacy.text.tables import data_rows, expand_choices

Edit = tuple[int, int, str]  # the stretch to replace, and its new text

_LONGEST = 448
_TEMPLATE_SHARE = 0.35  # of the excerpts; being short, they are a tenth of the characters
_BLIND = 48  # characters at a cut, whose labels depend on what was cut off
_SWAPPED = ("PRESCRIBED", "DATE", "FORMULA", "AGE", "PACKETS", "TCM_DIAGNOSIS", "WESTERN_DIAGNOSIS")
_WORDINGS = Path(__file__).parent.parent / "data/wordings.tsv"


class Passage(NamedTuple):
    text: str
    marks: list[tuple[int, int, str]]
    weight: float = 1.0  # how often it is shown, against other text of its length

    def cut(self, start: int, end: int) -> "Passage":
        marks = [
            (max(first, start) - start, min(last, end) - start, label)
            for first, last, label in self.marks
            if first < end and (last > start or first == start)
        ]
        return Passage(self.text[start:end], marks)

    def edited(self, edits: list[Edit]) -> "Passage":
        """Apply edits that are in order and do not overlap. Text put in at a mark precedes it."""
        pieces: list[str] = []
        done = 0
        for start, end, new in edits:
            pieces += self.text[done:start], new
            done = end
        ends = [end for _, end, _ in edits]
        shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]

        def moved(offset: int) -> int:
            return offset + shifts[bisect_left(ends, offset + 1)]

        marks = [(moved(start), moved(end), label) for start, end, label in self.marks]
        return Passage("".join(pieces) + self.text[done:], marks)

    def replaced(self, pattern: str, new: Callable[[str], str]) -> "Passage":
        return self.edited([(*m.span(), new(m[0])) for m in re.finditer(pattern, self.text)])

    def starts(self, *labels: str) -> list[int]:
        return [start for start, _, label in self.marks if label in labels]


class Variation:
    """An endless stream of excerpts."""

    def __init__(self, passages: list[Passage], rng: random.Random) -> None:
        self.passages, self.rng = passages, rng
        self.weights = list(accumulate(max(len(p.text), 200) * p.weight for p in passages))
        self.spans: dict[str, list[str]] = defaultdict(list)
        for passage in passages:
            for start, end, label in passage.marks:
                if label in _SWAPPED and end - start < 160:
                    self.spans[label].append(passage.text[start:end])
        # Each row: a label, a pattern for one of its wordings, and wordings that mean the same.
        self.wordings = [
            (label, re.compile(pattern), list(expand_choices(others)))
            for label, pattern, others in data_rows(_WORDINGS)
        ]

    def __iter__(self) -> Iterator[Passage]:
        templates = Templates(self.rng)
        while True:
            if self.rng.random() < _TEMPLATE_SHARE:
                yield Passage(*templates.note())
                continue
            [passage] = self.rng.choices(self.passages, cum_weights=self.weights)
            yield self._laid_out(self._reworded(self._excerpt(passage)))

    def _excerpt(self, passage: Passage) -> Passage:
        """A list alone, a visit alone, the start of a case alone, or any stretch of a book."""
        rng, size = self.rng, len(passage.text)
        lists = [mark for mark in passage.marks if mark[2] == "PRESCRIBED"]
        chance = rng.random()
        if chance < 0.06 and lists:
            start, end, _ = rng.choice(lists)
            doses = list(
                re.compile(r"\d[克g]|[一二三四五]钱(?=[，\s])").finditer(passage.text, start, end)
            )
            if doses:
                return passage.cut(start, rng.choice(doses[: rng.choice([1, 3, 20])]).end())
        if chance < 0.1 and (visits := passage.starts("VISIT")):
            start = rng.choice(visits)
            end = min([at for at in passage.starts(*STARTS) if at > start] + [size])
            return _blind(passage.cut(start, min(end, start + _LONGEST)), 0, 1)
        if chance < 0.45 or size <= _LONGEST:
            start = rng.choice(passage.starts("TITLE", "CASE") or [0]) if size > _LONGEST else 0
            later = [at for at in passage.starts("TITLE", "CASE") if at > start + _BLIND]
            end = later[0] if later and size > _LONGEST else size
        else:
            start, end = max(rng.randrange(size) - _LONGEST // 2, 0), size
        excerpt = passage.cut(start, min(end, start + _LONGEST))
        if start and start not in passage.starts("TITLE", "CASE"):
            excerpt = _blind(excerpt, 0, _BLIND)
        return (
            _blind(excerpt, _LONGEST - _BLIND // 4, _LONGEST) if end > start + _LONGEST else excerpt
        )

    def _reworded(self, passage: Passage) -> Passage:
        """Put another list, date or heading in the place of some."""
        rng, text = self.rng, passage.text
        bounds = sorted({at for start, end, _ in passage.marks for at in (start, end)})
        edits: list[Edit] = []
        for start, end, label in passage.marks:
            options = [
                (found.end(), others)
                for kind, pattern, others in self.wordings
                if kind == label and (found := pattern.match(text, start))
            ]
            if label in _SWAPPED and (label != "PRESCRIBED" or end - start > 24):
                options.append((end, self.spans[label] or [text[start:end]]))
            if options and rng.random() < 0.3 and (not edits or edits[-1][1] <= start):
                stop, others = rng.choice(options)
                if bisect_left(bounds, stop) - bisect_left(bounds, start) == 1:
                    edits.append((start, stop, rng.choice(others)))
        return passage.edited(edits)

    def _laid_out(self, passage: Passage) -> Passage:
        rng = self.rng
        if rng.random() < 0.25:
            passage = passage.replaced(r"(?<=\d)克", lambda _: "g")
        if rng.random() < 0.25:
            passage = _with_separator(passage, rng.choice(["，", "、", " ", "", "  ", "\n", "；"]))
        if rng.random() < 0.1:
            passage = passage.replaced("，", lambda comma: "。" if rng.random() < 0.8 else comma)
        if rng.random() < 0.1:
            passage = passage.replaced("：", lambda _: rng.choice(["，", " ", "", "。"]))
        if rng.random() < 0.4:
            end = rng.choice(["\n", "\n", "\n\n", "|", "", " "])
            wrapped = r"(?<=[^\n]{30}[^。\s]) ?\n(?!\n)" if " \n" in passage.text else "(?!)"
            passage = passage.replaced(wrapped, lambda _: "").replaced(
                r" *[\r\n|]\s*", lambda _: end
            )
        if rng.random() < 0.1:
            width = rng.randrange(25, 45)
            lines = re.finditer(rf"[^\n]{{{width}}}(?=[^\n])", passage.text)
            passage = passage.edited([(line.end(), line.end(), "\n") for line in lines])
        return passage


def _blind(passage: Passage, start: int, end: int) -> Passage:
    size = len(passage.text)
    return passage._replace(marks=[*passage.marks, (min(start, size), min(end, size), UNLABELLED)])


def _with_separator(passage: Passage, separator: str) -> Passage:
    between = re.compile(
        r"(?<=[\dg克钱分两片枚）)])[，、 ]+(?=[^\d\s(（])|(?<=[^\x00-\xff]{2}) (?=\w{2})"
    )
    lists = sorted((start, end) for start, end, label in passage.marks if label in LISTS)
    gaps = {gap.span() for span in lists for gap in between.finditer(passage.text, *span)}
    return passage.edited([(*gap, separator) for gap in sorted(gaps)])
