"""`tcm-spacy rules`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tcm_spacy.cli import options
from tcm_spacy.cli.status import stop
from tcm_spacy.io import defaults

if TYPE_CHECKING:
    from tcm_spacy.components.syndrome.rulebook import RuleBook

_COMPONENT = "tcm_syndrome_rules"


def command(
    model: Annotated[str, typer.Argument(help="A pipeline's name or folder.")] = defaults.MODEL,
    output: Annotated[
        Path | None,
        options.output_option(
            "A file ending in .html (with the co-occurrence graph), .xlsx or .json, "
            "or a folder for the page and one CSV a table.",
        ),
    ] = None,
    element: Annotated[
        list[str] | None, typer.Option(help="Only this element. Repeat for several.")
    ] = None,
    group: Annotated[
        list[str] | None, typer.Option(help="Only this doctor or disease. Repeat for several.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Lines to print a list. Files get all.")] = 8,
    overwrite: options.Overwrite = False,
) -> None:
    """Print or save a pipeline's syndrome rules, feature importances and element co-occurrence."""
    from tcm_spacy.report import rulebooks

    try:
        taken = [path for path in (rulebooks.files_at(output) if output else []) if path.exists()]
        if taken and not overwrite:
            raise ValueError(f"{taken[0]} exists. Replace it with --overwrite.")
        books = _books(model)
        elements = [_element(name, books[0]) for name in element or ()]
        books = [_group(name, books) for name in group] if group else books
        if elements:
            books = [rulebooks.about(book, elements) for book in books]
        if output:
            rulebooks.save(books, output)
    except (ValueError, OSError) as error:
        stop(str(error))
    if output:
        typer.echo(f"{sum(len(book.rules) for book in books)} rules written to {output}", err=True)
    else:
        text = "\n".join(line for book in books for line in rulebooks.as_lines(book, top))
        # GBK has no double arrow.
        typer.echo(text.replace("⇐", "←") if sys.stdout.encoding == "gb18030" else text)


def _books(model: str) -> list["RuleBook"]:
    import spacy

    pipes: Any = [pipe for _, pipe in spacy.load(model).components]
    for pipe in pipes:
        if books := getattr(pipe, "books", None):
            return books
    raise ValueError(f"{model} has no trained {_COMPONENT} component.")


def _element(name: str, book: "RuleBook") -> str:
    from tcm_spacy.components.syndrome.elements import split_syndrome

    meant = [name] if name in book.counts else split_syndrome(name)
    if len(meant) != 1 or meant[0] not in book.counts:
        raise ValueError(f"There is no element {name!r}, only: {' '.join(book.counts)}")
    return meant[0]


def _group(name: str, books: list["RuleBook"]) -> "RuleBook":
    by_group = {book.group: book for book in books if book.group}
    if name not in by_group:
        raise ValueError(f"There is no book for {name!r}. Groups: {', '.join(by_group) or 'none'}.")
    return by_group[name]
