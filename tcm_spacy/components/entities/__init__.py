"""Entities, from a trained model and from the lexicon."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.training import Example
from thinc.api import Model

from tcm_spacy.components.entities import results as results
from tcm_spacy.text.labels import ENTITY_LABELS

_ASSIGNS_ENTS = ["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"]
_SCORER = {"@scorers": "tcm_spacy.entity_scorer.v1"}
Scorer = Callable[..., dict[str, Any]]


@registry.scorers("tcm_spacy.entity_scorer.v1")
def make_entity_scorer() -> Scorer:
    from tcm_spacy.components.entities.scoring import score_entities

    return score_entities


@Language.factory(
    "tcm_terms",
    assigns=_ASSIGNS_ENTS,
    retokenizes=True,
    default_config={"labels": list(ENTITY_LABELS), "scorer": _SCORER},
)
def make_terms(nlp: Language, name: str, labels: list[str], scorer: Scorer | None) -> Pipe:
    from tcm_spacy.components.entities.terms import TermMatcher

    return TermMatcher(name, labels, scorer)


@Language.factory(
    "tcm_ner",
    assigns=_ASSIGNS_ENTS,
    retokenizes=True,
    default_config={
        "model": {
            "@architectures": "tcm_spacy.BiLSTMCRF.v1",
            "encoder": {"@architectures": "tcm_spacy.CharEmbed.v1"},
        },
        "scorer": _SCORER,
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(nlp: Language, name: str, model: Model, scorer: Scorer | None) -> Pipe:
    """Make a trainable entity recogniser.

    Args:
        nlp: The pipeline.
        name: The component's name. Two recognisers with different names merge their entities.
        model: The encoder and the network, such as `tcm_spacy.BiLSTMCRF.v1`.
        scorer: Scores the entities for `nlp.evaluate`.
    """
    from tcm_spacy.components.entities.ner import EntityRecognizer

    return EntityRecognizer(nlp.vocab, model, name, scorer)


@registry.architectures("tcm_spacy.BiLSTMCRF.v1")
def make_bilstm_crf(
    encoder: Model,
    hidden: int = 128,
    depth: int = 1,
    dropout: float = 0.3,
    learn_rate_scale: float = 1.0,
) -> Model:
    """Build a bidirectional LSTM with a CRF on top of a character encoder.

    Args:
        encoder: Gives a vector for each character.
        hidden: The size of the LSTM's state in each direction.
        depth: The number of LSTM layers.
        dropout: The share of features that training hides, before and after the LSTM.
        learn_rate_scale: The learning rate of these layers, as a multiple of the encoder's.
    """
    from tcm_spacy.core.networks import network_model

    build = partial(_build_bilstm_crf, hidden=hidden, depth=depth, dropout=dropout)
    return network_model("bilstm_crf", build, encoder=encoder, learn_rate_scale=learn_rate_scale)


def _build_bilstm_crf(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.core.nn.tagging import BiLSTMCRF

    return BiLSTMCRF(width=cfg["width"], n_labels=len(cfg["labels"]), **sizes)


@registry.architectures("tcm_spacy.BiLSTMSoftmax.v1")
def make_bilstm_softmax(
    encoder: Model, hidden: int = 128, depth: int = 1, dropout: float = 0.3
) -> Model:
    """Build the paper's baseline: `tcm_spacy.BiLSTMCRF.v1` without its CRF."""
    from tcm_spacy.core.networks import network_model

    build = partial(_build_bilstm_softmax, hidden=hidden, depth=depth, dropout=dropout)
    return network_model("bilstm_softmax", build, encoder=encoder)


def _build_bilstm_softmax(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.components.entities.softmax_tags import SoftmaxTags
    from tcm_spacy.core.nn.tagging import BiLSTMCRF

    network = BiLSTMCRF(width=cfg["width"], n_labels=len(cfg["labels"]), **sizes)
    network.crf = SoftmaxTags(n_labels=len(cfg["labels"]))
    return network


@registry.readers("tcm_spacy.EntityMixture.v1")
def make_entity_mixture(
    sources: list[dict[str, Any]], names: str | None = None
) -> Callable[[Language], Iterator[Example]]:
    """An endless stream of examples, drawn from several files of labels.

    Args:
        sources: For each file, its `path`, its `share` of the characters in the stream, and
            optionally `swap`, the chance that a mention is replaced by another name of its label.
        names: A file of further names to swap in, as `label<TAB>name|name` lines.
    """
    from tcm_spacy.components.entities.training.mixture import Source, mixed_examples

    return partial(mixed_examples, sources=[Source(**source) for source in sources], names=names)


@registry.callbacks("tcm_spacy.prepare_fine_tuning.v1")
def make_prepare_fine_tuning(labels: list[str], dropout: float) -> Callable[[Language], Language]:
    """For `after_init`: let a sourced `tcm_ner` read through today's lexicon, and learn more.

    Args:
        labels: The labels to add to those that it has.
        dropout: Its dropout during this training, since a config cannot change a sourced model.
    """

    def prepare(nlp: Language) -> Language:
        recognizer: Any = nlp.get_pipe("tcm_ner")
        recognizer.use_installed_word_lists()
        recognizer.network.dropout.p = dropout
        for label in labels:
            recognizer.add_label(label)
        return nlp

    return prepare


@registry.callbacks("tcm_spacy.rehearse_entities.v1")
def make_rehearse_entities(characters: int) -> Callable[[Language, dict[str, Any]], None]:
    """For `before_update`: let `tcm_ner` rehearse on this many characters of invented text."""
    from tcm_spacy.components.entities.training.rehearsal import Rehearsal

    return Rehearsal(characters)
