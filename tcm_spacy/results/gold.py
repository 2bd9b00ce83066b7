"""What a reference Doc says about entities beyond `doc.ents`."""

from tcm_spacy.results.fields import Field

# The labels that the Doc's corpus does not annotate.
UNKNOWN_LABELS: Field[list[str]] = Field("unknown_labels", list[str], [])
