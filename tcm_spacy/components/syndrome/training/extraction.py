"""From tree paths to a rule book: measure, simplify, check on held-out records, select."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from tcm_spacy.components.syndrome.rulebook import Rule, RuleBook
from tcm_spacy.components.syndrome.training.growing import Grown
from tcm_spacy.components.syndrome.training.observations import Observation
from tcm_spacy.core.intervals import wilson_interval

_MOST_PAIRS = 200
# A condition goes when the rule's error rises by no more than this without it.
_TOLERANCE = 0.03
_FEWEST_NEW = 2  # records that a rule must cover and no better rule does


@dataclass(frozen=True)
class RuleSettings:
    min_records: int = 5
    max_error: float = 0.3
    max_conditions: int = 4
    per_element: int = 200


class Records:
    """Sets of records as the bits of integers, so that a rule is measured by a few ANDs.

    A rule is measured as it is printed: on the findings that a record affirms, attended or not.
    """

    def __init__(self, seen: Sequence[Observation]) -> None:
        self._everyone = (1 << len(seen)) - 1
        self._having: defaultdict[str, int] = defaultdict(int)
        self._labelled: defaultdict[str, int] = defaultdict(int)
        self._unknown: defaultdict[str, int] = defaultdict(int)
        for index, one in enumerate(seen):
            bit = 1 << index
            for form in one.forms:
                self._having[form] |= bit
            for name in one.case.elements:
                self._labelled[name] |= bit
            for name in one.case.unknown:
                self._unknown[name] |= bit

    def meeting(self, element: str, conditions: frozenset[str]) -> int:
        """Among those of which it is known whether they have the element."""
        met = self._everyone & ~self._unknown[element]
        for condition in conditions:
            met &= self._having[condition]
        return met

    def measure(self, element: str, conditions: frozenset[str]) -> tuple[int, float]:
        """How many records meet the conditions, and the share of them without the element."""
        met = self.meeting(element, conditions)
        count = met.bit_count()
        return count, (met & ~self._labelled[element]).bit_count() / count if count else 1.0


def rule_book(
    grown: Grown,
    train: Sequence[Observation],
    held_out: Sequence[Observation],
    settings: RuleSettings,
    group: str | None = None,
) -> RuleBook:
    known, fresh = Records(train), Records(held_out)
    rules = [
        rule
        for index, element in enumerate(grown.layout.elements)
        for rule in _select(
            element, {*_paths(grown, index), *_pairs(grown, element)}, known, fresh, settings
        )
    ]
    lists = [one.case.elements for one in train]
    counts = Counter(name for names in lists for name in names)
    pairs = Counter(pair for names in lists for pair in combinations(sorted(names), 2))
    return RuleBook(
        group,
        len(train),
        rules,
        {element: shares for element, shares in grown.importances.items() if shares},
        dict(counts.most_common()),
        [[*pair, count] for pair, count in pairs.most_common(_MOST_PAIRS)],
    )


def _paths(grown: Grown, index: int) -> Iterator[frozenset[str]]:
    """The findings that are present on the way to each node of one element's trees.

    Other elements are left out: a rule that leans on one prediction cannot explain another.
    """
    forests, layout = grown.forests, grown.layout
    waiting: list[tuple[int, frozenset[str]]] = [
        (root, frozenset()) for root in forests.roots[index].tolist()
    ]
    while waiting:
        node, present = waiting.pop()
        column = int(forests.columns[node])
        if column >= 0:
            is_finding = column >= len(layout.elements)
            longer = present | {layout.names[column]} if is_finding else present
            yield longer
            waiting += (node + 1, present), (node + int(forests.jumps[node]), longer)


def _pairs(grown: Grown, element: str) -> Iterator[frozenset[str]]:
    """Any two of the findings that a forest reads. Its few trees join only some of them."""
    return map(frozenset, combinations(grown.layout.words[element], 2))


def _simplify(element: str, conditions: frozenset[str], known: Records) -> frozenset[str]:
    allowed = known.measure(element, conditions)[1] + _TOLERANCE
    while True:
        shorter = [conditions - {condition} for condition in sorted(conditions)]
        errors = {rest: known.measure(element, rest)[1] for rest in shorter if rest}
        best = min(errors, key=errors.__getitem__, default=None)
        if best is None or errors[best] > allowed:
            return conditions
        conditions = best


def _surely_right(count: int, error: float) -> float:
    """Wilson's lower bound on a rule's precision: 5 of 5 ranks under 48 of 50."""
    return wilson_interval((1 - error) * count, count)[0]


def _select(
    element: str,
    paths: set[frozenset[str]],
    known: Records,
    fresh: Records,
    settings: RuleSettings,
) -> list[Rule]:
    """Best first, each rule kept if enough of its records meet none before it."""
    total, absent = known.measure(element, frozenset())

    def holds(conditions: frozenset[str]) -> bool:
        count, error = known.measure(element, conditions)
        if count < settings.min_records or error > settings.max_error:
            return False
        # An element that nearly everyone has would otherwise follow from any word.
        return _surely_right(count, error) > 1 - absent

    simple = {_simplify(element, path, known) for path in paths if path and holds(path)}
    measured = [
        (conditions, *known.measure(element, conditions))
        for conditions in simple
        if len(conditions) <= settings.max_conditions and holds(conditions)
    ]
    measured.sort(key=lambda m: (-_surely_right(m[1], m[2]), sorted(m[0])))
    rules: list[Rule] = []
    covered = 0
    for conditions, count, error in measured:
        met = known.meeting(element, conditions)
        fresh_count, fresh_error = fresh.measure(element, conditions)
        # One wrong held-out record proves little.
        refuted = fresh_count * fresh_error > 1.5 and fresh_error > settings.max_error
        if refuted or (met & ~covered).bit_count() < _FEWEST_NEW:
            continue
        covered |= met
        rules.append(
            Rule(
                element,
                words=sorted(conditions),
                given=[],
                records=count,
                frequency=count / total,
                error=error,
                held_out_records=fresh_count,
                held_out_error=fresh_error if fresh_count else None,
            )
        )
    return rules[: settings.per_element]
