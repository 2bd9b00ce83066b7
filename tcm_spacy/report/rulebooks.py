"""Rule books as tables, as a page with the elements' co-occurrence graph, and as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import srsly

from tcm_spacy.components.syndrome.rulebook import Rule, RuleBook
from tcm_spacy.io.drafts import drafted
from tcm_spacy.io.writers.base import Sink
from tcm_spacy.io.writers.tables import CsvSink
from tcm_spacy.io.writers.workbook import WorkbookSink
from tcm_spacy.report.charts import network
from tcm_spacy.report.plain_rules import in_words
from tcm_spacy.report.templates import render

_TEXT, _COUNT, _SHARE = pa.string(), pa.int64(), pa.float64()
_SCHEMAS = {
    "rules": {
        "group": _TEXT,
        "element": _TEXT,
        "rule": _TEXT,
        "records": _COUNT,
        "frequency": _SHARE,
        "error": _SHARE,
        "held_out_records": _COUNT,
        "held_out_error": _SHARE,
    },
    "importances": {"group": _TEXT, "element": _TEXT, "feature": _TEXT, "importance": _SHARE},
    "cooccurrence": {"group": _TEXT, "a": _TEXT, "b": _TEXT, "records": _COUNT, "lift": _SHARE},
}
_GRAPH_PAIRS = 45


def about(book: RuleBook, elements: Sequence[str]) -> RuleBook:
    """The part of a book that concerns these elements."""
    return replace(
        book,
        rules=[rule for rule in book.rules if rule.element in elements],
        importances={name: shares for name, shares in book.importances.items() if name in elements},
        pairs=[pair for pair in book.pairs if pair[0] in elements or pair[1] in elements],
    )


def _by_element(book: RuleBook) -> Iterator[tuple[str, list[Rule], dict[str, float]]]:
    for element in book.counts:
        rules = [rule for rule in book.rules if rule.element == element]
        if rules or element in book.importances:
            yield element, rules, book.importances.get(element, {})


def as_lines(book: RuleBook, top: int) -> Iterator[str]:
    """With at most `top` rules, features and pairs in each list."""
    yield f"# {book.group or 'All records'}: {book.records} records, {len(book.rules)} rules"
    for element, rules, shares in _by_element(book):
        yield f"\n## {element} ({book.counts[element]} records)"
        for rule in rules[:top]:
            checked = "met by no held-out record"
            if rule.held_out_error is not None:
                checked = f"held-out error {rule.held_out_error:.3f} on {rule.held_out_records}"
            yield f"{rule}; frequency {rule.frequency:.3f}, error {rule.error:.3f} ({checked})"
        if len(rules) > top:
            yield f"... and {len(rules) - top} more: raise --top, or save with -o"
        features = (f"{name} {share:.3f}" for name, share in list(shares.items())[:top])
        yield f"importance: {', '.join(features)}"
    yield "\n## Elements that occur together"
    yield from (f"{a} — {b}: {count} records" for a, b, count in book.pairs[:top])
    yield ""


def _rows(book: RuleBook) -> dict[str, list[list[Any]]]:
    figures = list(_SCHEMAS["rules"])[3:]
    return {
        "rules": [[r.element, str(r), *(getattr(r, name) for name in figures)] for r in book.rules],
        "importances": [
            [element, *item]
            for element, shares in book.importances.items()
            for item in shares.items()
        ],
        "cooccurrence": [
            [a, b, count, count * book.records / (book.counts[a] * book.counts[b])]
            for a, b, count in book.pairs
        ],
    }


def _write_tables(books: Sequence[RuleBook], sink: Sink) -> None:
    with closing(sink):
        for book in books:
            for table, rows in _rows(book).items():
                named = [[book.group, *row] for row in rows]
                sink.append(table, pa.schema(_SCHEMAS[table]), named)
        sink.finish()


def _page(books: Sequence[RuleBook]) -> str:
    parts = []
    for book in books:
        pairs = [((a, b), count) for a, b, count in book.pairs[:_GRAPH_PAIRS]]
        parts.append((book, list(_by_element(book)), *network(pairs, Counter(book.counts))))
    return render("rules.html", parts=parts, in_words=in_words)


def files_at(path: Path) -> list[Path]:
    """What `save` writes."""
    if path.suffix.lower() in (".html", ".xlsx", ".json"):
        return [path]
    if path.suffix and not path.is_dir():
        raise ValueError(f"{path} must be a folder, or end in .html, .xlsx or .json.")
    return [path / "rules.html", *(path / f"{table}.csv" for table in _SCHEMAS)]


def save(books: Sequence[RuleBook], path: Path) -> None:
    """A page, a workbook or JSON; a folder gets the page and one CSV a table."""
    is_folder = files_at(path) != [path]
    with drafted(path) as draft:
        if is_folder:
            draft.mkdir()
            (draft / "rules.html").write_text(_page(books), "utf-8")
            _write_tables(books, CsvSink(lambda table: draft / f"{table}.csv"))
        elif path.suffix.lower() == ".json":
            srsly.write_json(draft, list(map(asdict, books)))
        elif path.suffix.lower() == ".xlsx":
            _write_tables(books, WorkbookSink(draft))
        else:
            draft.write_text(_page(books), "utf-8")
