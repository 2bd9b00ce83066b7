"""The structure of a record: its patient, visits, commentary, sections and sentences."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.training import Example
from thinc.api import Model

from tcm_spacy.components.cases import results as results
from tcm_spacy.components.cases import tables as tables

_CASE = ["doc._.patient", "doc._.visits", "doc._.case"]
Scorer = Callable[..., dict[str, Any]]


@Language.factory(
    "tcm_cases",
    assigns=_CASE,
    default_config={
        "model": {"@architectures": "tcm_spacy.CaseNetwork.v1"},
        "scorer": {"@scorers": "tcm_spacy.case_scorer.v1"},
    },
    default_score_weights={"case_starts_f": 0.4, "case_lists_f": 0.4, "case_details_f": 0.2},
)
def make_cases(nlp: Language, name: str, model: Model, scorer: Scorer | None) -> Pipe:
    """Make the tagger that finds visits, commentary, lists of herbs and the patient's details.

    Args:
        nlp: The pipeline that the component joins.
        name: Its name there.
        model: The network, such as `tcm_spacy.CaseNetwork.v1`.
        scorer: What `nlp.evaluate` calls to compare its marks with labelled ones.
    """
    from tcm_spacy.components.cases.tagger import CaseTagger

    return CaseTagger(nlp.vocab, model, name, scorer)


@Language.factory(
    "tcm_sections", assigns=["token.is_sent_start", "doc.sents", "doc._.sections", *_CASE]
)
def make_sections(nlp: Language, name: str) -> Pipe:
    """Make the component that marks sentences and sections. It has no settings.

    Args:
        nlp: The pipeline that the component joins.
        name: Its name there.
    """
    from tcm_spacy.components.cases.component import Sectionizer

    return Sectionizer(name)


@registry.architectures("tcm_spacy.CaseNetwork.v1")
def make_case_network(
    char_width: int = 56,
    bigram_width: int = 16,
    bigram_rows: int = 20_000,
    hidden: int = 96,
    depth: int = 2,
    dropout: float = 0.15,
) -> Model:
    """Make the BiLSTM of `tcm_cases`.

    Args:
        char_width: The size of a character's vector.
        bigram_width: The size of the vector for a pair of characters.
        bigram_rows: How many such vectors the pairs are hashed into.
        hidden: The size of the LSTM's state in each direction.
        depth: The number of LSTM layers.
        dropout: The share of features that training hides.
    """
    from tcm_spacy.core.networks import network_model

    model = network_model("case_network", _build_network)
    model.attrs["sizes"] = {
        "char_width": char_width, "bigram_width": bigram_width, "bigram_rows": bigram_rows,
        "hidden": hidden, "depth": depth, "dropout": dropout,
    }  # fmt: skip
    return model


def _build_network(cfg: dict[str, Any]) -> Any:
    from tcm_spacy.components.cases.model import CaseNetwork

    return CaseNetwork(**cfg["sizes"])


@registry.scorers("tcm_spacy.case_scorer.v1")
def make_case_scorer() -> Scorer:
    from tcm_spacy.components.cases.scoring import score_marks

    return score_marks


@registry.misc("tcm_spacy.characters_of_example.v1")
def make_character_count() -> Callable[[Example], int]:
    """For a batcher's `get_length`: the case corpus does not cut its texts into words."""
    return lambda example: len(example.predicted.text)


@registry.readers("tcm_spacy.CaseCorpus.v1")
def make_case_corpus(
    path: str | None, varied: bool = False
) -> Callable[[Language], Iterable[Example]]:
    """Read labelled cases for `spacy train`.

    Args:
        path: A JSON Lines file of `{"text": ..., "marks": [[start, end, label], ...]}`.
        varied: Whether to give an endless stream of excerpts in changed layouts, for training.
    """
    from tcm_spacy.components.cases.training.corpus import read_examples

    return lambda nlp: read_examples(nlp, path, varied)
