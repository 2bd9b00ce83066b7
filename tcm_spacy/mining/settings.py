"""What a user may choose about a study. This imports little, so that `--help` is quick."""

from dataclasses import dataclass

from tcm_spacy.io.readers import InputError

FEWEST_PRESCRIPTIONS = 5
CONFIDENCE = 0.6
SET_SIZE = 4


@dataclass(frozen=True)
class Settings:
    """The choices behind a study's figures.

    Args:
        visits: `all` counts the prescription of every visit, and `first` that of the first.
        by: The column whose groups are compared, or `source`, `sex` or `year`.
        min_support: The share of prescriptions that a frequent set must be in. By default it is
            the lowest of 0.1, 0.2, 0.3 and 0.5 that gives a number of sets that can be listed.
        min_confidence: The confidence that a rule must reach.
        max_set_size: The most herbs in a set or a rule.
        clusters: The number of herb clusters. By default the correlations decide it.
    """

    visits: str = "all"
    by: str | None = None
    min_support: float | None = None
    min_confidence: float = CONFIDENCE
    max_set_size: int = SET_SIZE
    clusters: int | None = None

    def __post_init__(self) -> None:
        if self.visits not in ("all", "first"):
            raise InputError(f"The visits to count are all or first, not {self.visits!r}.")
        if self.min_support is not None and not 0 < self.min_support <= 1:
            raise InputError("The support is a share above 0 and up to 1. For 10%, give 0.1.")
        if not 0 <= self.min_confidence <= 1:
            raise InputError("The confidence is a share from 0 to 1. For 60%, give 0.6.")
        if self.max_set_size < 2:
            raise InputError("A set has at least 2 herbs.")
        if self.clusters is not None and self.clusters < 1:
            raise InputError("The number of clusters is at least 1.")
