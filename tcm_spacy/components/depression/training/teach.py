"""Record a tuned encoder's vector and verdict for each unlabelled clause, for the student."""

from pathlib import Path

import numpy as np
import typer

from tcm_spacy.components.depression.loss import MARGIN, SCALE
from tcm_spacy.components.depression.results import TaughtClause
from tcm_spacy.components.depression.seeds import BUILTIN_SEEDS, load_seeds
from tcm_spacy.components.depression.training.wording import PARAPHRASES, read_paraphrases
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run


def read_taught(path: Path) -> list[TaughtClause]:
    with np.load(path) as saved:
        columns = [saved[key].tolist() for key in ("text", "category", "probability", "vector")]
    return [TaughtClause(*row) for row in zip(*columns, strict=True)]


def _narrowed(vectors: np.ndarray, width: int) -> np.ndarray:
    """The `width` directions that keep most of the cosines, as unit vectors."""
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    kept = vectors @ directions[:, ::-1][:, :width]
    kept = np.pad(kept, ((0, 0), (0, width - kept.shape[1])))
    return kept / np.linalg.norm(kept, axis=1, keepdims=True)


def main(
    teacher: str = typer.Argument(help="A sentence-transformers name or folder."),
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    output: Path = typer.Argument(help="An .npz file."),
    seeds: Path = BUILTIN_SEEDS,
    paraphrases: Path = PARAPHRASES,
    width: int = typer.Option(96, help="The student's vector_width."),
) -> None:
    scheme = load_seeds(seeds)
    unlabelled = (corpus / "unlabelled.txt").read_text("utf-8").split()
    texts = list(dict.fromkeys([*read_paraphrases(paraphrases, scheme), *unlabelled]))
    encoder = SentenceEncoder(teacher)
    encoder.use_fastest_hardware()
    vectors = encoder.vectors(texts)
    anchors = [(category, fold(seed)) for category, group in scheme.items() for seed in group]
    cosines = vectors @ encoder.vectors([seed for _, seed in anchors]).T
    output.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        output,
        text=np.array(texts),
        category=np.array([anchors[index][0] for index in cosines.argmax(axis=1)]),
        probability=1 / (1 + np.exp(SCALE * (MARGIN - cosines.max(axis=1)))),
        vector=_narrowed(vectors, width).astype(np.float16),
    )


if __name__ == "__main__":
    run(main)
