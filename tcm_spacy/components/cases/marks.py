"""What the case tagger marks in a text. Each group of labels has an output layer of its own."""

from typing import NamedTuple

# Points where something begins. The first visit begins with its case, and has no mark.
STARTS = ("TITLE", "CASE", "VISIT", "COMMENTARY")
# Lists of herbs, by what each is for. Others' treatment and herbs in passing have no label.
LISTS = ("PRESCRIBED", "ADDED", "REMOVED", "ADJUSTED", "EXTERNAL", "CONDITIONAL")
OUTCOMES = ("RESOLVED", "IMPROVED", "UNCHANGED", "WORSE")
# REFERENCE is a word such as 上方 (the last prescription), which says that an earlier one goes on.
DETAILS = (
    *("DATE", "FORMULA", "PACKETS", "REFERENCE", "TCM_DIAGNOSIS", "WESTERN_DIAGNOSIS"),
    *("MALE", "FEMALE", "AGE", *OUTCOMES),
)
GROUPS = (STARTS, LISTS, DETAILS)
# The marks that show a visit to have reached its treatment.
TREATMENT = frozenset({"PRESCRIBED", "ADDED", "REMOVED", "ADJUSTED", "FORMULA", "REFERENCE"})


class Mark(NamedTuple):
    """A labelled stretch of text. For one of STARTS, `end` equals `start`."""

    start: int
    end: int
    label: str
    score: float = 1.0
