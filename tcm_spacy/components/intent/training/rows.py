"""Users' queries, with or without labels."""

from pathlib import Path

from tcm_spacy.io.readers import Record, as_typed, read_records, read_table
from tcm_spacy.training.rows import Row


def read_labelled(path: Path, text: str = "text", label: str = "label") -> list[Row]:
    """The queries and intents of a user's table, which must hold two intents or more."""
    table = read_table(path, expected=(text, label))
    columns = {"text": table.column(text), "label": table.column(label)}
    rows = []
    for row in table:
        cells = {key: as_typed(row.cells.get(name)).strip() for key, name in columns.items()}
        blank = [f"the {key} is blank" for key, value in cells.items() if not value]
        if row.problem or blank:
            raise ValueError(f"{path}, row {row.number}: {row.problem or blank[0]}.")
        rows.append(cells)
    if len(labels := sorted({row["label"] for row in rows})) < 2:
        found = f"only one intent, {labels[0]!r}" if labels else "no queries"
        raise ValueError(f"{path} has {found}. Training needs two intents or more.")
    return rows


def read_texts(path: Path | None) -> list[str]:
    """The texts in a user's file or folder."""
    return [row.text for row in read_records(path) if isinstance(row, Record)] if path else []
