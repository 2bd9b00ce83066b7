"""The data that the page's script reads. It is compressed, and unpacked only when needed."""

import json
import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from tcm_spacy.core.tables import Cells
from tcm_spacy.mining.frequencies import properties_of
from tcm_spacy.mining.study import Study
from tcm_spacy.report.addresses import DoseLabels, label, labelled_visits, property_name
from tcm_spacy.report.holdings import Holdings
from tcm_spacy.report.marking import names_of
from tcm_spacy.report.record import record_html
from tcm_spacy.report.templates import chinese
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon

BLOCK = 50  # records that are unpacked together
_OPENING = 30  # characters of a record that its entry in the list shows


def _packed(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return b64encode(zlib.compress(text.encode(errors="replace"))).decode()


def _variants() -> dict[str, str]:
    """The characters that fold to each one, so that 肝郁 finds 肝鬱."""
    chars = "".join(map(chr, [*range(0x21, 0xD800), *range(0xE000, 0x10000)]))
    variants: defaultdict[str, str] = defaultdict(str)
    for char, folded in zip(chars, fold(chars), strict=True):
        variants[folded] += char * (char != folded)
    return {folded: others for folded, others in variants.items() if others}


def _names(found: Cells) -> Iterable[str]:
    herbs = [herb["normal"] for visit in found["visits"] for herb in visit["herbs"]]
    findings = (*found["entities"], *found["medications"])
    return dict.fromkeys(herbs + [name for finding in findings for name in names_of(finding)])


def index_first(parts: Iterable[tuple[str, str]], folder: Path) -> Iterator[tuple[str, str]]:
    """The index is made last and needed first, so the other parts wait on disk in `folder`."""
    with TemporaryFile("w+", encoding="ascii", dir=folder) as waiting:
        for name, data in parts:
            if name == "index":
                yield name, data
            else:
                print(name, data, file=waiting)
        waiting.seek(0)
        yield from ((name, data) for name, data in map(str.split, waiting))


def parts(
    holdings: Holdings, study: Study, doses: DoseLabels, lists: dict[str, list[Any]]
) -> Iterator[tuple[str, str]]:
    """The name and the packed data of each part: the records in blocks, their texts, the index.

    `lists` go into the index as they are.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)  # each string is stored once
    records, held = [], iter(holdings)
    for at in count():
        if not (block := list(islice(held, BLOCK))):
            break
        yield f"records-{at}", _packed([record_html(f, title=key) for _, key, _, f in block])
        yield f"texts-{at}", _packed([found["text"] for *_, found in block])
        for number, key, terms, found in block:
            names = list(_names(found))
            opening = " ".join(found["text"].strip()[:_OPENING].split()) or "、".join(names[:6])
            labels = [label(kind, term_name(kind, name)) for kind, name in terms]
            numbered = ([numbers[string] for string in strings] for strings in (names, labels))
            records.append([number, key, opening, *numbered])
    visits = [
        [visit.record, visit.number, [numbers[string] for string in labels]]
        for visit, labels in labelled_visits(study.selection, holdings.numbers, doses)
    ]
    properties = defaultdict(list)
    for row in study.frequencies:
        for name, value in properties_of(row.herb):
            properties[label(property_name(name), value)].append(label("herb", row.herb))
    spellings = builtin_lexicon().terms.items()
    index = {
        "block": BLOCK,
        "strings": list(numbers),
        "records": records,
        "visits": visits,
        "properties": properties,
        "aliases": {s: t.normal for s, t in spellings if t.normal in numbers and s != t.normal},
        "variants": _variants(),
    }
    yield "index", _packed(index | lists)


def term_name(kind: str, name: str) -> str:
    return chinese(name) if kind == "depression" else name
