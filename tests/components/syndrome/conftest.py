from pathlib import Path

import pytest
import spacy
from spacy.cli.train import train

from tcm_spacy.components.syndrome.training import convert, rules

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def default_syndrome():
    """The two shipped components, alone in a pipeline that cuts single characters."""
    source = spacy.load("tcm_spacy")
    nlp = spacy.blank("zh")
    for name in ("tcm_syndrome", "tcm_syndrome_rules"):
        nlp.add_pipe(name, source=source)
    return nlp


@pytest.fixture(scope="session")
def own_pipeline(tmp_path_factory):
    """The folder of a pipeline made from the sample table by the steps that a user runs."""
    folder = tmp_path_factory.mktemp("syndrome")
    convert.main([ROOT / "assets/samples/syndrome_records.csv"], folder, group_column="医生")
    overrides = {
        "paths.train": str(folder / "train.jsonl"),
        "paths.dev": str(folder / "dev.jsonl"),
        "training.max_steps": 60,
        "training.eval_frequency": 60,
        "training.batcher.size": 32,
        "components.tcm_syndrome.model.buckets": 512,
    }
    train(ROOT / "configs/syndrome.cfg", folder, overrides=overrides)
    rules.main(folder / "model-best", folder, folder / "pipeline", trees=10)
    return folder / "pipeline"
