"""Record a tuned encoder's vector and class for each unlabelled clause, for the small one."""

from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from spacy.util import minibatch

from tcm_spacy.components.depression.candidates import CandidateFinder, whole
from tcm_spacy.components.depression.loss import MARGIN, SCALE
from tcm_spacy.components.depression.results import TaughtClause
from tcm_spacy.components.depression.seeds import BUILTIN_SEEDS, Seeds, load_seeds
from tcm_spacy.components.depression.training.wording import PARAPHRASES, read_paraphrases
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run

# Cosines [clause, seed], and the clauses' own vectors.
Verdicts = tuple[np.ndarray, np.ndarray]
_SURE = 0.3  # how far from even odds a verdict must be


def read_taught(path: Path) -> list[TaughtClause]:
    with np.load(path) as saved:
        columns = [saved[key].tolist() for key in ("text", "category", "probability")]
        columns.append([vector.tobytes().hex() for vector in saved["vector"]])
    return [TaughtClause(*row) for row in zip(*columns, strict=True)]


def _narrowed(vectors: np.ndarray, width: int) -> np.ndarray:
    """The `width` directions that keep most of the cosines, as unit vectors."""
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    kept = vectors @ directions[:, ::-1][:, :width]
    kept = np.pad(kept, ((0, 0), (0, width - kept.shape[1])))
    return kept / np.linalg.norm(kept, axis=1, keepdims=True)


def _sentence_verdicts(teacher: str, texts: list[str], scheme: Seeds, width: int) -> Verdicts:
    encoder = SentenceEncoder(teacher)
    encoder.use_fastest_hardware()
    vectors = encoder.vectors(texts)
    anchors = encoder.vectors([fold(seed) for group in scheme.values() for seed in group])
    return vectors @ anchors.T, _narrowed(vectors, width)


def _turned_to(base: str, vectors: np.ndarray, texts: list[str]) -> np.ndarray:
    """Rotate a teacher's vectors as near as they will go to those that a student already gives."""
    pipe: Any = spacy.load(base, enable="tcm_depression").get_pipe("tcm_depression")
    own = np.concatenate([pipe.network.encode(whole(batch)) for batch in minibatch(texts, 256)])
    left, _, right = np.linalg.svd(vectors.T @ own)
    return vectors @ left @ right


def _pipeline_verdicts(teacher: str, texts: list[str], scheme: Seeds) -> Verdicts:
    """A small encoder judges a clause by its best phrase, as it does in prediction."""
    pipe: Any = spacy.load(teacher, enable="tcm_depression").get_pipe("tcm_depression")
    seeds = [fold(seed) for group in scheme.values() for seed in group]
    anchors = pipe.network.encode(whole(seeds))
    finder = CandidateFinder([*pipe.cfg["phrases"], *seeds], word_runs=True)
    cosines, vectors = [], []
    for batch in minibatch(texts, 256):
        clauses, candidates = whole(batch), finder(batch)
        vectors.append(pipe.network.encode(clauses))
        cosines.append(vectors[-1] @ anchors.T)
        owners = np.searchsorted(clauses.ends, candidates.starts)
        np.maximum.at(cosines[-1], owners, pipe.network.encode(candidates) @ anchors.T)
    return np.concatenate(cosines), np.concatenate(vectors)


def main(
    teacher: str = typer.Argument(help="A sentence-transformers name or folder."),
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    output: Path = typer.Argument(help="An .npz file."),
    seeds: Path = BUILTIN_SEEDS,
    paraphrases: Path = PARAPHRASES,
    width: int = typer.Option(96, help="The student's vector_width."),
    pipeline: bool = typer.Option(
        False, help="TEACHER is a pipeline that training will start from, and should not forget."
    ),
    base: str | None = typer.Option(
        None, help="A pipeline that training will start from. The vectors are turned to fit it."
    ),
) -> None:
    scheme = load_seeds(seeds)
    texts = (corpus / "unlabelled.txt").read_text("utf-8").split()
    if pipeline:
        # The written phrases may be there to correct this very pipeline.
        written = read_paraphrases(paraphrases, scheme)
        texts = [text for text in texts if text not in written]
        cosines, vectors = _pipeline_verdicts(teacher, texts, scheme)
    else:
        texts = list(dict.fromkeys([*read_paraphrases(paraphrases, scheme), *texts]))
        cosines, vectors = _sentence_verdicts(teacher, texts, scheme, width)
        vectors = _turned_to(base, vectors, texts) if base else vectors
    categories = np.array([category for category, group in scheme.items() for _ in group])
    probabilities = 1 / (1 + np.exp(SCALE * (MARGIN - cosines.max(axis=1))))
    # Where a pipeline is in doubt, the new labels should decide.
    kept = (np.abs(probabilities - 0.5) > _SURE) | (not pipeline)
    output.parent.mkdir(parents=True, exist_ok=True)
    np.savez(
        output,
        text=np.array(texts)[kept],
        category=categories[cosines.argmax(axis=1)][kept],
        probability=probabilities[kept],
        vector=vectors[kept].astype(np.float16),
    )


if __name__ == "__main__":
    run(main)
