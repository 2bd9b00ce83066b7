"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap imports, so that a missing package is reported with the extra that brings it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error.name} is not installed. It comes with the `{extra}` extra: "
            f'in a clone of tcm_spacy, run pip install ".[{extra}]".',
            name=error.name,
        ) from None
