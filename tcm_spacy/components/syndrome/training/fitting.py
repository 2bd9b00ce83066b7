"""`spacy train` from Python, for the steps that need several models."""

import io
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from tcm_spacy.components.syndrome.training.cases import Case, write_cases


def fit(config: Config, cases: Sequence[Case], overrides: Mapping[str, Any]) -> Language:
    """The model after the config's last step. No held-out case has a say in it."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {"paths.train": f"{folder}/train.jsonl", "paths.dev": f"{folder}/dev.jsonl"}
        write_cases(Path(paths["paths.train"]), cases)
        write_cases(Path(paths["paths.dev"]), cases[:1])
        settings = {**overrides, **paths, "training.patience": 0}
        nlp = init_nlp(Config().from_str(config.to_str(), overrides=settings, interpolate=False))
        train(nlp, stdout=io.StringIO())
    return nlp
