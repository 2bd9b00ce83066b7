"""Save a pipeline that has read training text."""

from pathlib import Path

from spacy.language import Language

from tcm_spacy.io.drafts import claimed


def check_pipeline_folder(output: Path, *, overwrite: bool = True) -> None:
    """Refuse a place where saving would destroy something, or could not be done."""
    if output.is_file():
        raise ValueError(f"{output} is a file, and a pipeline is saved as a folder.")
    if output.resolve() in (Path.cwd(), *Path.cwd().parents):
        raise ValueError(f"{output} holds the current folder. Save the pipeline in a new one.")
    if output.is_dir() and any(output.iterdir()):
        if not all((output / name).exists() for name in ("config.cfg", "meta.json")):
            raise ValueError(f"{output} holds something other than a pipeline.")
        if not overwrite:
            raise ValueError(f"{output} exists. Replace it with --overwrite.")


def save_pipeline(nlp: Language, output: Path) -> None:
    """Save the pipeline whole or not at all: the folder gets its name only when it is complete.

    spaCy's vocabulary is left out. It holds the words of the training text, and no component
    needs it. A pipeline with word vectors keeps those.
    """
    check_pipeline_folder(output)
    staging = output.with_name(f".{output.name}.partial")
    with claimed(staging, output):
        new = Path(staging, "new")
        nlp.to_disk(new, exclude=["vocab"])
        if nlp.vocab.vectors.size:
            nlp.vocab.to_disk(new / "vocab", exclude=["strings"])
        if output.exists():
            output.rename(Path(staging, "old"))
        new.rename(output)
