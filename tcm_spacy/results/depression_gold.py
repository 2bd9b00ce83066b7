"""What a reference Doc tells `tcm_depression`."""

from tcm_spacy.results.fields import Field
from tcm_spacy.schema.depression import LabelledText, Lesson

LESSON: Field[Lesson | None] = Field("depression_lesson", Lesson | None, None)
GOLD_PHRASES: Field[LabelledText | None] = Field("depression_gold", LabelledText | None, None)
