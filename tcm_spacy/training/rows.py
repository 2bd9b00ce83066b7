"""The rows of corpus files, and of the JSON Lines files that pass between steps."""

import csv
import json
from io import StringIO
from pathlib import Path
from typing import Any

from tcm_spacy.text.tables import read_text

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    """The rows of a CSV file, or the objects of JSON Lines or of a JSON list, exactly as stored."""
    text = read_text(path)
    if path.suffix == ".csv":
        return list(csv.DictReader(StringIO(text)))
    try:
        if text.lstrip().startswith("["):
            return json.loads(text)
        return [json.loads(line) for line in text.split("\n") if line.strip()]
    except ValueError as error:
        raise ValueError(f"{path} is neither JSON Lines nor a JSON list: {error}") from None
