"""Train the intent teachers: S-BCN on a transformer, through both stages, from several seeds."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from spacy.cli._util import parse_config_overrides
from spacy.cli.train import train

from tcm_spacy.training.command import run

_STAGE_1 = {"components.tcm_intent.stage": 1, "training.optimizer.learn_rate.total_steps": 100}


def main(
    config: Path = typer.Argument(exists=True, help="Such as configs/intent_transformer.cfg."),
    data: Path = typer.Argument(exists=True, help="The folder that `convert` wrote."),
    output: Path = typer.Argument(help="Gets a numbered folder for each teacher."),
    encoder: str = typer.Option(help="The transformer's name or folder."),
    count: int = typer.Option(5, min=1, help="The number of teachers."),
    gpu_id: int = -1,
) -> None:
    # `distil` takes every teacher in the folder, so none may be left from an earlier run.
    for earlier in output.glob("*/model-last"):
        shutil.rmtree(earlier.parent)
    shared = {
        "paths.train": str(data / "train.jsonl"),
        "paths.dev": str(data / "tune.jsonl"),
        "vars.encoder": encoder,
        **parse_config_overrides([]),  # SPACY_CONFIG_OVERRIDES, which `spacy train` also obeys
    }
    for seed in range(count):
        with TemporaryDirectory() as first:
            stage_1 = {**_STAGE_1, "system.seed": seed}
            train(config, first, use_gpu=gpu_id, overrides=stage_1 | shared)
            stage_2 = {"paths.start_from": f"{first}/model-last", "system.seed": 100 + seed}
            train(config, output / str(seed), use_gpu=gpu_id, overrides=stage_2 | shared)


if __name__ == "__main__":
    run(main)
