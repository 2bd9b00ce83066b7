"""Save and load components as named files, with a format version and a checksum for each."""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import srsly

FORMAT_VERSION = 2
_MANIFEST = "manifest.json"


class Saved:
    """A mixin that gives spaCy's four serialisation methods to a class with `files` and `restore`.

    The vocabulary is not saved, since after training it holds the words of the training text.
    """

    def files(self) -> dict[str, bytes]:
        """Return the contents to save, by file name."""
        return {}

    def restore(self, files: dict[str, bytes]) -> None:
        """Set this object's state from what `files` returned."""

    def _all_files(self) -> dict[str, bytes]:
        files = self.files()
        checksums = {name: zlib.crc32(content) for name, content in files.items()}
        return {_MANIFEST: json_bytes({"format": FORMAT_VERSION, "crc32": checksums}), **files}

    def _restore_checked(self, files: dict[str, bytes], place: str) -> Self:
        def damaged(name: str) -> ValueError:
            state = "damaged or cut short" if name in files else "missing"
            return ValueError(f"Cannot load {place}: {name} is {state}. Copy or save it again.")

        try:
            manifest = json.loads(files[_MANIFEST])
        except (KeyError, ValueError):
            raise damaged(_MANIFEST) from None
        if manifest["format"] > FORMAT_VERSION:
            raise ValueError(
                f"Cannot load {place}: it was saved in format {manifest['format']}, and this "
                f"tcm_spacy reads up to format {FORMAT_VERSION}. Upgrade tcm_spacy."
            )
        for name, checksum in manifest["crc32"].items():
            if name not in files or zlib.crc32(files[name]) != checksum:
                raise damaged(name)
        self.restore({name: files[name] for name in manifest["crc32"]})
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._all_files())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self._restore_checked(srsly.msgpack_loads(bytes_data), type(self).__name__)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, content in self._all_files().items():
            Path(path, name).write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        files = {file.name: file.read_bytes() for file in Path(path).glob("*") if file.is_file()}
        return self._restore_checked(files, str(path))


def json_bytes(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
