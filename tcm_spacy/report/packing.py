"""The data that the page's script reads. It is compressed, and unpacked only when needed."""

import zlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from tcm_spacy.core.tables import Cells
from tcm_spacy.io.spool import Spool
from tcm_spacy.io.tables import Term
from tcm_spacy.mining.frequencies import properties_of
from tcm_spacy.mining.incidence import Numbering
from tcm_spacy.mining.study import Study
from tcm_spacy.report.addresses import DoseLabels, label, property_name, visit_labels
from tcm_spacy.report.holdings import Holdings
from tcm_spacy.report.marking import names_of
from tcm_spacy.report.record import record_html
from tcm_spacy.report.templates import chinese
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon

BLOCK = 50  # records that are unpacked together
_COMPRESSION = 4  # zlib's usual 6 takes twice as long, to save 6%
_OPENING = 30  # characters of a record that its entry in the list shows


def _packed(pieces: Iterable[bytes]) -> str:
    compressor = zlib.compressobj(_COMPRESSION)
    return b64encode(b"".join([*map(compressor.compress, pieces), compressor.flush()])).decode()


def _json_of_lists(lists: Mapping[str, Iterable[Any]]) -> Iterator[bytes]:
    """A JSON object of arrays, item by item, so that none has to be whole in memory."""
    for at, (name, items) in enumerate(lists.items()):
        yield (b"]," if at else b"{") + to_json(name) + b":["
        yield from (b"," * bool(place) + to_json(item) for place, item in enumerate(items))
    yield b"]}"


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


def parts(
    holdings: Holdings,
    study: Study,
    doses: DoseLabels,
    lists: Mapping[str, Iterable[Any]],
    folder: Path,
) -> Iterator[tuple[str, str]]:
    """The name and the packed data of each part: the index, and the records in blocks.

    The index is made last and needed first, so the blocks wait on disk in `folder`.
    `lists` go into the index as they are.
    """
    strings: Numbering[str] = Numbering()  # each is stored once
    with closing(Spool(folder)) as blocks, closing(Spool(folder)) as entries:
        held = iter(holdings)
        for at, block in enumerate(iter(lambda: list(islice(held, BLOCK)), [])):
            pages = [record_html(found, title=key) for _, key, _, found in block]
            texts = [found["text"] for *_, found in block]
            blocks.append([f"records-{at}", _packed([to_json(pages)])])
            blocks.append([f"texts-{at}", _packed([to_json(texts)])])
            for number, key, terms, found in block:
                entries.append([number, key, *_entry(found, terms, strings)])
        numbers = holdings.numbers
        visits = (
            [one.visit.record, one.visit.number, strings.of(visit_labels(one, doses))]
            for one in study.visits()
            if one.visit.record in numbers
        )
        aliases = ((s, t.normal) for s, t in builtin_lexicon().terms.items() if s != t.normal)
        index: dict[str, Iterable[Any]] = {
            "records": entries,
            "visits": visits,
            # These two are read only now, when the visits have added their strings.
            "strings": strings,
            "aliases": (pair for pair in aliases if pair[1] in strings),
            "properties": _herbs_by_property(study).items(),
            "variants": _variants().items(),
        }
        yield "index", _packed(_json_of_lists({**index, **lists}))
        yield from blocks


def _entry(found: Cells, terms: Iterable[Term], strings: Numbering[str]) -> list[Any]:
    """How a record opens, the names that a search finds it by, and its labels."""
    names = list(_names(found))
    opening = " ".join(found["text"].strip()[:_OPENING].split()) or "、".join(names[:6])
    labels = (label(kind, term_name(kind, name)) for kind, name in terms)
    return [opening, strings.of(names), strings.of(labels)]


def _herbs_by_property(study: Study) -> dict[str, list[str]]:
    herbs = defaultdict(list)
    for row in study.frequencies:
        for name, value in properties_of(row.herb):
            herbs[label(property_name(name), value)].append(label("herb", row.herb))
    return herbs


def term_name(kind: str, name: str) -> str:
    return chinese(name) if kind == "depression" else name
