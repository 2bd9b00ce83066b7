"""All that a study needs of its visits, gathered in one pass so that none stays in memory."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tcm_spacy.mining.incidence import NameRows
from tcm_spacy.mining.selection import Selected, Status
from tcm_spacy.mining.visits import COMPARED_KINDS, Herb

Columns = defaultdict[str, NameRows]  # by what they hold; all have one row for each visit


class Tallies:
    def __init__(self) -> None:
        self.cases = 0
        self.joined_records = 0  # records that went on with the case of an earlier one
        self.statuses: Counter[Status] = Counter()
        # These are of the counted prescriptions.
        self.herbs = NameRows()
        self.uses: Counter[Herb] = Counter()
        self.cases_by_herb: Counter[str] = Counter()
        self.groups: Counter[str] = Counter()
        self.herbs_by_group: defaultdict[str, Counter[str]] = defaultdict(Counter)
        # These are of the visits that are compared. See `Selected`.
        self.tested: Columns = defaultdict(NameRows)  # "herbs", and each kind of finding
        self.tested_by_group: Columns = defaultdict(NameRows)  # "herbs" and "group"
        self.follow_ups: Columns = defaultdict(NameRows)  # the fields of a FollowUp

    def add(self, case: Sequence[Selected]) -> None:
        self.cases += 1
        self.joined_records += len({one.visit.record for one in case}) - 1
        given: set[str] = set()
        for visit, status, is_tested, is_tested_by_group, follow_up in case:
            self.statuses[status] += 1
            names = visit.names
            if status is Status.counted:
                self.herbs.append(names)
                self.uses.update(visit.herbs)
                given.update(names)
                if visit.group:
                    self.groups[visit.group] += 1
                    self.herbs_by_group[visit.group].update(names)
            if is_tested:
                self.tested["herbs"].append(names)
                for kind in COMPARED_KINDS:
                    self.tested[kind].append(visit.stated(kind))
            if is_tested_by_group:
                self.tested_by_group["herbs"].append(names)
                self.tested_by_group["group"].append([visit.group])
            if follow_up:
                for field, its_names in zip(follow_up._fields, follow_up, strict=True):
                    self.follow_ups[field].append(its_names)
        self.cases_by_herb.update(given)
