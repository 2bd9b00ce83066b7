"""`tcm-spacy cohort`."""

from pathlib import Path
from typing import Annotated

import typer

from tcm_spacy.cli.status import BAD_ROWS, stop
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import InputError, ReadOptions, RecordSource


def command(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Files or folders of records, as for extract."),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FOLDER", help="For the tables and charts.")
    ],
    by: Annotated[
        str | None,
        typer.Option(help="The column to group by. Otherwise, the severity that a text states."),
    ] = None,
    text_column: Annotated[
        list[str] | None, typer.Option(help="The column of text. Repeat for several.")
    ] = None,
    id_column: Annotated[str | None, typer.Option(help="The column of record ids.")] = None,
    sheet: Annotated[str | None, typer.Option(help="Read only this sheet.")] = None,
    encoding: Annotated[
        str | None, typer.Option(help="For text that is not UTF-8, GBK or UTF-16.")
    ] = None,
    seeds: Annotated[
        Path | None, typer.Option(help="A file of your own classes and seeds.")
    ] = None,
    model: Annotated[str, typer.Option(help="A pipeline's name or folder.")] = defaults.MODEL,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace earlier results.")
    ] = False,
) -> None:
    """Compare depression symptoms between groups of records.

    Writes symptom rates and their co-occurrence network as tables, charts and one page.
    Exit status: 0 done, 3 done but for the rows in errors.csv, 2 refused.
    """
    from tcm_spacy.report.cohort.run import FILES, analyse, load_pipeline

    try:
        source = RecordSource(inputs, ReadOptions(text_column or (), id_column, encoding, sheet))
        taken = [output / name for name in FILES if (output / name).exists()]
        if any(path.samefile(file) for path in taken for file in source.files):
            raise InputError(
                f"The results would replace an input in {output}. Choose another folder."
            )
        if taken and not overwrite:
            raise InputError(f"{taken[0]} exists. Choose another folder, or add --overwrite.")
        for note in source.notes:
            typer.echo(note, err=True)
        summary = analyse(load_pipeline(model, seeds), source, output, by=by)
    except (InputError, OSError) as error:
        stop(str(error))
    count = summary.cohort.sizes.total()
    typer.echo(f"{count:,} record(s) in {len(summary.groups):,} group(s): see {output / FILES[0]}")
    if summary.bad_rows:
        stop(f"{summary.bad_rows:,} bad row(s) left out: see {output / 'errors.csv'}", BAD_ROWS)
