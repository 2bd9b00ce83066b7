"""`tcm_depression`, its small encoder and its corpus readers."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.training import Example
from thinc.api import Model

from tcm_spacy.components.depression import results as results

Reader = Callable[[Language], Iterable[Example]]


@Language.factory(
    "tcm_depression",
    assigns=["doc._.depression"],
    default_config={"model": {"@architectures": "tcm_spacy.PhraseEncoder.v1"}},
    default_score_weights={"depression_f": 1.0, "depression_p": 0.0, "depression_r": 0.0},
)
def make_depression(nlp: Language, name: str, model: Model) -> Pipe:
    from tcm_spacy.components.depression.component import DepressionMatcher

    return DepressionMatcher(nlp.vocab, model, name)


@registry.architectures("tcm_spacy.PhraseEncoder.v1")
def make_phrase_encoder(
    width: int = 128,
    depth: int = 3,
    bigram_rows: int = 40_000,
    bigram_width: int = 48,
    vector_width: int = 96,
    dropout: float = 0.1,
) -> Model:
    from tcm_spacy.core.networks import network_model

    build = partial(
        _build_phrase_encoder,
        width=width,
        depth=depth,
        bigram_rows=bigram_rows,
        bigram_width=bigram_width,
        vector_width=vector_width,
        dropout=dropout,
    )
    return network_model("phrase_encoder", build)


def _build_phrase_encoder(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.components.depression.model import PhraseEncoder

    return PhraseEncoder(**sizes)


@registry.readers("tcm_spacy.DepressionLessons.v1")
def make_lesson_reader(
    path: Path | None,
    taught: Path | None,
    seeds: Path | None,
    paraphrases: Path,
    frames: Path,
    labelled: int = 110,
    composed: int = 70,
    unlabelled: int = 120,
) -> Reader:
    """Endless batches, each with that many labelled, composed and teacher-judged clauses."""

    def read(nlp: Language) -> Iterable[Example]:
        from tcm_spacy.components.depression.training.readers import lessons

        sizes = (labelled, composed, unlabelled)
        return lessons(nlp, path, taught, seeds, paraphrases, frames, sizes)

    return read


@registry.readers("tcm_spacy.DepressionTexts.v1")
def make_text_reader(path: Path | None) -> Reader:
    def read(nlp: Language) -> Iterable[Example]:
        from tcm_spacy.components.depression.training.readers import gold_examples

        return gold_examples(nlp, path)

    return read
