"""What a reference Doc tells a component in training, beyond `doc.ents` and `doc.cats`."""

from tcm_spacy.results.fields import Field
from tcm_spacy.schema.depression import LabelledText, Lesson
from tcm_spacy.schema.quantities import LabelledQuantity

# The entity labels that the Doc's corpus does not annotate.
UNKNOWN_LABELS: Field[list[str]] = Field("unknown_labels", list[str], [])

GOLD_QUANTITIES: Field[list[LabelledQuantity]] = Field("gold_measures", list[LabelledQuantity], [])
UNANNOTATED: Field[list[tuple[int, int]]] = Field("unannotated_measures", list[tuple[int, int]], [])

LESSON: Field[Lesson | None] = Field("depression_lesson", Lesson | None, None)
GOLD_PHRASES: Field[LabelledText | None] = Field("depression_gold", LabelledText | None, None)

# Each intent's share, kept apart from the syndrome labels in `cats`.
GOLD_INTENTS: Field[dict[str, float]] = Field("gold_intents", dict[str, float], {})
# Another way to ask the same kind of question.
PARAPHRASE: Field[str] = Field("paraphrase", str, "")
