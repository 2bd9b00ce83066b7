"""Rules for syndrome elements with their figures, and the rule that a record meets."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any


@dataclass(frozen=True)
class Rule:
    """A record meets a rule when it affirms all the findings in `words`.

    Only books of format 1 have anything in `given`: other elements that the record must have.
    """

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
    def _by_finding(self) -> dict[str, dict[str, list[tuple[int, frozenset[str]]]]]:
        """For each element, the rank and the conditions of its rules, under their first one."""
        index: dict[str, dict[str, list[tuple[int, frozenset[str]]]]] = {}
        for rank, rule in enumerate(self.rules):
            # Two predicted elements must not explain each other.
            if not rule.given:
                own = index.setdefault(rule.element, {}).setdefault(rule.words[0], [])
                own.append((rank, frozenset(rule.words)))
        return index

    def best_rule(self, element: str, facts: Set[str]) -> Rule | None:
        """The best rule for the element whose findings are all among those that are affirmed."""
        index = self._by_finding.get(element, {})
        met = [rank for fact in facts for rank, needed in index.get(fact, ()) if needed <= facts]
        return self.rules[min(met)] if met else None
