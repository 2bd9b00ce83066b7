"""Fine-tune components of a whole pipeline with spaCy's training loop, and save the result.

Each feature has a recipe: a function that takes a `FineTuning`, reads and checks the user's data,
and then calls `train`. This module does the rest, which is the same for every feature.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.loop import train
from spacy.util import load_config

from tcm_spacy.core.networks import round_to_half
from tcm_spacy.training.saving import check_pipeline_folder, save_pipeline

Scores = Mapping[str, float | None]

# With fewer labelled texts, nothing can be both learnt and measured.
FEWEST_TEXTS = 5
_SHARED_CONFIG = Path(__file__).with_name("data") / "fine_tune.cfg"
_PROGRESS_ROWS = 5


@dataclass
class FineTuning:
    """One run of `tcm-spacy train`.

    Attributes:
        nlp: The whole pipeline, whose components are changed in place.
        work: A temporary folder for converted data. It is deleted when the run ends.
        steps: The number of updates that the user asked for, if any.
        overrides: The user's changes to the config, by their dotted names.
    """

    nlp: Language
    work: Path
    steps: int | None = None
    overrides: Mapping[str, Any] = field(default_factory=dict)

    def component(self, name: str) -> Any:
        if name not in self.nlp.pipe_names:
            raise ValueError(f"The pipeline given by --base has no {name} to fine-tune.")
        return self.nlp.get_pipe(name)

    def train(self, name: str, config: Path, steps: int, settings: Mapping[str, Any] = {}) -> None:
        """Go on training one component.

        Args:
            name: The component.
            config: Its `[corpora]` and `[training]` sections, which complete data/fine_tune.cfg.
                There `${paths.work}` is the temporary folder.
            steps: The number of updates, unless the user chose another.
            settings: Changes to the config that depend on the data.
        """
        nlp, steps = self.nlp, self.steps or steps
        own = nlp.config
        merged = own.copy()
        for section in ("corpora", "training"):
            merged[section] = nlp.default_config[section]
        merged = merged.merge(load_config(_SHARED_CONFIG)).merge(load_config(config))
        merged["paths"]["work"] = self.work.as_posix()
        changes = {
            "training.max_steps": steps,
            "training.eval_frequency": max(steps // _PROGRESS_ROWS, 1),
            **settings,
            **self.overrides,
        }
        weights = nlp.get_pipe_meta(name).default_score_weights or {}
        nlp.config = type(own)().from_str(
            merged.to_str(interpolate=False), overrides=changes, interpolate=False
        )
        nlp.config["training"]["score_weights"] = dict(weights)
        performance = nlp.meta.get("performance", {})
        try:
            with nlp.select_pipes(enable=name):
                train(nlp, stdout=sys.stdout, stderr=sys.stderr)
        finally:
            # The saved pipeline must not name a temporary folder.
            nlp.config, nlp.meta["performance"] = own, performance
        round_to_half(nlp.get_pipe(name).model)

    @contextmanager
    def scored(self, score: Callable[[], Scores], held_out: int) -> Iterator[None]:
        """Print what `score` gives before and after the block, side by side."""
        before = score()
        yield
        after = score()
        print(f"\nOn {held_out} held-out text(s), which were not trained on:")
        print(f"{'before':>8}{'after':>8}")
        for name in {**after, **before}:
            cells = ("-" if (x := s.get(name)) is None else f"{x:.3f}" for s in (before, after))
            print(*(f"{cell:>8}" for cell in cells), "  ", name, sep="")


def check_enough(count: int, source: Path) -> None:
    if count < FEWEST_TEXTS:
        raise ValueError(
            f"{source} has {count} distinct labelled text(s), which is too few. "
            f"Training needs at least {FEWEST_TEXTS}, and works better with 50 or more."
        )


def fine_tune(
    recipe: Callable[[FineTuning], None],
    output: Path,
    *,
    base: str = "tcm_spacy",
    steps: int | None = None,
    overrides: Mapping[str, Any] = {},
    overwrite: bool = False,
) -> None:
    """Load the pipeline `base`, let the recipe change it, and save it whole as `output`."""
    check_pipeline_folder(output, overwrite=overwrite)
    nlp = spacy.load(base)
    with TemporaryDirectory(prefix="tcm_spacy_") as work:
        recipe(FineTuning(nlp, Path(work), steps, overrides))
    save_pipeline(nlp, output)
