"""Take HTML tags and entities out of pasted text."""

import html
import re
from collections.abc import Iterator
from functools import cache

from tcm_spacy.text.edits import Edit
from tcm_spacy.text.tables import DATA, data_rows

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")

# An entity may have been escaped twice. Excel writes a carriage return as _x000D_, and an export
# from JSON may leave \n for a line break.
_ENTITY = re.compile(
    r"&(?:amp;){0,3}(?P<name>(?:[a-zA-Z][a-zA-Z0-9]{1,9}|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});|nbsp)"
    r"|_x000[dD]_|(?P<line>(?:\\r)?\\n(?![a-z]{2}))"
)
_TAG = re.compile(
    r"<sup>\s?(?P<power>[0-9]{1,2})\s?</sup>"
    r"|<(?P<hidden>script|style)\b[^<>]*+>[^<]*+</(?P=hidden)>"
    r"|<!--(?:(?!<!--|-->).)*+-->|<[!?](?:doctype|xml)[^<>]*+>"
    r"|<(?P<close>/)?(?P<name>[a-z][a-z0-9:]*+)(?P<attributes>\s[^<>=]*+=[^<>]*+)?\s*+/?>",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_TICK_BOX = re.compile(r"type=[\"']?(?:checkbox|radio)", re.IGNORECASE)
# Of several tags in a row, the first kind in this table decides what they become.
_BREAKS = {"row": "\n\n", "cell": "\t", "paragraph": "\n\n", "line": "\n"}


@cache
def _kinds() -> dict[str, str]:
    rows = data_rows(DATA / "markup.tsv")
    return {name: kind for kind, names, *_ in rows if kind != "latex" for name in names.split()}


def entities(text: str, folded: str) -> Iterator[Edit]:
    """Replace each entity, such as &lt; or &nbsp;, by its character."""
    if "&" not in text and "_x" not in text and "\\n" not in text:
        return
    for found in _ENTITY.finditer(text):
        entity = f"&{found['name']}"
        if not found["name"]:
            yield *found.span(), "\n" if found["line"] else ""
        elif (char := html.unescape(entity)) != entity:
            yield *found.span(), char


def tags(text: str, folded: str) -> Iterator[Edit]:
    """Remove tags. Those that lay out the page become line breaks, and cells are parted by tabs."""
    if "<" not in text:
        return
    run: list[re.Match[str]] = []
    for found in filter(_is_markup, _TAG.finditer(text)):
        if run and (text[run[-1].end() : found.start()].strip() or _content(found)):
            yield from _replace(text, run)
            run = []
        if content := _content(found):
            yield *found.span(), content
        else:
            run.append(found)
    yield from _replace(text, run)


def _is_markup(found: re.Match[str]) -> bool:
    """A word in angle brackets, like <ALT>, is text unless it is the name of a tag."""
    return not found["name"] or bool(found["close"]) or found["name"].lower() in _kinds()


def _content(tag: re.Match[str]) -> str:
    if tag["power"]:
        return tag["power"].translate(SUPERSCRIPTS)
    if _TICK_BOX.search(tag["attributes"] or ""):
        return "☑" if "checked" in tag["attributes"].lower() else "□"
    return ""


def _replace(text: str, run: list[re.Match[str]]) -> Iterator[Edit]:
    """The edits for tags that have nothing but blanks between them."""
    kinds = [_kinds().get((tag["name"] or "").lower()) for tag in run]
    kind = next((kind for kind in _BREAKS if kind in kinds), None)
    if kind is None:
        yield from ((*tag.span(), "") for tag in run)
        return
    start, end = run[0].start(), run[-1].end()
    # An empty cell still takes its column, and two <br> make a blank line.
    opened = sum(other == kind and not tag["close"] for other, tag in zip(kinds, run, strict=True))
    times = max(opened, 1) if kind in ("cell", "line") else 1
    if kind == "line":
        end += len(text[end : end + 2]) - len(text[end : end + 2].lstrip("\r\n"))
    is_edge = start == 0 or end == len(text)
    yield start, end, "" if is_edge else _BREAKS[kind] * times
