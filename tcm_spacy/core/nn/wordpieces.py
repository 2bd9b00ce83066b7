"""Run a Hugging Face encoder over texts of any length, and give each character a row."""

from collections.abc import Sequence
from typing import Any

import numpy
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tcm_spacy.core.nn.batching import Window, length_buckets, windows
from tcm_spacy.core.nn.pretrained import varied_lengths

# The most wordpieces, padding included, that go through the encoder at once. A CPU gains nothing
# from a large batch, and pays for its padding.
BATCH_PIECES, CPU_BATCH_PIECES = 8192, 512


def frame(tokenizer: Any) -> tuple[list[int], list[int]]:
    """Return the special wordpieces, such as [CLS] and [SEP], that go before and after a text."""
    encoding = tokenizer("a", return_special_tokens_mask=True)
    ids, special = encoding["input_ids"], encoding["special_tokens_mask"]
    return ids[: special.index(0)], ids[len(ids) - special[::-1].index(0) :]


def encode_characters(
    encoder: Any, tokenizer: Any, texts: Sequence[str], *, window: int, margin: int
) -> Tensor:
    """Rows [character, width] for the texts end to end.

    A character has the row of the wordpiece that covers it. One that the tokenizer drops, as it
    does whitespace, has zeros. `window` counts the special pieces too, and `margin` is the least
    context that a piece has on either side.
    """
    before, after = frame(tokenizer)
    size = window - len(before) - len(after)
    ids: list[int] = []
    spans: list[Window] = []
    piece_of = [numpy.zeros(0, dtype=numpy.int64)]
    for text in texts:
        pieces = tokenizer(
            text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        index = numpy.full(len(text), -1)
        for number, (start, end) in enumerate(pieces["offset_mapping"], len(ids)):
            index[start:end] = number
        piece_of.append(index)
        spans += windows(len(ids), len(ids) + len(pieces["input_ids"]), size, margin)
        ids += pieces["input_ids"]

    device = encoder.device
    rows = torch.zeros(len(ids) + 1, encoder.config.hidden_size, device=device)  # -1 stays zero
    budget = CPU_BATCH_PIECES if device.type == "cpu" else BATCH_PIECES
    for bucket in length_buckets([w.end - w.start for w in spans], budget):
        batch = [spans[i] for i in bucket]
        framed = [torch.tensor([*before, *ids[w.start : w.end], *after]) for w in batch]
        padded = pad_sequence(framed, True, tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(row) for row in framed], True)
        with varied_lengths():
            states = encoder(input_ids=padded.to(device), attention_mask=mask.to(device))[0]
        kept = [torch.arange(w.own_start, w.own_end) for w in batch]
        places = [
            pieces + (row * padded.shape[1] + len(before) - w.start)
            for row, (pieces, w) in enumerate(zip(kept, batch, strict=True))
        ]
        chosen = states.flatten(0, 1)[torch.cat(places).to(device)]
        rows[torch.cat(kept).to(device)] = chosen.float()
    return rows[torch.from_numpy(numpy.concatenate(piece_of)).to(device)]
