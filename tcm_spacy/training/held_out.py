"""Recognise test passages, which recur across corpora, so that training can leave them out."""

import hashlib
from functools import cache
from pathlib import Path

WINDOW = 24


@cache
def _test_fingerprints() -> frozenset[str]:
    return frozenset((Path(__file__).with_name("data") / "held_out.txt").read_text("ascii").split())


def letters(text: str) -> str:
    """Return only the letters and digits, which stay the same when a passage is retyped."""
    return "".join(filter(str.isalnum, text))


def is_test_text(text: str) -> bool:
    """Whether any run of WINDOW letters and digits also stands in a test passage."""
    plain = letters(text)
    runs = (plain[i : i + WINDOW].encode() for i in range(len(plain) - WINDOW + 1))
    return not _test_fingerprints().isdisjoint(
        hashlib.blake2b(run, digest_size=6).hexdigest() for run in runs
    )


def digest(text: str) -> str:
    """A short id that lets stored labels point at third-party text without holding it."""
    return hashlib.blake2b(text.encode(), digest_size=6).hexdigest()
