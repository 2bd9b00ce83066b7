"""The labels of entities and lexicon terms. data/labels.tsv explains their properties."""

from functools import cache

from tcm_spacy.text.tables import DATA, data_rows

_ROWS = data_rows(DATA / "labels.tsv")
CHINESE_NAMES = {label: chinese for label, chinese, _ in _ROWS}


@cache
def labels_with(quality: str) -> tuple[str, ...]:
    """The labels that have this property, in the order of the table."""
    return tuple(label for label, _, qualities in _ROWS if quality in qualities.split())


ENTITY_LABELS = labels_with("entity")
