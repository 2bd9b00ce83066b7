"""The tokenizer and the components that find entities."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model

from tcm_spacy.schema.entities import ENTITY_LABELS

_ASSIGNS_ENTS = ["doc.ents", "token.ent_iob", "token.ent_type", "token.ent_kb_id"]


@registry.tokenizers("tcm_spacy.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Any]:
    from tcm_spacy.tokenizer import Tokenizer

    return lambda nlp: Tokenizer(nlp.vocab)


@Language.factory(
    "tcm_sections", assigns=["token.is_sent_start", "doc.sents", "doc._.sections", "doc._.visits"]
)
def make_sections(nlp: Language, name: str) -> Pipe:
    from tcm_spacy.components.sections import Sectionizer

    return Sectionizer(name)


@Language.factory(
    "tcm_terms",
    assigns=_ASSIGNS_ENTS,
    retokenizes=True,
    default_config={"labels": list(ENTITY_LABELS)},
)
def make_terms(nlp: Language, name: str, labels: list[str]) -> Pipe:
    from tcm_spacy.components.terms import TermMatcher

    return TermMatcher(name, labels)


@Language.factory(
    "tcm_context", requires=["doc.ents"], assigns=["span._.assertion"], default_config={"cues": []}
)
def make_context(nlp: Language, name: str, cues: list[list[str]]) -> Pipe:
    from tcm_spacy.components.context import Context

    return Context(name, cues)


@Language.factory(
    "tcm_ner",
    assigns=_ASSIGNS_ENTS,
    retokenizes=True,
    default_config={
        "model": {
            "@architectures": "tcm_spacy.BiLSTMCRF.v1",
            "encoder": {"@architectures": "tcm_spacy.CharEmbed.v1"},
        }
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(nlp: Language, name: str, model: Model) -> Pipe:
    from tcm_spacy.components.ner import EntityRecognizer

    return EntityRecognizer(nlp.vocab, model, name)


@registry.architectures("tcm_spacy.CharEmbed.v1")
def make_char_embed(
    char_width: int = 96,
    bigram_width: int = 40,
    bigram_rows: int = 50_000,
    term_width: int = 24,
    term_dropout: float = 0.2,
    learn_rate_scale: float = 1.0,
) -> Model:
    from tcm_spacy.architectures.char_embed import char_embed

    return char_embed(
        char_width=char_width,
        bigram_width=bigram_width,
        bigram_rows=bigram_rows,
        term_width=term_width,
        term_dropout=term_dropout,
        learn_rate_scale=learn_rate_scale,
    )


@registry.architectures("tcm_spacy.BiLSTMCRF.v1")
def make_bilstm_crf(
    encoder: Model,
    hidden: int = 128,
    depth: int = 1,
    dropout: float = 0.3,
    learn_rate_scale: float = 1.0,
) -> Model:
    from tcm_spacy.architectures.networks import network_model

    build = partial(_build_bilstm_crf, hidden=hidden, depth=depth, dropout=dropout)
    return network_model("bilstm_crf", build, encoder=encoder, learn_rate_scale=learn_rate_scale)


def _build_bilstm_crf(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.nn.tagging import BiLSTMCRF

    return BiLSTMCRF(width=cfg["width"], n_labels=len(cfg["labels"]), **sizes)
