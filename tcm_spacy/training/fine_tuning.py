"""Fine-tune components of a whole pipeline with spaCy's training loop, and save the result.

Each feature has a recipe: a function that takes a `FineTuning`, reads and checks the user's data,
and then calls `train`. This module does the rest, which is the same for every feature.
"""

import random
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import spacy
from pydantic import TypeAdapter
from spacy.language import Language
from spacy.training.loop import train
from spacy.util import load_config

from tcm_spacy.core.networks import round_to_half
from tcm_spacy.text.tables import data_rows
from tcm_spacy.training.saving import check_pipeline_folder, save_pipeline

Scores = Mapping[str, float | None]
T = TypeVar("T")

# With fewer labelled texts, nothing can be both learnt and measured.
FEWEST_TEXTS = 5
_DATA = Path(__file__).with_name("data")
_HELD_OUT_EVERY = 10
_EPOCHS = 10
_STEP_LIMITS = 60, 3000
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

    @property
    def beside_model(self) -> Path:
        """A folder for files that are to be saved with the model, such as a report."""
        folder = self.work / "beside_model"
        folder.mkdir(exist_ok=True)
        return folder

    def take_settings(self, section: str, kind: type[T]) -> T:
        """The user's settings `section.NAME` as a dataclass. They are kept out of the config."""
        prefix = f"{section}."
        own = {k.removeprefix(prefix): v for k, v in self.overrides.items() if k.startswith(prefix)}
        names = [one.name for one in fields(kind)]  # type: ignore[arg-type]
        if not set(own) <= set(names):
            raise ValueError(f"The settings of {section} are: {', '.join(names)}.")
        self.overrides = {k: v for k, v in self.overrides.items() if not k.startswith(prefix)}
        return TypeAdapter(kind).validate_python(own)

    def component(self, name: str) -> Any:
        if name not in self.nlp.pipe_names:
            raise ValueError(f"The pipeline given by --base has no {name} to fine-tune.")
        return self.nlp.get_pipe(name)

    def train(
        self,
        name: str,
        config: Path,
        steps: int,
        settings: Mapping[str, Any] = {},
        *,
        quiet: bool = False,
    ) -> None:
        """Go on training one component.

        Args:
            name: The component.
            config: Its `[corpora]` and `[training]` sections, which complete data/fine_tune.cfg.
                There `${paths.work}` is the temporary folder.
            steps: The number of updates, unless the user chose another.
            settings: Changes to the config that depend on the data.
            quiet: Whether to leave out the table of losses and scores.
        """
        nlp, steps = self.nlp, self.steps or steps
        own = nlp.config
        merged = own.copy()
        for section in ("corpora", "training"):
            merged[section] = nlp.default_config[section]
        merged = merged.merge(load_config(_DATA / "fine_tune.cfg")).merge(load_config(config))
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
        # spaCy would show the scores of every component. A weight of None hides one.
        hidden = dict.fromkeys(nlp.config["training"]["score_weights"])
        nlp.config["training"]["score_weights"] = hidden | weights
        performance = nlp.meta.get("performance", {})
        try:
            with nlp.select_pipes(enable=name):
                train(nlp, stdout=StringIO() if quiet else sys.stdout, stderr=sys.stderr)
        finally:
            # The saved pipeline must not name a temporary folder.
            nlp.config, nlp.meta["performance"] = own, performance
        round_to_half(self.component(name).model)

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


def held_out(items: Sequence[T], is_labelled: Callable[[T], bool]) -> tuple[list[T], list[T]]:
    """Nine tenths to train on, and a random tenth to score on, of which one at least has labels."""
    train = sorted(random.Random(0).sample(items, len(items)), key=is_labelled)
    dev = train[::-_HELD_OUT_EVERY]
    del train[::-_HELD_OUT_EVERY]
    return train, dev


def steps_for(count: int, *, batch: int) -> int:
    """How many updates show `count` items about ten times, at `batch` items an update."""
    return min(max(_EPOCHS * count // batch, _STEP_LIMITS[0]), _STEP_LIMITS[1])


def invented_texts(kind: str) -> list[str]:
    """Text to rehearse on: "findings" of patients, or "other" pieces of case records."""
    return [text for own_kind, text in data_rows(_DATA / "rehearsal.tsv") if own_kind == kind]


def check_enough(count: int, source: Path, fewest: int = FEWEST_TEXTS) -> None:
    if count < fewest:
        raise ValueError(
            f"{source} has {count} distinct labelled text(s), which is too few. "
            f"Training needs at least {fewest}, and works better with 50 or more."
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
        run = FineTuning(nlp, Path(work), steps, overrides)
        recipe(run)
        save_pipeline(nlp, output)
        shutil.copytree(run.beside_model, output, dirs_exist_ok=True)
