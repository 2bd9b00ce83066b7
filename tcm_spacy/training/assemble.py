"""Put trained and rule components together as one pipeline, in their working order."""

import shutil
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.util import load_config

from tcm_spacy.core.networks import round_to_half
from tcm_spacy.training.command import run
from tcm_spacy.training.saving import save_pipeline

_DEFAULT = load_config(Path(__file__).parent.parent / "pipeline/config.cfg")
ORDER = tuple(_DEFAULT["nlp"]["pipeline"])
META = {
    "name": "tcm_spacy",
    "version": "0.1.0",
    "description": "Structured data from Chinese and TCM clinical text. A research tool.",
    "license": "Research use only; see the model card",
}


def assemble(parts: list[str], base: Path | None = None) -> Language:
    """A part is FOLDER:COMPONENT or a rule factory. Components of `base` fill in the rest."""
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


def main(output: Path, parts: list[str] = typer.Argument(None), base: Path | None = None) -> None:
    nlp = assemble(parts or [], base)
    if output.exists() and any(output.iterdir()) and not (output / "config.cfg").exists():
        raise ValueError(f"{output} holds something other than a pipeline.")
    staging = output.with_name(f"{output.name}.new")
    shutil.rmtree(staging, ignore_errors=True)
    save_pipeline(nlp, staging)
    shutil.rmtree(output, ignore_errors=True)
    staging.rename(output)


if __name__ == "__main__":
    run(main)
