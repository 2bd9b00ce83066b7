"""The character encoders that components can be built on. Each is imported when it is built."""

from spacy.util import registry
from thinc.api import Model

# Saved models that name no labels were trained on these, in this order, so it must never change.
_TERM_LABELS = [
    "SYMPTOM", "TONGUE", "PULSE", "DISEASE", "SYNDROME", "PRINCIPLE", "FORMULA", "HERB",
    "EFFICACY", "POPULATION", "LAB_TEST", "VITAL_SIGN", "DRUG", "ACUPOINT",
]  # fmt: skip


@registry.architectures("tcm_spacy.CharTransformer.v1")
def char_transformer(
    name: str, layers: int | None = None, window: int = 256, margin: int = 32
) -> Model:
    from tcm_spacy.core.encoders.transformer import build_transformer

    return build_transformer(name, layers=layers, window=window, margin=margin)


@registry.architectures("tcm_spacy.SharedTransformer.v1")
def shared_transformer(encoder: Model) -> Model:
    from tcm_spacy.core.encoders.transformer import build_shared

    return build_shared(encoder)


@registry.architectures("tcm_spacy.CharTransformerListener.v1")
def char_transformer_listener(upstream: str = "*") -> Model:
    from tcm_spacy.core.encoders.transformer import build_listener

    return build_listener(upstream)


@registry.architectures("tcm_spacy.SideBySide.v1")
def make_side_by_side(left: Model, right: Model) -> Model:
    from tcm_spacy.core.encoders.side_by_side import side_by_side

    return side_by_side(left, right)


@registry.architectures("tcm_spacy.CharEmbed.v1")
def make_char_embed(
    char_width: int = 96,
    bigram_width: int = 40,
    bigram_rows: int = 50_000,
    term_width: int = 24,
    term_dropout: float = 0.2,
    term_labels: list[str] = _TERM_LABELS,
    learn_rate_scale: float = 1.0,
) -> Model:
    from tcm_spacy.core.encoders.char_embed import char_embed

    return char_embed(
        char_width=char_width,
        bigram_width=bigram_width,
        bigram_rows=bigram_rows,
        term_width=term_width,
        term_dropout=term_dropout,
        term_labels=term_labels,
        learn_rate_scale=learn_rate_scale,
    )
