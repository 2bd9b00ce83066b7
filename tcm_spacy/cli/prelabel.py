"""`tcm-spacy prelabel`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tcm_spacy.cli import options
from tcm_spacy.cli.options import inputs_argument, option, output_option
from tcm_spacy.cli.status import BAD_ROWS, stop
from tcm_spacy.io import defaults


class Tool(StrEnum):
    doccano = "doccano"
    label_studio = "label-studio"


def command(
    inputs: Annotated[list[Path], inputs_argument("Records, as `extract` reads them.")],
    output: Annotated[Path, output_option("The file to import into the tool.", "FILE")],
    tool: Annotated[Tool, option("Output", "The annotation tool that will import it.")],
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    model: options.Model = defaults.MODEL,
    overwrite: options.Overwrite = False,
) -> None:
    """Write predicted entities for doccano or Label Studio, where you can correct them.

    `tcm-spacy train ner` reads what either tool then exports. For Label Studio, the project's
    labelling setup is written beside FILE, with the ending .setup.xml.
    """
    import spacy

    from tcm_spacy.components.entities.training import annotation_tools
    from tcm_spacy.io.readers import BadRow, Record, read_records

    setup = output.with_name(f"{output.stem}.setup.xml")
    try:
        if output.resolve() in (path.resolve() for path in inputs):
            raise ValueError(f"{output} is also an input.")
        for path in [output, setup] if tool is Tool.label_studio else [output]:
            if path.exists() and not overwrite:
                raise ValueError(f"{path} exists. Replace it with --overwrite.")
        rows = list(read_records(*inputs, text_columns=text_column or (), id_column=id_column))
        records = [row for row in rows if isinstance(row, Record)]
        if not records:
            raise ValueError("The input holds no records.")
        nlp = spacy.load(model)
        predicted = annotation_tools.predictions(nlp, records)
        output.parent.mkdir(parents=True, exist_ok=True)
        if tool is Tool.doccano:
            annotation_tools.write_doccano(predicted, output)
        else:
            annotation_tools.write_label_studio(predicted, output)
            setup.write_text(annotation_tools.label_studio_setup(nlp, predicted), "utf-8")
            typer.echo(f"Paste {setup} into the project's labelling setup.", err=True)
    except (ValueError, OSError) as error:
        stop(str(error))
    typer.echo(f"{len(records):,} record(s) written to {output}", err=True)
    if bad := [row for row in rows if isinstance(row, BadRow)]:
        stop("\n".join(f"Left out {x.source}, row {x.row}: {x.reason}" for x in bad), BAD_ROWS)
