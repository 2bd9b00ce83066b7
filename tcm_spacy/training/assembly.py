"""Put trained and rule components together as one pipeline, in their working order."""

from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.util import load_config

from tcm_spacy.core.networks import round_to_half
from tcm_spacy.training.saving import check_pipeline_folder, save_pipeline

_DEFAULT = load_config(Path(__file__).parent.parent / "pipeline/config.cfg")
ORDER = tuple(_DEFAULT["nlp"]["pipeline"])
META = {
    "name": "tcm_spacy",
    "version": "0.1.0",
    "description": "Structured data from Chinese and TCM clinical text. A research tool.",
    "license": "Research use only; see the model card",
}


def assemble(parts: list[str], base: str | Path | None = None) -> Language:
    """Build a pipeline with its components in the default's order, and half-precision weights.

    Args:
        parts: Each is "FOLDER:COMPONENT" for a trained component, or the name of a rule component.
        base: A pipeline that supplies the user's terms, and the components that `parts` lacks.
    """
    folders = {name: folder for folder, _, name in (part.rpartition(":") for part in parts)}
    if strangers := set(folders) - set(ORDER):
        raise ValueError(f"Unknown components {sorted(strangers)}; there are: {', '.join(ORDER)}.")
    kept = spacy.load(base) if base else None
    if kept and (foreign := [name for name in kept.component_names if name not in ORDER]):
        raise ValueError(f"{base} has components that would be lost: {', '.join(foreign)}.")
    config = {"nlp": {"tokenizer": {"@tokenizers": "tcm_spacy.Tokenizer.v1"}, "batch_size": 128}}
    nlp = spacy.blank("zh", config=config, meta=dict(META))
    nlp.config["initialize"]["tokenizer"] = {}
    tokenizer: Any = nlp.tokenizer
    tokenizer.add_terms(getattr(kept and kept.tokenizer, "user_terms", []))
    for name in ORDER:
        if name in folders:
            nlp.add_pipe(name, source=spacy.load(folders[name]) if folders[name] else None)
        elif kept and name in kept.component_names:
            nlp.add_pipe(name, source=kept)
    for _, pipe in nlp.pipeline:
        if model := getattr(pipe, "model", None):
            round_to_half(model)
    return nlp


def main(
    output: Path = typer.Argument(help="A folder for the pipeline. One that is there is replaced."),
    parts: list[str] = typer.Argument(None, help="FOLDER:COMPONENT, or a rule component's name."),
    base: str | None = typer.Option(None, help="A pipeline that supplies the other components."),
) -> None:
    """Put separately trained components into one pipeline."""
    check_pipeline_folder(output)
    if not parts and not base:
        raise ValueError("Name at least one component, or a pipeline as --base.")
    save_pipeline(assemble(parts or [], base), output)
