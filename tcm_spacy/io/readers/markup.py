"""Web pages and XML workbooks, which hospital systems export under the names .xls and .doc."""

import email
import email.policy
import re
from collections.abc import Sequence
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element

from tcm_spacy.io.readers.cells import without_escapes
from tcm_spacy.io.readers.documents import Block, Grid, cell_text
from tcm_spacy.io.readers.grid import grid_table
from tcm_spacy.io.readers.lines import Merge
from tcm_spacy.io.readers.table import Table, chosen_sheets
from tcm_spacy.text.tables import encoding_of

_BREAKS = {"p", "div", "li", "pre", "caption", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNSEEN = {"style", "script", "title", "xml", "del", "rt"}
_WIDEST_SPAN = 1000  # as in browsers
_SOURCE_BREAK = re.compile(r"\n[ \t]*")
# Some systems do not escape the < of a text such as PLT<N.
_NO_TAG = re.compile(r"<(?![!?]|/?[A-Za-z][-\w:.]*(?:\s[^<>]*)?/?>)", re.ASCII)
_GENERATOR = re.compile(r"(?i)<meta name=.?generator")


class _Frame:
    """The page, or a table with the cell that is being read."""

    def __init__(self) -> None:
        self.grid = Grid()
        self.blocks: list[Block] = []
        self.contents: list[Block] = []  # of all the cells so far
        self.words = ""
        self.column: int | None = None  # of the open cell
        self._taken: dict[int, int] = {}  # by column, the last row that a cell above fills

    def end_paragraph(self, *, even_empty: bool = False) -> None:
        if self.words.strip(" \t\n") or even_empty:
            self.blocks.append(self.words.strip(" \t\n").replace("\xa0", " "))
        self.words = ""

    def end_cell(self) -> None:
        if self.column is not None:
            self.end_paragraph()
            self.grid.rows[-1][self.column] = without_escapes(cell_text(self.blocks)).strip("\n")
            self.contents += self.blocks
            self.blocks, self.column = [], None

    def start_cell(self, across: int, down: int) -> None:
        self.end_cell()
        self.words, self.blocks = "", []
        self.grid.rows = self.grid.rows or [[]]
        number, row = len(self.grid.rows) - 1, self.grid.rows[-1]
        while self._taken.get(len(row), -1) >= number:
            row.append("")
        self.column = len(row)
        row += [""] * min(across, _WIDEST_SPAN)
        if down > 1:
            self._taken |= dict.fromkeys(range(self.column, len(row)), number + down - 1)
            self.grid.merges.append(Merge(self.column, number, number + down - 1))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.frames = [_Frame()]
        self._unseen: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        frame, in_table = self.frames[-1], len(self.frames) > 1
        if tag in _UNSEEN:
            self._unseen = self._unseen or tag
        elif tag == "br" or tag in _BREAKS:
            frame.end_paragraph(even_empty=tag == "br")
        elif tag == "table":
            frame.end_paragraph()
            self.frames.append(_Frame())
        elif tag == "tr" and in_table:
            frame.end_cell()
            frame.grid.rows.append([])
        elif tag in ("td", "th") and in_table:
            spans = [dict(attrs).get(name) or "" for name in ("colspan", "rowspan")]
            frame.start_cell(*(max(1, int(span)) if span.isdecimal() else 1 for span in spans))

    def handle_endtag(self, tag: str) -> None:
        frame = self.frames[-1]
        if tag == self._unseen:
            self._unseen = None
        elif tag in _BREAKS:
            frame.end_paragraph()
        elif tag in ("td", "th"):
            frame.end_cell()
        elif tag == "table" and len(self.frames) > 1:
            frame.end_cell()
            self.frames.pop()
            # A table of one column around other tables only lays the page out.
            is_layout = all(len(row) <= 1 for row in frame.grid.rows)
            is_layout &= any(isinstance(block, Grid) for block in frame.contents)
            self.frames[-1].blocks += frame.contents if is_layout else [frame.grid]

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.frames[-1].words += data


def html_blocks(source: str) -> list[Block]:
    # Office wraps its source at spaces. A line end that another system exports was typed.
    source = _SOURCE_BREAK.sub(" " if _GENERATOR.search(source) else "\n", source)
    page = _Page()
    page.feed(_NO_TAG.sub("&lt;", source))
    page.close()
    while len(page.frames) > 1:
        page.handle_endtag("table")
    page.frames[0].end_paragraph()
    return page.frames[0].blocks


def mhtml_blocks(path: Path) -> list[Block]:
    """A "single file web page" is an e-mail message with a page for each sheet."""
    blocks = []
    for part in email.message_from_bytes(path.read_bytes(), policy=email.policy.default).walk():
        data = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(data, bytes):
            source = data.decode(encoding_of(data) or "utf-8").replace("\r\n", "\n")
            blocks += html_blocks(source)
    return blocks


def xml_sheets(root: Element, name: str, sheet: str | None, expected: Sequence[str]) -> list[Table]:
    """The sheets of an "XML Spreadsheet 2003"."""
    sheets = {_attributes(one).get("Name", ""): one for one in root.findall("{*}Worksheet")}
    visible = {title: one.find(".//{*}Visible") is None for title, one in sheets.items()}
    return [
        grid_table(f"{name}[{title}]", _xml_grid(sheets[title]).lines, expected)
        for title in chosen_sheets(visible, sheet, name)
    ]


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _xml_grid(sheet: Element) -> Grid:
    grid = Grid()
    for row in sheet.findall("{*}Table/{*}Row"):
        grid.rows += [[]] * (int(_attributes(row).get("Index", 0)) - 1 - len(grid.rows))
        cells: list[str] = []
        for cell in row.findall("{*}Cell"):
            settings = _attributes(cell)
            cells += [""] * (int(settings.get("Index", 0)) - 1 - len(cells))
            if down := int(settings.get("MergeDown", 0)):
                grid.merges.append(Merge(len(cells), len(grid.rows), len(grid.rows) + down))
            text = "".join(piece for data in cell.findall("{*}Data") for piece in data.itertext())
            cells += [
                text.removesuffix("T00:00:00.000"),
                *[""] * int(settings.get("MergeAcross", 0)),
            ]
        grid.rows.append(cells)
    return grid
