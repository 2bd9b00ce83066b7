"""The body of a Word document in XML (.docx), with tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tcm_spacy.io.readers.documents import Block, Grid, cell_text

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted text, settings, pronunciation guides, and the second copy of a text box.
_NOT_TEXT = {"del", "moveFrom", "pPr", "rPr", "rt", "Fallback", "sectPr", "footnote", "annotation"}


def docx_blocks(path: Path) -> list[Block]:
    with zipfile.ZipFile(path) as archive:
        relations = ElementTree.fromstring(archive.read("_rels/.rels"))
        main = next(one for one in relations if one.get("Type", "").endswith("/officeDocument"))
        return xml_blocks(ElementTree.fromstring(archive.read(main.get("Target", "").lstrip("/"))))


def xml_blocks(root: Element) -> list[Block]:
    """Also reads what Word saves as an XML document, whose elements have the same names."""
    return _blocks(root.findall(".//{*}body")[0])


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _nearest(parent: Element, *tags: str) -> Iterator[Element]:
    """The elements with these tags, however content controls and revisions wrap them."""
    for child in parent:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _NOT_TEXT:
            yield from _nearest(child, *tags)


def _blocks(parent: Element) -> list[Block]:
    blocks: list[Block] = []
    for element in _nearest(parent, "p", "tbl"):
        if _tag(element) == "tbl":
            blocks.append(_grid(element))
            continue
        pieces = list(_nearest(element, "t", "txbxContent", *_CHARACTERS))
        blocks.append("".join(_CHARACTERS.get(_tag(one)) or one.text or "" for one in pieces))
        blocks += [b for one in pieces if _tag(one) == "txbxContent" for b in _blocks(one)]
    return blocks


def _setting(element: Element, query: str) -> str | None:
    """The value of a property; "" if it has none, and None if the property is absent."""
    found = element.find(query)
    return None if found is None else next(iter(found.attrib.values()), "")


def _grid(table: Element) -> Grid:
    grid = Grid()
    for row in _nearest(table, "tr"):
        if row.find("{*}trPr/{*}del") is not None:
            continue
        grid.rows.append([""] * int(_setting(row, "{*}trPr/{*}gridBefore") or 0))
        for cell in _nearest(row, "tc"):
            merge = {_setting(cell, "{*}tcPr/{*}" + tag) for tag in ("vMerge", "vmerge")}
            grid.add_cell(
                cell_text(_blocks(cell)), is_merged_upwards=bool(merge & {"", "continue"})
            )
            grid.rows[-1] += [""] * (int(_setting(cell, "{*}tcPr/{*}gridSpan") or 1) - 1)
    return grid
