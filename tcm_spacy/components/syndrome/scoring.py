"""Multi-label figures for syndrome elements. A reference's `cats` leave unknown labels out."""

from collections.abc import Collection, Iterable, Mapping

from spacy.scorer import PRFScore


def element_scores(
    pairs: Iterable[tuple[Mapping[str, float], Collection[str]]],
) -> dict[str, float]:
    """Hamming loss and micro precision, recall and F1 of (gold cats, predicted names) pairs."""
    counts = PRFScore()
    known = 0
    for gold, predicted in pairs:
        known += len(gold)
        counts.score_set(gold.keys() & predicted, {name for name in gold if gold[name] >= 0.5})
    return {
        "elements_hamming": (counts.fp + counts.fn) / max(known, 1),
        "elements_p": counts.precision,
        "elements_r": counts.recall,
        "elements_f": counts.fscore,
    }
