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
    """Make the component that finds phrases that describe symptoms of depression.

    Args:
        nlp: The pipeline.
        name: The component's name.
        model: The encoder that gives each phrase a vector, such as `tcm_spacy.PhraseEncoder.v1`.
    """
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
    """Build the small convolutional network that gives each phrase of a clause a vector.

    Args:
        width: The size of each character's state.
        depth: The number of convolutional layers.
        bigram_rows: The number of rows in the hashed table of character pairs.
        bigram_width: The size of a row of that table.
        vector_width: The size of a phrase's vector.
        dropout: The dropout rate in training.
    """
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
    """Make a reader of endless training batches, each held by one Example.

    Args:
        path: The labelled texts.
        taught: The teacher's judgements of unlabelled clauses, if there are any.
        seeds: A file of classes and their example phrases, or None for the built-in one.
        paraphrases: A file of further wordings for each class.
        frames: A file of sentence patterns, into which those wordings are put.
        labelled: How many labelled clauses a batch has.
        composed: How many clauses made from the patterns a batch has.
        unlabelled: How many clauses judged by the teacher a batch has.
    """

    def read(nlp: Language) -> Iterable[Example]:
        from tcm_spacy.components.depression.training.readers import lessons

        sizes = (labelled, composed, unlabelled)
        return lessons(nlp, path, taught, seeds, paraphrases, frames, sizes)

    return read


@registry.readers("tcm_spacy.DepressionTexts.v1")
def make_text_reader(path: Path | None) -> Reader:
    """Make a reader of the labelled texts in the file `path`, for evaluation."""

    def read(nlp: Language) -> Iterable[Example]:
        from tcm_spacy.components.depression.training.readers import gold_examples

        return gold_examples(nlp, path)

    return read
