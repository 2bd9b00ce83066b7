"""Rank the rows of a code table for a diagnosis, with a log-linear model over their features."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tcm_spacy.components.codes.builtin import DATA
from tcm_spacy.components.codes.index import Candidate, Entry, NameIndex, category_of
from tcm_spacy.components.codes.wording import (
    formal_wording,
    names_in,
    reworded,
    sides_in,
    spelling,
)
from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import data_rows

LONGEST_DIAGNOSIS = 200  # characters
# The least probability for an entity's code. From here up, over nine in ten codes are right.
SURE = 0.9
_DETAIL = re.compile("[a-z]+|[0-9]+")
_SIDE = re.compile("[左右双]")
_DENIAL = re.compile("[非无不未假]")


@dataclass(frozen=True)
class CodeMatch:
    """A row of a code table, with a score from 0 to 1. Only an exact match scores 1."""

    code: str
    name: str
    score: float


@cache
def shipped_weights() -> dict[str, float]:
    return {feature: float(weight) for weight, feature in data_rows(DATA / "ranking.tsv")}


def probabilities(candidates: Sequence[Candidate], weights: Mapping[str, float]) -> np.ndarray:
    """The probability of each candidate. What is left of 1 is that none of them is right."""
    sums = [
        sum(weights.get(name, 0.0) * value for name, value in features.items())
        for _, features in candidates
    ]
    return np.exp(sums - np.logaddexp.reduce([0.0, *sums]))


class CodeTable:
    """Rows of (code, name). They are indexed when first searched."""

    def __init__(
        self, rows: Sequence[Sequence[str]], weights: Mapping[str, float] | None = None
    ) -> None:
        self.rows = rows
        self._weights = weights

    @cached_property
    def index(self) -> NameIndex:
        return NameIndex(self.rows)

    @cached_property
    def _by_spelling(self) -> dict[str, list[CodeMatch]]:
        """The rows of each name: the finest code first, and morphology codes last."""
        found = defaultdict(list)
        for code, name in sorted(self.rows, key=lambda row: ("/" in row[0], -len(row[0]))):
            for key in filter(None, {spelling(one) for one in (name, *names_in(name))}):
                found[key].append(CodeMatch(code, name, 1.0))
        return dict(found)

    def _likely(self, diagnosis: str) -> list[tuple[CodeMatch, float, Candidate]]:
        """The candidates with their probabilities, best first.

        The score is the mean of the probabilities of the code and of its category, since a near
        miss within the right category serves a user better than one outside it.
        """
        candidates = self.index.candidates(diagnosis)
        chances = probabilities(candidates, self._weights or shipped_weights()).tolist()
        of_category: dict[str, float] = defaultdict(float)
        for (entry, _), chance in zip(candidates, chances, strict=True):
            of_category[category_of(entry.code)] += chance
        found = []
        for candidate, chance in zip(candidates, chances, strict=True):
            code, name, _ = candidate.entry
            if not sides_in(name) <= set(fold(diagnosis).replace("两", "双")):
                chance = 0.0  # it still speaks for its category
            score = min(round((chance + of_category[category_of(code)]) / 2, 4), 0.9999)
            found.append((CodeMatch(code, name, score), chance, candidate))
        return sorted(found, key=lambda item: -item[0].score)

    def ranked(self, diagnosis: str) -> list[CodeMatch]:
        """The exact matches, and then the rows that are most like a diagnosis."""
        if len(diagnosis) > LONGEST_DIAGNOSIS:
            raise ValueError(
                f"A diagnosis has at most {LONGEST_DIAGNOSIS} characters, and this one has "
                f"{len(diagnosis):,}. To code a whole record, run the pipeline on it."
            )
        exact = self._by_spelling.get(spelling(diagnosis), [])
        best: dict[str, CodeMatch] = {}
        for match in (*exact, *(match for match, *_ in self._likely(diagnosis))):
            best.setdefault(match.code, match)
        return list(best.values())

    def exact(self, name: str) -> CodeMatch | None:
        """The row of this very name, unless the table lists it in several categories."""
        rows = self._by_spelling.get(spelling(name), [])
        categories = {category_of(row.code) for row in rows if "/" not in row.code}
        return rows[0] if rows and len(categories) <= 1 else None

    def sure(self, diagnosis: str) -> CodeMatch | None:
        """The row for a diagnosis, if one is likely enough and says nothing that it does not."""
        exact = self.exact(diagnosis)
        if len(diagnosis) > LONGEST_DIAGNOSIS or (exact and "/" not in exact.code):
            return exact
        likely = self._likely(diagnosis)
        formal = formal_wording(diagnosis)
        for match, _, (entry, _) in likely:
            if entry.wording == formal and "/" not in entry.code and _agrees(diagnosis, entry):
                return match
        if exact or not likely:
            return exact
        match, chance, (entry, features) = likely[0]
        is_sure = chance >= SURE and features["nothing added"] and _agrees(diagnosis, entry)
        return match if is_sure else None


def _agrees(diagnosis: str, entry: Entry) -> bool:
    """Whether a name has the diagnosis's denials, and no grade or side that it lacks.

    A probability cannot tell: in a table without 非霍奇金淋巴瘤 (non-Hodgkin lymphoma),
    霍奇金淋巴瘤 has no rival.
    """
    wording = reworded(diagnosis)
    return (
        set(_DENIAL.findall(wording)) == set(_DENIAL.findall(entry.wording))
        and set(_DETAIL.findall(entry.wording)) <= set(_DETAIL.findall(wording))
        and set(_SIDE.findall(entry.name)) <= set(fold(diagnosis))
    )
