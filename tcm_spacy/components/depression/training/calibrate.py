"""Find the cosine threshold, ε, at which an encoder does best on labelled texts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language

from tcm_spacy.components.depression.configure import configure_depression
from tcm_spacy.components.depression.matching import PhraseMatch
from tcm_spacy.components.depression.results import DEPRESSION, Depression, LabelledText
from tcm_spacy.components.depression.scoring import Scores, class_scores
from tcm_spacy.components.depression.seeds import SELF_HARM
from tcm_spacy.components.depression.training.texts import read_texts
from tcm_spacy.training.command import run
from tcm_spacy.training.saving import save_pipeline

COMPONENT = "tcm_depression"
GRID = tuple(step / 100 for step in range(40, 100))
_MISS_COSTS = 2.0  # F-beta for self-harm: a miss costs more than a false alarm
_MOST_LOWERED = 0.06  # posts do not show the false alarms that lower brings in medical text
_NEIGHBOURS = 2  # grid points on each side that a choice is averaged over

Sweep = dict[float, list[Depression]]


def sweep(nlp: Language, texts: Sequence[str], grid: Sequence[float] = GRID) -> Sweep:
    """The results at each ε. The best matches are taken first, so one pass serves for all."""
    pipe: Any = nlp.get_pipe(COMPONENT)
    settings = pipe.cfg
    docs = [nlp.make_doc(text) for text in texts]
    pipe.reconfigure(epsilon=min(grid), class_epsilon={})
    matches: list[list[PhraseMatch]] = pipe.predict(docs)
    pipe.cfg = settings
    pipe.reconfigure()
    results, previous = {}, [None] * len(docs)
    for epsilon in grid:
        kept: Any = [[match for match in found if match.score >= epsilon] for found in matches]
        changed = [index for index in range(len(docs)) if kept[index] != previous[index]]
        pipe.set_annotations([docs[i] for i in changed], [kept[i] for i in changed])
        results[epsilon], previous = [DEPRESSION.read(doc) for doc in docs], kept
    return results


def scores_of(
    gold: Sequence[LabelledText], results: Sequence[Depression], only: str | None = None
) -> Scores:
    return class_scores(zip(gold, (result.affirmed for result in results), strict=True), only)


def _best(curve: dict[float, float]) -> float:
    """The top of the smoothed curve: on a small set its very highest point is luck."""
    grid, values = list(curve), list(curve.values())

    def smoothed(index: int) -> float:
        near = values[max(index - _NEIGHBOURS, 0) : index + _NEIGHBOURS + 1]
        return sum(near) / len(near)

    return grid[max(reversed(range(len(grid))), key=smoothed)]


def choose(gold: Sequence[LabelledText], results: Sweep) -> dict[str, Any]:
    """Choose the thresholds, as entries of the component's `cfg`.

    ε has the best F1. Self-harm gets its own, no higher, by a score that weighs recall more.
    """
    epsilon = _best({e: scores_of(gold, found).f() for e, found in results.items()})
    if not any(SELF_HARM in item.affirmed for item in gold):
        return {"epsilon": epsilon, "class_epsilon": {}}
    lowest = round(epsilon - _MOST_LOWERED, 2)
    wary = _best(
        {e: scores_of(gold, found, SELF_HARM).f(_MISS_COSTS) for e, found in results.items()}
    )
    return {"epsilon": epsilon, "class_epsilon": {SELF_HARM: min(max(wary, lowest), epsilon)}}


def main(
    dev: Path = typer.Argument(help="Labelled JSONL, such as `convert` writes."),
    output: Path = typer.Argument(help="A folder for the calibrated pipeline."),
    pipeline: str = typer.Option("tcm_spacy", help="The pipeline to start from."),
    encoder: str | None = typer.Option(None, help="A sentence-transformers name or folder."),
    seeds: Path | None = typer.Option(None, help="Other classes and seeds."),
    self_harm_epsilon: float | None = typer.Option(
        None, min=min(GRID), max=1, help="Use this for self-harm, in place of the best on DEV."
    ),
) -> None:
    nlp = spacy.load(pipeline)
    configure_depression(nlp, seeds=seeds, encoder=encoder, epsilon=min(GRID))
    pipe: Any = nlp.get_pipe(COMPONENT)
    gold = read_texts(dev)
    if not any(item.affirmed & set(pipe.labels) for item in gold):
        raise ValueError(f'{dev} has no label of these classes with "mention": "affirmed".')
    results = sweep(nlp, [item.text for item in gold])
    settings = choose(gold, results)
    if self_harm_epsilon:
        settings["class_epsilon"] = {SELF_HARM: self_harm_epsilon}
    print("epsilon  precision  recall  F1")
    for epsilon in sorted({*GRID[::5], settings["epsilon"]}):
        scores = scores_of(gold, results[epsilon])
        print(f"{epsilon:7.2f}  {scores.precision:9.3f}  {scores.recall:6.3f}  {scores.f():.3f}")
    print(f"Chosen: {settings}")
    pipe.reconfigure(**settings)
    save_pipeline(nlp, output)


if __name__ == "__main__":
    run(main)
