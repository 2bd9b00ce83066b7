"""Which visits a study counts, and why the others are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from tcm_spacy.mining.visits import LASTING_KINDS, Visit


class Status(StrEnum):
    counted = "counted"
    later_visit = "later_visit"  # only first visits were asked for
    doubtful = "doubtful"  # the whole prescription is not known
    no_herbs = "no_herbs"


class FollowUp(NamedTuple):
    """A prescription set against that of the visit before."""

    added: set[str]
    removed: set[str]
    before: list[str]  # the herbs of the visit before
    appeared: set[str]  # symptoms that the patient was not known to have
    gone: set[str]  # symptoms that the patient had, and is now said not to have


class Selected(NamedTuple):
    """A visit, and the part that it has in a study."""

    visit: Visit
    status: Status
    # A patient's visits resemble each other, so a test that took them all would find too much.
    is_tested: bool  # it is the first counted prescription of its case
    is_tested_by_group: bool  # or of its case within its group
    follow_up: FollowUp | None


def select(stated: Sequence[Visit], which: str) -> list[Selected]:
    """Sort the visits of one case into those that are counted and the rest."""
    case = list(_with_lasting_findings(stated))
    selected = []
    groups: set[str] = set()  # of the counted visits so far
    for at, (visit, follow_up) in enumerate(zip(case, _follow_ups(case), strict=True)):
        status = _status(visit, is_wanted=which == "all" or (at == 0 and visit.number == 1))
        is_first = status is Status.counted and visit.group not in groups
        is_tested, is_tested_by_group = is_first and not groups, is_first and bool(visit.group)
        selected.append(Selected(visit, status, is_tested, is_tested_by_group, follow_up))
        if is_first:
            groups.add(visit.group)
    return selected


def _status(visit: Visit, *, is_wanted: bool) -> Status:
    if not is_wanted:
        return Status.later_visit
    if visit.doubtful:
        return Status.doubtful
    return Status.counted if visit.herbs else Status.no_herbs


def _with_lasting_findings(case: Sequence[Visit]) -> Iterator[Visit]:
    visit = case[0]
    yield visit
    for later in case[1:]:
        unstated = [kind for kind in LASTING_KINDS if not later.stated(kind)]
        carried = [finding for finding in visit.findings if finding[0] in unstated]
        visit = replace(later, findings=[*later.findings, *carried]) if carried else later
        yield visit


def _follow_ups(case: Sequence[Visit]) -> Iterator[FollowUp | None]:
    """One for each visit. A symptom that is merely not mentioned again has not gone."""
    yield None
    had = set(case[0].stated("symptom"))
    for earlier, visit in pairwise(case):
        present = set(visit.stated("symptom"))
        if all(one.herbs and not one.doubtful for one in (earlier, visit)):
            before, now = earlier.names, set(visit.names)
            added, removed = now.difference(before), set(before) - now
            yield FollowUp(added, removed, before, present - had, had & set(visit.absent))
        else:
            yield None
        had = had.difference(visit.absent) | present
