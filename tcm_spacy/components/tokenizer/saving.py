"""Save a pipeline without the words of the records that it has read."""

from collections.abc import Iterable
from pathlib import Path

import srsly
from spacy.lang.zh import Chinese
from spacy.strings import StringStore


class ForgetfulChinese(Chinese):
    """spaCy keeps every word that it has seen, names and phone numbers too, and saves them all."""

    def _own_strings(self) -> StringStore:
        """What spaCy's own components need after loading: labels, and the words of vectors."""
        strings = self.vocab.strings
        labels = [label for _, pipe in self.components for label in getattr(pipe, "labels", ())]
        words = [strings[key] for key in self.vocab.vectors.key2row if key in strings]
        return StringStore([*map(str, labels), *words])

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        exclude = list(exclude)
        super().to_disk(path, exclude=[*exclude, "strings"])
        if not {"vocab", "strings"} & set(exclude):
            self._own_strings().to_disk(Path(path, "vocab", "strings.json"))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        exclude = list(exclude)
        parts = srsly.msgpack_loads(super().to_bytes(exclude=[*exclude, "strings"]))
        if not {"vocab", "strings"} & set(exclude):
            strings = {"strings": self._own_strings().to_bytes()}
            parts["vocab"] = srsly.msgpack_dumps(srsly.msgpack_loads(parts["vocab"]) | strings)
        return srsly.msgpack_dumps(parts)
