"""Start the small encoder's character table from a transformer's, reduced by PCA."""

from typing import Any

import torch
from spacy.language import Language

from tcm_spacy.components.intent.component import trained_matcher
from tcm_spacy.core.extras import needs
from tcm_spacy.text.alphabet import char_ids

_SPREAD = 0.3


def copy_char_vectors(nlp: Language, *, name: str | None, component: str) -> Language:
    if not name:
        return nlp
    with needs("transformers"):
        from transformers import AutoModel

    from tcm_spacy.core.nn.pretrained import explaining_missing_model, load_tokenizer

    with explaining_missing_model(name):
        pieces = load_tokenizer(name).get_vocab()
        embeddings = AutoModel.from_pretrained(name).get_input_embeddings().weight.detach()
    # Rarer characters share their rows in our table.
    chars = sorted(p for p in pieces if len(p) == 1 and p.encode("gb2312", "ignore"))
    vectors = embeddings[[pieces[char] for char in chars]].float()
    vectors -= vectors.mean(0)
    shim: Any = trained_matcher(nlp, component).encoder.shims[0]
    table = shim.network.tables[0].data
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[: table.shape[1]].T
    rows = torch.from_numpy(char_ids("".join(chars)))
    table[rows, : reduced.shape[1]] = (reduced / reduced.std() * _SPREAD).to(table.device)
    return nlp
