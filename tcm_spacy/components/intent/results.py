"""The intent of a query."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tcm_spacy.core.fields import Field
from tcm_spacy.core.tables import Cells, Extracted, declare_safe, table


@dataclass(frozen=True)
class Alternative:
    label: str
    score: float


@dataclass(frozen=True)
class Intent:
    """A query's intent. `score` is its probability; `start` and `end` bound the matched words."""

    label: str
    score: float
    start: int = 0
    end: int = 0
    alternatives: list[Alternative] = field(default_factory=list)


INTENT = Field[Intent | None]("intent", Intent | None, None).publish()

# Each intent's share, kept apart from the syndrome labels in `cats`.
GOLD_INTENTS: Field[dict[str, float]] = Field("gold_intents", dict[str, float], {})
# Another way to ask the same kind of question.
PARAPHRASE: Field[str] = Field("paraphrase", str, "")


@table("intents", Intent, position=60)
def _rows(record: Extracted) -> Iterable[Cells]:
    return filter(None, [record.found["intent"]])


declare_safe("intents", choices=["label", "alternatives"])
