"""Average the weights of students that were continued from the same pipeline."""

from pathlib import Path
from typing import Any

import spacy
import torch
import typer

from tcm_spacy.components.depression.training.calibrate import COMPONENT
from tcm_spacy.training.command import run
from tcm_spacy.training.saving import save_pipeline


def main(
    students: list[Path] = typer.Argument(help="Pipelines trained with the same paths.base."),
    output: Path = typer.Option(..., "-o"),
) -> None:
    pipelines = [spacy.load(folder) for folder in students]
    pipes: list[Any] = [nlp.get_pipe(COMPONENT) for nlp in pipelines]
    states = [pipe.network.state_dict() for pipe in pipes]
    mean = {name: torch.stack([state[name] for state in states]).mean(0) for name in states[0]}
    pipes[0].network.load_state_dict(mean)
    save_pipeline(pipelines[0], output)


if __name__ == "__main__":
    run(main)
