"""Run a training step as a command."""

import sys
from collections.abc import Callable

import spacy
import typer


def run(*steps: Callable[..., None]) -> None:
    """Run a function as a command, or several functions as its subcommands.

    A fault in the input ends the command with a message, and without a traceback.
    """
    # Typer's own tracebacks can show variables, which hold patients' text.
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    for step in steps:
        app.command()(step)
    try:
        app()
    except (OSError, ValueError) as error:
        sys.exit(str(error))


def use_device(gpu_id: int) -> None:
    """Train on the GPU with this number. As in `spacy train`, -1 means the CPU."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
