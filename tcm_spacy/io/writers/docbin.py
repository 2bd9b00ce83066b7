"""One DocBin file, joined on disk: `DocBin.merge` would hold every Doc in memory."""

import zlib
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import srsly
from spacy.tokens import DocBin

from tcm_spacy.io.readers import InputError
from tcm_spacy.io.tables import Batch

_SHARED = ("version", "attrs")
_BIN32, _ARRAY32 = b"\xc6", b"\xdd"  # MessagePack's marks before a 32-bit length


def _members(docbin: bytes) -> dict[str, Any]:
    return srsly.msgpack_loads(zlib.decompress(docbin))


class DocBinWriter:
    """A DocBin is a compressed MessagePack map, whose other members all join end to end."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._empty = _members(DocBin(store_user_data=True).to_bytes())
        self._lengths: Counter[str] = Counter()
        self._cleanup = ExitStack()
        self._spools = {
            key: self._cleanup.enter_context(TemporaryFile(dir=path.parent))  # noqa: SIM115
            for key in self._empty
            if key not in _SHARED
        }

    def write(self, batch: Batch) -> None:
        for members in map(_members, batch.docbins):
            for key, spool in self._spools.items():
                value = members[key]
                self._lengths[key] += len(value)
                if self._lengths[key] >= 1 << 32:
                    raise InputError("Too much text for one DocBin. Write it in several runs.")
                is_raw = isinstance(value, bytes)
                spool.writelines([value] if is_raw else map(srsly.msgpack_dumps, value))

    def finish(self) -> list[str]:
        compressor = zlib.compressobj(1)
        with self._path.open("wb") as file:

            def put(data: bytes) -> None:
                file.write(compressor.compress(data))

            put(srsly.msgpack.Packer().pack_map_header(len(self._empty)))
            for key, empty in self._empty.items():
                put(srsly.msgpack_dumps(key))
                if key in _SHARED:
                    put(srsly.msgpack_dumps(empty))
                    continue
                mark = _BIN32 if isinstance(empty, bytes) else _ARRAY32
                put(mark + self._lengths[key].to_bytes(4, "big"))
                self._spools[key].seek(0)
                while block := self._spools[key].read(1 << 20):
                    put(block)
            file.write(compressor.flush())
        return []

    def close(self) -> None:
        self._cleanup.close()
