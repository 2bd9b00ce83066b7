"""Decide whether a drug is being taken.

Rules read the wordings that leave no doubt, such as 停用 (stop) or 对…过敏 (allergic to). Whether
予… (was given) tells of today or of a finished course, and whether a drug is only asked about, is
left to a logistic regression over the words around it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from string import Template
from typing import NamedTuple

import numpy as np

from tcm_spacy.components.medications.orders import Order
from tcm_spacy.components.medications.words import DATA, WORDS
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.sentences import SENTENCE_ENDS
from tcm_spacy.text.tables import data_rows

NO_DRUG = "no_drug"  # the name is a test or a nutrient there, as in 葡萄糖6.4 (glucose 6.4)
STATUSES = ("current", "stopped", "not_taken", "allergy", NO_DRUG)
Weights = Mapping[str, np.ndarray]  # for each feature, a weight for each of STATUSES

_REACH = 70  # characters on each side
_SENTENCE_END = re.compile(f"[{SENTENCE_ENDS.replace('?', '')}\n]")
_PAUSE = re.compile("[,;?]")
_NOISE = re.compile(r"[\s\"“”]+")
_NUMBER = re.compile(r"[0-9][-0-9./]*")
_CUES = {
    kind: re.compile(any_of(words))
    for kind, words in WORDS.items()
    if not kind.startswith(("route", "schedule", "unit"))
}

_RULES = data_rows(DATA / "status_rules.tsv")
_PARTS = {name: pattern for name, side, pattern in _RULES if side == "part"}
# The wordings that state a status. The first that fits decides.
_STATED = [
    (status, side, re.compile(Template(pattern).safe_substitute(_PARTS)))
    for status, side, pattern in _RULES
    if side != "part"
]
# After a comma, these give a drug a clause of its own: 停阿司匹林,美托洛尔照常 (… as before).
_OWN_CLAUSE = re.compile("照常|照旧|继续|续用|不变|维持|已?停|暂停|减量|加量")


class Surroundings(NamedTuple):
    """The sentence before and after the list that a drug is in, with ◇ for other drugs."""

    name: str
    order: str
    before: str
    after: str


def surroundings(chars: str, orders: Sequence[Order]) -> Iterator[Surroundings]:
    lists: list[list[Order]] = []
    for order in orders:
        if order.joined_by and not (
            order.joined_by == "," and _OWN_CLAUSE.match(chars, order.stop)
        ):
            lists[-1].append(order)
        else:
            lists.append([order])
    masked = list(chars)
    for order in orders:
        masked[order.start : order.end] = ["◇", *[""] * (order.end - order.start - 1)]

    def plain(start: int, end: int) -> str:
        return "".join(masked[max(start, 0) : end])

    for drugs in lists:
        start, stop = drugs[0].start, drugs[-1].stop
        before = _tidy(_SENTENCE_END.split(plain(start - _REACH, start))[-1])
        after = _tidy(_SENTENCE_END.split(plain(stop, stop + _REACH))[0])
        for one in drugs:
            words = _tidy(chars[one.end : one.stop])
            yield Surroundings(chars[one.start : one.end], words, before, after)


def _tidy(text: str) -> str:
    return _NUMBER.sub("0", _NOISE.sub("", text))


def stated_status(around: Surroundings) -> str | None:
    """The status that the words beside a drug state outright, if they do."""
    for status, side, pattern in _STATED:
        if pattern.search(around.before) if side == "before" else pattern.match(around.after):
            return status
    return None


def features(around: Surroundings) -> set[str]:
    name, order, before, after = around
    *earlier, lead = _PAUSE.split(before)
    tail, *later = _PAUSE.split(after)
    found = {"bias", f"name {name[-3:]}", f"name {name[-1]}"}
    found.update(f"just before {before[-size:]}" for size in (1, 2, 3, 4))
    found.update(f"just after {after[:size]}" for size in (1, 2, 3))
    near = {"order": order, "lead": lead[-14:], "tail": after[: len(tail) + 1][:14]}
    far = {"previous": "".join(earlier[-1:]), "next": "".join(later[:1])}
    for zone, text in (near | far).items():
        found.update(f"{zone} {pair}" for pair in map(str.__add__, text, text[1:]))
        found.update(f"{zone} {char}" for char in (text if zone in near else ""))
    found.update((*(f"before {char}" for char in before), *(f"after {char}" for char in after)))
    last = {}
    for kind, cue in _CUES.items():
        for zone, text in (near | far | {"before": before, "after": after}).items():
            if cue.search(text):
                found.add(f"{kind} in {zone}")
        if ends := [match.end() for match in cue.finditer(before)]:
            last[kind] = ends[-1]
    times = {kind: end for kind, end in last.items() if kind in ("now", "past", "advice")}
    found.add(f"last cue {max(times, key=times.__getitem__, default=None)}")
    return found


@cache
def shipped_weights() -> Weights:
    return {name: np.array(row, float) for *row, name in data_rows(DATA / "status.tsv")}


def status_of(around: Surroundings, weights: Weights | None = None) -> str:
    """One of STATUSES."""
    if stated := stated_status(around):
        return stated
    weights = weights or shipped_weights()
    scores = np.sum([weights[name] for name in sorted(features(around)) if name in weights], axis=0)
    return STATUSES[scores.argmax()]
