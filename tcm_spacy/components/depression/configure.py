"""Give one pipeline's `tcm_depression` a user's own seeds or encoder, without training."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from spacy.language import Language

from tcm_spacy.components.depression.seeds import load_seeds
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.core.pipes import own_copy


def configure_depression(
    nlp: Language,
    *,
    seeds: str | Path | Mapping[str, Iterable[str]] | None = None,
    encoder: str | Path | None = None,
    epsilon: float | None = None,
    name: str = "tcm_depression",
) -> None:
    """Give this pipeline's component other seeds, a sentence-transformers model, or another ε.

    All are saved with the pipeline. A pipeline that shares the component is not changed.
    """
    if encoder is not None and epsilon is None:
        raise ValueError(
            "Each encoder needs its own epsilon. Find it with: tcm-spacy train calibrate --help"
        )
    if epsilon is not None and not 0 < epsilon <= 1:
        raise ValueError(f"epsilon is a cosine above 0 and at most 1, not {epsilon}.")
    current: Any = nlp.get_pipe(name)
    scheme = load_seeds(seeds) if seeds is not None else current.cfg.get("seeds") or load_seeds()
    settings: dict[str, Any] = {"seeds": scheme}
    if epsilon is not None:
        settings |= {"epsilon": epsilon, "class_epsilon": {}}
    sentence_encoder = current.sentence_encoder if encoder is None else SentenceEncoder(encoder)
    pipe = own_copy(nlp, name)
    pipe.sentence_encoder = sentence_encoder
    pipe.reconfigure(**settings)
