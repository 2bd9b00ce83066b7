"""Frequent sets of herbs, and the association rules in them, by Apriori."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from operator import and_
from typing import NamedTuple

from efficient_apriori.itemsets import apriori_gen
from efficient_apriori.rules import generate_rules_apriori

from tcm_spacy.io.readers import InputError
from tcm_spacy.mining.incidence import Incidence

MOST_SETS = 20_000
DEFAULT_SUPPORTS = (0.1, 0.2, 0.3, 0.5)
# In a small study 10% is one prescription, and every part of it would be called frequent.
_FEWEST_BY_DEFAULT = 3

# By size, each set with the number of prescriptions that hold it. A set is a tuple of columns.
Sets = dict[int, dict[tuple[int, ...], int]]


class TooManySets(InputError):
    """The support is so low that nobody could read the result."""


class HerbSet(NamedTuple):
    herbs: tuple[str, ...]
    size: int
    prescriptions: int
    support: float
    out_of: int


class Rule(NamedTuple):
    antecedent: tuple[str, ...]
    consequent: str
    support: float
    confidence: float
    lift: float
    prescriptions: int
    with_antecedent: int
    out_of: int


def frequent_sets(herbs: Incidence, support: float, size: int) -> Sets:
    """The sets of up to `size` herbs that are in at least the share `support` of prescriptions.

    The library proposes the candidates. They are counted here, so that a run can stop as soon as
    there are too many, and by intersecting bits, which is far faster than its sets of row numbers.
    """
    fewest = math.ceil(round(support * herbs.total, 9))
    common = {at: int(count) for at, count in enumerate(herbs.counts) if count >= fewest}
    bits = {column: herbs.bits(column) for column in common}
    sets: Sets = {1: {(column,): count for column, count in common.items()}}
    found = 0
    while sets[len(sets)] and len(sets) < size:
        larger = {}
        for candidate in apriori_gen(list(sets[len(sets)])):
            count = reduce(and_, map(bits.__getitem__, candidate)).bit_count()
            if count < fewest:
                continue
            larger[candidate] = count
            found += 1
            if found > MOST_SETS:
                raise TooManySets(
                    f"A support of {support:g} ({fewest:,} of {herbs.total:,} prescriptions) gives "
                    f"more than {MOST_SETS:,} sets of herbs. Raise --min-support, or lower "
                    "--max-set-size."
                )
        sets[len(sets) + 1] = larger
    return sets


def default_sets(herbs: Incidence, size: int) -> tuple[float | None, Sets]:
    """The lowest default support that gives few enough sets, with them; or None and no sets."""
    floor = min(_FEWEST_BY_DEFAULT / max(herbs.total, 1), 1)
    for support in sorted({max(support, floor) for support in DEFAULT_SUPPORTS}):
        with suppress(TooManySets):
            return support, frequent_sets(herbs, support, size)
    return None, {}


def set_rows(herbs: Incidence, sets: Sets) -> list[HerbSet]:
    rows = (
        HerbSet(_named(herbs, columns), size, count, count / herbs.total, herbs.total)
        for size, counts in sets.items()
        for columns, count in counts.items()
        if size > 1
    )
    return sorted(rows, key=lambda row: (-row.prescriptions, row.size))


def rule_rows(herbs: Incidence, sets: Sets, confidence: float) -> list[Rule]:
    """Rules with one herb as their consequent, the best supported first."""
    rows = _rules(herbs, sets, confidence)
    return sorted(rows, key=lambda row: (-row.prescriptions, len(row.antecedent), -row.confidence))


def _rules(herbs: Incidence, sets: Sets, confidence: float) -> Iterator[Rule]:
    for rule in generate_rules_apriori(sets, confidence, herbs.total):
        if len(rule.rhs) == 1:
            yield Rule(
                _named(herbs, rule.lhs), herbs.names[rule.rhs[0]], rule.support, rule.confidence,
                rule.lift, rule.count_full, rule.count_lhs, herbs.total,
            )  # fmt: skip


def _named(herbs: Incidence, columns: tuple[int, ...]) -> tuple[str, ...]:
    return tuple(herbs.names[column] for column in columns)
