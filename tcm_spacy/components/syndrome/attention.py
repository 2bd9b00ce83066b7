"""What `tcm_syndrome` saw in each visit, kept for `tcm_syndrome_rules` and dropped with the Doc."""

from collections.abc import Iterable
from itertools import compress
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from tcm_spacy.components.syndrome.findings import Kind
from tcm_spacy.components.syndrome.units import Unit
from tcm_spacy.core.tables import Cells

_LEAST_SUPPORT = 0.2  # of the strongest finding's, for a finding to be evidence
_EVIDENCE = Kind.TERM, Kind.PHRASE


def affirmed_facts(units: Iterable[Unit]) -> frozenset[str]:
    """All that a rule's conditions are checked against."""
    return frozenset(fact for unit in units if unit.form for fact in unit.facts)


class Attention(NamedTuple):
    kinds: dict[str, str]  # of each element, in the order of the arrays
    units: list[Unit]
    scores: NDArray[np.float32]  # [element]
    support: NDArray[np.float32]  # [element, unit]: how strongly the unit speaks for the element

    def _weights(self, elements: NDArray | slice) -> NDArray[np.float32]:
        """Their support, set to 0 where it is slight or comes from no affirmed finding."""
        support = self.support[elements] * [u.finding.kind in _EVIDENCE for u in self.units]
        return support * (support > _LEAST_SUPPORT * support.max(1, keepdims=True, initial=0))

    def elements(self, text: str, scores: NDArray, threshold: float) -> list[Cells]:
        """The elements whose score reaches the threshold and that have evidence, best first.

        Each has the fields of `SyndromeElement`, as plain values.
        """
        chosen = (scores >= threshold).nonzero()[0]
        if not len(chosen):
            return []
        chosen = chosen[(-scores[chosen]).argsort(kind="stable")]
        kinds = list(self.kinds.items())
        rows = chosen.tolist(), scores[chosen].tolist(), self._weights(chosen).tolist()
        return [
            {
                "name": kinds[at][0],
                "kind": kinds[at][1],
                "score": round(score, 4),
                "evidence": evidence,
                "rule": None,
            }
            for at, score, weights in zip(*rows, strict=True)
            if (evidence := self._evidence(text, weights))
        ]

    def by_word(self) -> dict[str, dict[str, float]]:
        """For every element, the weight of each fact that its evidence affirms."""
        attended: dict[str, dict[str, float]] = {name: {} for name in self.kinds}
        rows, weights = list(attended.values()), self._weights(slice(None))
        elements, columns = weights.nonzero()
        entries = elements.tolist(), columns.tolist(), weights[elements, columns].tolist()
        for element, column, weight in zip(*entries, strict=True):
            for fact in self.units[column].facts:
                rows[element][fact] = rows[element].get(fact, 0.0) + weight
        return attended

    def _evidence(self, text: str, weights: list[float]) -> list[Cells]:
        by_span: dict[tuple[int, int], float] = {}
        for unit, weight in zip(compress(self.units, weights), filter(None, weights), strict=True):
            span = unit.finding.start, unit.finding.end
            by_span[span] = by_span.get(span, 0.0) + weight
        total = sum(by_span.values())
        return [
            {"text": text[start:end], "start": start, "end": end, "weight": round(part / total, 4)}
            for (start, end), part in sorted(by_span.items(), key=itemgetter(1), reverse=True)
        ]


# By visit number. It is not in user_data, because it is large and would be saved with the Doc.
ATTENTION: WeakKeyDictionary[Doc, dict[int, Attention]] = WeakKeyDictionary()
