"""Which herbs go with a finding, a group or a change: odds ratios, and corrected p-values."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import chi2, false_discovery_control, hypergeom, norm

from tcm_spacy.mining.incidence import Incidence, NameRows
from tcm_spacy.mining.tallies import Columns
from tcm_spacy.mining.visits import COMPARED_KINDS

# These bounds look only at totals, so that choosing what to test cannot bias the p-values.
FEWEST_TESTED = 5
TESTED_TERMS = 40
TESTED_HERBS = 100
SIGNIFICANT = 0.05
# What happened to a symptom, and what was then done with a herb.
CHANGE_KINDS = {
    f"{event}_{change}": (event, change)
    for event in ("appeared", "gone")
    for change in ("added", "removed")
}
_SMALL_EXPECTATION = 5  # below this the chi-squared test is unreliable
_TIED = 1e-7  # chances that differ by a smaller share count as equal, as in R


class Comparison(NamedTuple):
    """`prescriptions` of the `out_of` with the term have the herb, and so on for the others."""

    kind: str
    term: str
    herb: str
    prescriptions: int
    out_of: int
    share: float
    other_prescriptions: int
    other_out_of: int
    other_share: float
    odds_ratio: float
    ci_low: float
    ci_high: float
    p: float
    p_adjusted: float
    test: str


def by_finding(visits: Columns) -> list[Comparison]:
    herbs = Incidence(visits["herbs"])
    return [row for kind in COMPARED_KINDS for row in _compare(kind, visits[kind], herbs)]


def by_group(visits: Columns) -> list[Comparison]:
    """Each group against all the others."""
    return _compare("group", visits["group"], Incidence(visits["herbs"]))


def by_change(follow_ups: Columns) -> Iterator[Comparison]:
    """Only a herb that was not given can be added, and only one that was can be removed."""
    for change in ("added", "removed"):
        herbs = Incidence(follow_ups[change])
        given = Incidence(follow_ups["before"], herbs.names[:TESTED_HERBS])
        for event in ("appeared", "gone"):
            kind, symptoms = f"{event}_{change}", follow_ups[event]
            yield from _compare(kind, symptoms, herbs, given, among_given=change == "removed")


def _compare(
    kind: str,
    stated: NameRows,
    herbs: Incidence,
    given: Incidence | None = None,
    *,
    among_given: bool = False,
) -> list[Comparison]:
    """Test each common term against each common herb, and correct for the number of tests.

    Args:
        kind: The name of this family of tests.
        stated: The terms of each row of `herbs`.
        herbs: The herbs of each row.
        given: For follow-ups, which of the tested herbs each row had at the visit before.
        among_given: Whether a herb is tested in the rows that had it, or else in the others.
    """
    terms = Incidence(stated)
    has_term, has_herb = terms.matrix[:, :TESTED_TERMS], herbs.matrix[:, :TESTED_HERBS]
    with_term, total = terms.counts[:TESTED_TERMS, None], np.array(terms.total)
    if given:
        with_both = (has_term.T @ given.matrix).toarray()
        with_term = with_both if among_given else with_term - with_both
        total = given.counts if among_given else total - given.counts
    # Each of these is [term, herb].
    both, with_term, with_herb, total = np.broadcast_arrays(
        (has_term.T @ has_herb).toarray(), with_term, herbs.counts[:TESTED_HERBS], total
    )
    is_common = np.minimum(with_term, with_herb) >= FEWEST_TESTED
    tested = is_common & (np.maximum(with_term, with_herb) < total)
    if not tested.any():
        return []
    a, b, c = both[tested], (with_term - both)[tested], (with_herb - both)[tested]
    d = total[tested] - a - b - c
    cells = np.array([a, b, c, d], float)
    p, is_exact = _p_values(cells)
    term_at, herb_at = tested.nonzero()
    columns: list[NDArray[Any]] = [
        *(a, a + b, a / (a + b), c, c + d, c / (c + d)),
        *_odds_ratios(cells),
        *(p, false_discovery_control(p), np.where(is_exact, "fisher", "chi-squared")),
    ]
    figures = zip(*(column.tolist() for column in columns), strict=True)
    rows = (
        Comparison(kind, terms.names[term], herbs.names[herb], *row)
        for term, herb, row in zip(term_at, herb_at, figures, strict=True)
    )
    return sorted(rows, key=lambda row: row.p)


def _odds_ratios(cells: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """With Woolf's 95% interval. Where a cell is empty, a half is added to all four."""
    a, b, c, d = cells = cells + 0.5 * (cells == 0).any(axis=0)
    ratio = a * d / (b * c)
    spread = np.exp(norm.ppf(0.975) * np.sqrt((1 / cells).sum(axis=0)))
    return [ratio, ratio / spread, ratio * spread]


def _p_values(cells: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    """Two-sided: chi-squared with Yates's correction, or Fisher's test for a small table."""
    a, b, c, d = cells
    total = cells.sum(axis=0)
    excess = (abs(a * d - b * c) - total / 2).clip(0)
    p = chi2.sf(total * excess**2 / ((a + b) * (c + d) * (a + c) * (b + d)), 1)
    is_exact = np.minimum(a + b, c + d) * np.minimum(a + c, b + d) < _SMALL_EXPECTATION * total
    for some in np.array_split(np.flatnonzero(is_exact), TESTED_TERMS):  # to spare memory
        p[some] = _fisher(cells[:, some].astype(np.int64))
    return p, is_exact


def _fisher(cells: NDArray[np.int64]) -> NDArray[np.float64]:
    """Fisher's test for many tables at once. SciPy's takes one, and a study has thousands.

    It adds up the chances of all tables with the same totals that are no likelier than this one.
    """
    a, b, c, d = cells[..., None]
    margins = a + b + c + d, a + b, a + c
    span = np.minimum(a, d) + np.minimum(b, c)
    possible = a - np.minimum(a, d) + np.arange(span.max(initial=0) + 1)
    chances, observed = hypergeom.logpmf(possible, *margins), hypergeom.logpmf(a, *margins)
    return np.exp(chances).sum(axis=1, where=chances <= observed + _TIED).clip(max=1)
