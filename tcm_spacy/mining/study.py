"""A whole study: every statistic over one choice of visits."""

from collections.abc import Iterable, Iterator, Sequence

from tcm_spacy.io.readers import InputError
from tcm_spacy.mining import comparisons, frequencies, network, rules
from tcm_spacy.mining.incidence import Incidence
from tcm_spacy.mining.selection import Selected, Status, select
from tcm_spacy.mining.settings import FEWEST_PRESCRIPTIONS, Settings
from tcm_spacy.mining.tallies import Tallies
from tcm_spacy.mining.visits import Visit

_SMALL_STUDY = 30  # prescriptions


class NothingToMine(InputError):
    """The input has too few prescriptions, or too few groups."""


class Study:
    """Everything is worked out when this is made.

    Args:
        cases: The visits of each case, in the order of the input. They are read more than once.
        settings: Which of them to count, and the thresholds.
    """

    def __init__(self, cases: Iterable[Sequence[Visit]], settings: Settings) -> None:
        self._cases, self.settings = cases, settings
        self._tallies = tallies = Tallies()
        for case in cases:
            tallies.add(select(case, settings.visits))
        self.statuses, self.uses, self.groups = tallies.statuses, tallies.uses, tallies.groups
        self.total = len(tallies.herbs)
        self.is_too_small = self.total < FEWEST_PRESCRIPTIONS
        # How many prescriptions each family of comparisons has.
        self.compared = {
            "tested": len(tallies.tested["herbs"]),
            "tested_by_group": len(tallies.tested_by_group["herbs"]),
            "follow_ups": len(tallies.follow_ups["before"]),
        }

        herbs = Incidence(tallies.herbs)
        # The sets come first, so that a support that is too low is refused at once.
        self.support = settings.min_support
        if self.support is None:
            self.support, sets = rules.default_sets(herbs, settings.max_set_size)
        else:
            sets = rules.frequent_sets(herbs, self.support, settings.max_set_size)
        self.sets = rules.set_rows(herbs, sets)
        self.rules = rules.rule_rows(herbs, sets, settings.min_confidence)

        self.frequencies = list(frequencies.frequencies(tallies))
        self.doses = frequencies.doses_of(self.uses)
        self.dose_summaries = list(frequencies.dose_summaries(self.doses, self.uses))
        self.profiles = list(frequencies.profiles(self.frequencies))
        self.group_frequencies = list(frequencies.group_frequencies(tallies))

        self.pairs = network.pairs(herbs)
        grams = {row.herb: row.median for row in self.dose_summaries if row.unit == "g"}
        self.core = network.core(herbs, self.pairs, grams)
        self._with_whole_core = herbs.rows_with(row.herb for row in self.core)
        self.tree = network.cluster_tree(herbs)
        self.clusters = network.clusters(herbs, self.tree, settings.clusters)

        self.by_finding = comparisons.by_finding(tallies.tested)
        self.by_group = comparisons.by_group(tallies.tested_by_group)
        self.by_change = list(comparisons.by_change(tallies.follow_ups))

    def visits(self) -> Iterator[Selected]:
        """Every visit, counted or not."""
        for case in self._cases:
            yield from select(case, self.settings.visits)

    @property
    def summary(self) -> dict[str, int | float | None]:
        """The denominators, what was left out of them, and the thresholds."""
        uses, statuses = self.uses, self.statuses
        return {
            "cases": self._tallies.cases,
            "visits": statuses.total(),
            "prescriptions_counted": self.total,
            "cases_counted": self.compared["tested"],
            "left_out_later_visits": statuses[Status.later_visit],
            "left_out_doubtful": statuses[Status.doubtful],
            "left_out_no_herbs": statuses[Status.no_herbs],
            "herbs": len(self.frequencies),
            "herb_uses": uses.total(),
            "uses_without_dose": sum(n for herb, n in uses.items() if herb.dose is None),
            "uses_with_doubtful_dose": sum(n for herb, n in uses.items() if herb.doubtful),
            "uses_not_in_lexicon": sum(n for herb, n in uses.items() if not herb.in_lexicon),
            "uses_without_properties": sum(
                row.prescriptions for row in self.frequencies if row.nature is None
            ),
            "prescriptions_with_whole_core": self._with_whole_core,
            "prescriptions_in_a_group": self.groups.total(),
            "follow_ups_compared": self.compared["follow_ups"],
            "min_support": self.support,
            "min_confidence": self.settings.min_confidence,
            "max_set_size": self.settings.max_set_size,
        }

    def _left_out(self) -> str:
        return (
            f"Left out: {self.statuses[Status.doubtful]:,} doubtful visit(s), "
            f"and {self.statuses[Status.no_herbs]:,} without herbs."
        )

    def check(self) -> None:
        """Refuse a study whose figures would mean nothing."""
        if self.is_too_small:
            raise NothingToMine(
                f"Too few prescriptions to mine: {self.total} at {self.settings.visits} visits, "
                f"where at least {FEWEST_PRESCRIPTIONS} are needed. {self._left_out()} "
                "If a file is a book of cases, add --split cases."
            )
        if self.settings.by and len(self.groups) < 2:
            raise NothingToMine(
                f"There is nothing to compare: {self.settings.by!r} has {len(self.groups)} "
                "value(s) among the prescriptions."
            )

    def counted(self) -> str:
        return (
            f"Counted {self.total:,} prescriptions of {self.compared['tested']:,} case(s), "
            f"at {self.settings.visits} visits. {self._left_out()}"
        )

    def warnings(self) -> list[str]:
        """What a reader of the figures must know."""
        tallies, notes = self._tallies, []
        if self.total < _SMALL_STUDY:
            notes.append("With so few prescriptions, rules and clusters may be chance.")
        if tallies.cases == 1:
            notes.append("They are all of one case. If it is a book, add --split cases.")
        if tallies.joined_records:
            notes.append(
                f"{tallies.joined_records:,} row(s) repeat an id, and are taken as later "
                "visits of that patient."
            )
        if self.support is None:
            notes.append("There are too many sets of herbs to list. Lower --max-set-size.")
        elif self.settings.min_support is None and self.support > rules.DEFAULT_SUPPORTS[0]:
            notes.append(f"Sets and rules have a support of at least {self.support:.3g}.")
        if self.settings.by and (blank := self.total - self.groups.total()):
            notes.append(f"{blank:,} prescription(s) have no {self.settings.by}, so no group.")
        if len(self.groups) > comparisons.TESTED_TERMS:
            notes.append(f"Only the {comparisons.TESTED_TERMS} largest groups are tested.")
        return notes
