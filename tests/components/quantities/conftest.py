import pytest

from tcm_spacy import to_record


@pytest.fixture(scope="session")
def measure(nlp):
    """The measurement rows of a text, from the default components."""

    def rows(text):
        doc = nlp.make_doc(text)
        for name in ("tcm_quantities", "tcm_quantity_linker"):
            doc = nlp.get_pipe(name)(doc)
        return to_record(doc)["measurements"]

    return rows


@pytest.fixture(scope="session")
def linked(measure):
    """(entity, value, unit) for each measure that has an entity."""
    return lambda text: [
        (row["entity"], row["value"], row["unit"])
        for row in measure(text)
        if row["kind"] == "measure" and row["entity"]
    ]
