"""Which visits a study counts, and why the others are left out."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from tcm_spacy.mining.visits import LASTING_KINDS, Visit


class Status(StrEnum):
    counted = "counted"
    later_visit = "later_visit"  # only first visits were asked for
    doubtful = "doubtful"  # the whole prescription is not known
    no_herbs = "no_herbs"


class FollowUp(NamedTuple):
    """A prescription set against that of the visit before."""

    visit: Visit
    added: set[str]
    removed: set[str]
    before: list[str]  # the herbs of the visit before
    appeared: set[str]  # symptoms that the patient was not known to have
    gone: set[str]  # symptoms that the patient had, and is now said not to have


@dataclass
class Selection:
    visits: list[tuple[Visit, Status]] = field(default_factory=list)
    counted: list[Visit] = field(default_factory=list)
    # A patient's visits resemble each other, so a test that took them all would find too much.
    # These are the first counted prescription of each case, and of each case within a group.
    one_a_case: list[Visit] = field(default_factory=list)
    one_a_case_and_group: list[Visit] = field(default_factory=list)
    follow_ups: list[FollowUp] = field(default_factory=list)
    cases: int = 0
    joined_records: int = 0  # records that went on with the case of an earlier one


def select(visits: Iterable[Visit], which: str) -> Selection:
    """Sort visits, in the order of the input, into those that are counted and the rest."""
    cases: dict[Hashable, list[Visit]] = {}
    for visit in visits:
        cases.setdefault(visit.case, []).append(visit)
    selection = Selection(cases=len(cases))
    for stated in cases.values():
        case = list(_with_lasting_findings(stated))
        statuses = [
            _status(visit, is_wanted=which == "all" or (at == 0 and visit.number == 1))
            for at, visit in enumerate(case)
        ]
        counted = [v for v, status in zip(case, statuses, strict=True) if status is Status.counted]
        selection.visits += zip(case, statuses, strict=True)
        selection.counted += counted
        selection.one_a_case += counted[:1]
        selection.one_a_case_and_group += {v.group: v for v in counted[::-1] if v.group}.values()
        selection.follow_ups += _follow_ups(case)
        selection.joined_records += len({visit.record for visit in case}) - 1
    return selection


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


def _follow_ups(case: Sequence[Visit]) -> Iterator[FollowUp]:
    """A symptom that is merely not mentioned again has not gone."""
    had = set(case[0].stated("symptom"))
    for at, visit in enumerate(case[1:]):
        earlier, present = case[at], set(visit.stated("symptom"))
        if all(one.herbs and not one.doubtful for one in (earlier, visit)):
            before, now = earlier.names, set(visit.names)
            added, removed = now.difference(before), set(before) - now
            yield FollowUp(visit, added, removed, before, present - had, had & set(visit.absent))
        had = had.difference(visit.absent) | present
