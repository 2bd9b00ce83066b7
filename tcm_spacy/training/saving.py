"""Save a pipeline that has read training text."""

from pathlib import Path

from spacy.language import Language


def save_pipeline(nlp: Language, output: Path) -> None:
    """Without the vocabulary, which holds the words of that text. No component needs it."""
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output, exclude=["vocab"])
