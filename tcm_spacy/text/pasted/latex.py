r"""Read the LaTeX that OCR puts around numbers: $30 \mathrm{g}$ is 30g."""

import re
from collections.abc import Iterator
from functools import cache

from tcm_spacy.text.edits import Edit
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.pasted.markup import SUPERSCRIPTS
from tcm_spacy.text.tables import DATA, data_rows

_BRACED = r"\{[^{}$\n]{0,40}\}"
# Chinese stands in a formula only between braces, so two prices in dollars are none.
_INSIDE = rf"(?:{_BRACED}|\\[^()\[\]\n]|[^$\\\n{HAN}]){{1,200}}+"
_FORMULA = re.compile(
    rf"(?P<dollars>\$\$?)(?P<a>{_INSIDE})(?P=dollars)(?![0-9])"
    rf"|\\[(\[](?P<b>{_INSIDE})\\[)\]]"
    rf"|(?P<c>(?:\\[,; ])?\\(?:mathrm|text) ?{_BRACED}|\\%|(?<=[0-9])\\[,;]"
    r"|\\(?:times|sim|pm|mu|[lg]eq?|[lg]eqslant)(?![a-z]) ?)"
)
_PART = re.compile(
    r"\\[dt]?frac ?\{(?P<over>[0-9 ]+)\} ?\{(?P<under>[0-9 ]+)\}"
    r"|\^ ?(?:\{(?P<power>[0-9 ]+)\}|(?P<digit>[0-9]))"
    r"|_ ?(?:\{ ?(?P<index>[0-9]+) ?\}|(?P<one_index>[0-9]))(?= ?[0-9])"
    r"|(?P<gap>\\[,;: ]|\\q?quad|~)"
    r"|\\(?P<command>[a-zA-Z]+)"
    r"|\\(?=[%#&])|\\!|[\s{}^_]"
)
_JOINS_NUMBER = re.compile(r" (?=[，。；、：）,.;)])")
_AFTER_HAN = re.compile(rf"(?<=[{HAN}，。；、：（]) ")


@cache
def _signs() -> dict[str, str]:
    rows = (row for row in data_rows(DATA / "markup.tsv") if row[0] == "latex")
    return {name: "".join(sign) for _, names, *sign in rows for name in names.split()}


def formulas(text: str, folded: str) -> Iterator[Edit]:
    """Replace each formula by the characters that it prints."""
    if "$" not in text and "\\" not in text:
        return
    done = 0
    for formula in _FORMULA.finditer(text):
        start, end = formula.span()
        first, last = formula.span(formula.lastgroup or 0)
        # OCR sets a formula off with spaces that the page did not have.
        if start > done and _AFTER_HAN.match(text, start - 1):
            start -= 1
        done = end + bool(_JOINS_NUMBER.match(text, end))
        yield start, first, ""
        yield from _printed(text, first, last)
        yield last, done, ""


def _printed(text: str, start: int, end: int) -> Iterator[Edit]:
    before, done = "", start  # the last character that was printed
    for part in _PART.finditer(text, start, end):
        before = text[done : part.start()][-1:] or before
        done = part.end()
        new = ""
        if part["over"]:
            new = f"{part['over']}/{part['under']}".replace(" ", "")
            new = f"又{new}" if before.isdigit() else new  # 1又1/2 is one and a half
        elif power := part["power"] or part["digit"]:
            new = power.replace(" ", "").translate(SUPERSCRIPTS)
        elif index := part["index"] or part["one_index"]:
            new = f"{index} "  # SpO_2 95 is not SpO295
        elif part["command"]:
            new = _signs().get(part["command"], part[0])
        elif part["gap"]:
            between_numbers = before.isdigit() and text[done : done + 2].strip()[:1].isdigit()
            if between_numbers:
                new = "~" if part[0] == "~" else " "
            elif before.isascii() and before.isalpha():
                new = " "
        before = new[-1:] or before
        yield *part.span(), new
