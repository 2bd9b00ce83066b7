"""Run a training step as a command."""

import sys
from collections.abc import Callable

import spacy
import typer


def run(*steps: Callable[..., None]) -> None:
    """Several steps become subcommands. A fault in the input ends with its message alone."""
    # Typer's own tracebacks can show variables, which hold patients' text.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    for step in steps:
        app.command()(step)
    try:
        app()
    except (OSError, ValueError) as error:
        sys.exit(str(error))


def use_device(gpu_id: int) -> None:
    """As in `spacy train`, -1 is the CPU."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
