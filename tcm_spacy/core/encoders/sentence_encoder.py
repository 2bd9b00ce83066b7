"""Any sentence-transformers model as the encoder of `tcm_depression`."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np
import torch
from numpy.typing import NDArray
from thinc.api import get_torch_default_device

from tcm_spacy.core.extras import needs
from tcm_spacy.core.nn.pretrained import explaining_missing_model, has_fast_bf16

_CACHED_PHRASES = 20_000
_PREFIX = "sentence_model"
_SLASH = "--"  # a component's files are saved in one flat folder


class Candidates(Protocol):
    def phrases(self) -> list[str]: ...


class SentenceEncoder:
    """Encodes each candidate alone, without its neighbours, as the paper does."""

    def __init__(self, name_or_folder: str | Path) -> None:
        with needs("transformers"):
            from sentence_transformers import SentenceTransformer
        name = str(name_or_folder)
        with explaining_missing_model(name):
            # Left alone, it would take any GPU, keep a checkpoint's half precision, and ask the
            # hub about a folder as if that were a model's name.
            self.model: Any = SentenceTransformer(
                name,
                device=str(get_torch_default_device()),
                local_files_only=Path(name).is_dir(),
                model_kwargs={"dtype": torch.float32},
            )
        self._cache: dict[str, NDArray[np.float32]] = {}

    def use_fastest_hardware(self) -> None:
        """Use a GPU and bfloat16 if there are any. It costs precision, so it is for training."""
        if has_fast_bf16(self.model.to(self.model.get_device_name()).device):
            self.model.bfloat16()

    def __call__(self, candidates: Candidates) -> NDArray[np.float32]:
        phrases = candidates.phrases()
        if len(self._cache) > _CACHED_PHRASES:
            self._cache = {}
        cache = self._cache
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in cache]:
            cache.update(zip(new, self.vectors(new), strict=True))
        return np.stack([cache[phrase] for phrase in phrases])

    def vectors(self, phrases: Sequence[str]) -> NDArray[np.float32]:
        vectors = self.model.encode(
            list(phrases), batch_size=128, normalize_embeddings=True, show_progress_bar=False
        )
        return np.asarray(vectors, dtype=np.float32)

    def files(self) -> dict[str, bytes]:
        """Return the whole model as files, so that a saved pipeline loads offline."""
        with tempfile.TemporaryDirectory() as folder:
            self.model.save(folder, create_model_card=False, safe_serialization=True)
            return {
                _SLASH.join([_PREFIX, *path.relative_to(folder).parts]): path.read_bytes()
                for path in Path(folder).rglob("*")
                if path.is_file()
            }

    @classmethod
    def from_files(cls, files: dict[str, bytes]) -> Self | None:
        """The model among a component's saved files, if there is one."""
        ours = [name for name in files if name.startswith(_PREFIX + _SLASH)]
        if not ours:
            return None
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name in ours:
                path = Path(folder, *name.split(_SLASH)[1:]).resolve()
                if not path.is_relative_to(Path(folder).resolve()):
                    raise ValueError(f"The saved encoder has a file outside its folder: {name}.")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(files[name])
            return cls(folder)
