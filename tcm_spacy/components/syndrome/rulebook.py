"""Rules for syndrome elements with their figures, and the rule that a record meets."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Rule:
    """A record meets it when it affirms all `words` and has all the elements in `given`."""

    element: str
    words: list[str]
    given: list[str]
    records: int  # training records that meet it
    frequency: float  # their share
    error: float  # the share of them that lack the element
    held_out_records: int
    held_out_error: float | None  # None where no held-out record meets it

    def __str__(self) -> str:
        conditions = [*self.words, *(f"[{name}]" for name in self.given)]
        return f"{self.element} ⇐ {' ∧ '.join(conditions)}"


@dataclass(frozen=True)
class RuleBook:
    """What was learnt from all records, or from those of one doctor or disease."""

    group: str | None
    records: int
    rules: list[Rule]  # an element's best first
    importances: dict[str, dict[str, float]]  # by element, then by word or [element]
    counts: dict[str, int]  # records with each element
    pairs: list[list[Any]]  # element, element, records with both; commonest first

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "RuleBook":
        return cls(**{**plain, "rules": [Rule(**rule) for rule in plain["rules"]]})

    @cached_property
    def _conditions(self) -> dict[str, list[tuple[frozenset[str], frozenset[str], Rule]]]:
        by_element = defaultdict(list)
        for rule in self.rules:
            by_element[rule.element].append((frozenset(rule.words), frozenset(rule.given), rule))
        return dict(by_element)

    def best_rule(self, element: str, words: Set[str], elements: Set[str]) -> Rule | None:
        for needed, given, rule in self._conditions.get(element, ()):
            if needed <= words and given <= elements:
                return rule
        return None
