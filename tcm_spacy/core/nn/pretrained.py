"""Helpers for loading and running a pretrained Hugging Face model."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from tcm_spacy.core.extras import needs


@contextmanager
def explaining_missing_model(name: str) -> Iterator[None]:
    """Turn the hub's many ways to fail into one error that names the model."""
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise ValueError(
            f"The model {name!r} is neither a complete model folder nor a name that can be "
            f"downloaded. {reason}"
        ) from None


def load_tokenizer(name: str) -> Any:
    """Load a model's tokenizer, and refuse one without a vocabulary.

    If the vocabulary file is missing, transformers silently builds one that knows no word.
    """
    with needs("transformers"):
        from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("It has no vocabulary: tokenizer.json or vocab.txt is missing.")
    return tokenizer


def varied_lengths() -> AbstractContextManager[Any]:
    """Run attention without cuDNN, which would compile a kernel for every shape of batch."""
    return sdpa_kernel(
        [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    )


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
