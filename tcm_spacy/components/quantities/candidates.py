"""What `tcm_quantities` hands to the linker: the quantities, and the names near each."""

import re
from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

from spacy.tokens import Doc

from tcm_spacy.components.entities.results import proposed_by
from tcm_spacy.components.quantities.grammar import find_quantities
from tcm_spacy.components.quantities.items import plain_items
from tcm_spacy.components.quantities.names import (
    TYPES,
    find_names,
    is_prose,
    look_up,
    sized_nouns,
    whole_name,
)
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.units import read_cased_unit
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.ent_arrays import entity_spans
from tcm_spacy.core.fields import Field
from tcm_spacy.text.analysis import Analysis, once_per_text
from tcm_spacy.text.jieba import jieba
from tcm_spacy.text.sentences import SENTENCE_ENDS

LOOK_BACK, LOOK_AHEAD = 120, 24
_SENTENCE_START = re.compile(f".*[{SENTENCE_ENDS}]", re.DOTALL)
_SENTENCE_END = re.compile(f"[^{SENTENCE_ENDS}]*")
_DRUGS = ("DRUG", "FORMULA")
_WHOLE_NAMES = ("HERB", "DRUG", "FORMULA", "TEST")


class Tags(NamedTuple):
    """What RPA-GRU found. Offsets are into the cleaned text, `Analysis.reading.chars`."""

    names: list[tuple[int, int]]
    kinds: list[tuple[int, str]]  # the start and kind of each quantity that it took for one
    use_rules: bool


TAGS: Field[Tags] = Field("quantity_tags", Tags, [[], [], True])


class Findings(NamedTuple):
    """All that is known of a text before linking. Offsets are into `chars`."""

    chars: str
    quantities: list[Quantity]
    plain: dict[int, list[Mention]]  # the names of plain items, by the quantity's start
    tagged: list[Mention]
    own: list[Mention]  # the user's terms
    recognised: list[Mention]  # the drugs and formulas of `doc.ents`
    confirmed: set[int]  # the starts of the quantities that the tagger confirmed

    def vouches_for(self, name: Mention) -> bool:
        """Whether the tagger marked this name or a part of it."""
        at = bisect_left(self.tagged, (name.end,))
        return at > 0 and self.tagged[at - 1].end > name.start


@once_per_text
def quantities_in(known: Analysis) -> list[Quantity]:
    """Find the quantities by grammar.

    Here and below, offsets are into `known.reading.chars`: the folded text without markup or hard
    wraps.
    """
    quantities = find_quantities(known.reading.chars)
    if "M" in known.text or "Ｍ" in known.text:
        for quantity in quantities:
            if quantity.dimension in ("length", "amount", "dosage"):
                typed = known.reading.typed(known.text, quantity.unit_start, quantity.unit_end)
                if unit := read_cased_unit(typed):
                    quantity.dimension, quantity.unit_code = unit.dimension, unit.code
    return quantities


@once_per_text
def plain_in(known: Analysis) -> dict[int, list[Mention]]:
    return plain_items(known.reading.chars, quantities_in(known))


def findings(doc: Doc) -> Findings:
    """Join the grammar's quantities, the tagger's names and kinds, and the user's terms."""
    known = analysis(doc)
    chars, quantities = known.reading.chars, quantities_in(known)
    if not quantities:
        return Findings(chars, [], {}, [], [], [], set())
    tags = TAGS.read(doc)
    kinds = dict(tags.kinds)
    quantities = with_kinds(quantities, kinds)
    plain = plain_in(known) if tags.use_rules else {}
    index = known.reading.index
    own = [
        Mention(index(start), index(end), TYPES.get(label, label), normal)
        for start, end, label, normal in proposed_by(doc, "user")
    ]
    if own:
        # The numerals in a user's term count nothing, and the term replaces a name inside it.
        inside = {at: term for term in own for at in range(term.start, term.end)}
        quantities = [q for q in quantities if not (q.start in inside and q.end - 1 in inside)]
        plain = {at: [_own_or(name, inside) for name in names] for at, names in plain.items()}
    tagged = [Mention(a, b, *look_up(chars[a:b])) for a, b in tags.names]
    tagged = [name for name in tagged if name.label or not is_prose(chars[name.start : name.end])]
    recognised = []
    if tags.use_rules and any(q.start not in plain and not q.is_time for q in quantities):
        spans = [
            (index(a), index(b), label) for a, b, label, *_ in entity_spans(doc) if label in _DRUGS
        ]
        recognised = [
            Mention(a, b, label, look_up(chars[a:b])[1]) for a, b, label in spans if a < b
        ]
    return Findings(chars, quantities, plain, tagged, own, recognised, set(kinds))


def with_kinds(quantities: list[Quantity], kinds: dict[int, str]) -> list[Quantity]:
    """The quantities, where a measure takes the kind that the tagger gave it."""
    others = {start: kind for start, kind in kinds.items() if kind != "measure"}
    return [
        replace(q, kind=others[q.start]) if q.start in others and q.kind == "measure" else q
        for q in quantities
    ]


def _own_or(name: Mention, terms_at: dict[int, Mention]) -> Mention:
    term = terms_at.get(name.start)
    return term if term and term.end >= name.end else name


def sentence_around(chars: str, quantity: Quantity) -> tuple[int, int]:
    """The bounds of a quantity's sentence, as far as names are looked for in it."""
    first = max(0, quantity.start - LOOK_BACK)
    stop = _SENTENCE_START.match(chars, first, quantity.start)
    rest = _SENTENCE_END.match(chars, quantity.end, quantity.end + LOOK_AHEAD)
    return stop.end() if stop else first, rest.end() if rest else quantity.end


def names_near(found: Findings, quantity: Quantity) -> list[Mention]:
    """The names in a quantity's sentence, in order: the user's, the tagger's and listed ones."""
    chars = found.chars
    start, end = sentence_around(chars, quantity)
    tagged, own, recognised = (
        names[bisect_left(names, (start,)) : bisect_left(names, (end,))]
        for names in (found.tagged, found.own, found.recognised)
    )
    listed = sized_nouns(chars, start, end) if quantity.is_size else _listed(chars, start, end)
    if quantity.is_size:
        # A size belongs to the head noun, without the words that describe it.
        heads = {name.end: name for name in listed}
        tagged = [heads.get(name.end, name) if not name.label else name for name in tagged]
    else:
        listed = _without_overlaps(sorted(recognised + listed, key=lambda n: n.start - n.end))
        tagged, listed = ([whole_name(chars, name) for name in names] for names in (tagged, listed))
    if "各" in chars[quantity.start - 2 : quantity.start]:
        # Two listed herbs that run together are two names.
        herbs = {name.start: name.end for name in listed if name.label == "HERB"}
        tagged = [n for n in tagged if n.label or herbs.get(herbs.get(n.start, -1)) != n.end]
    if quantity.is_drug_dose:
        # An unlisted name that is an everyday word, such as 表明 (shows), is no drug.
        tagged = [n for n in tagged if n.label or not jieba().has_word(chars[n.start : n.end])]
    # A name is never a piece of a longer one. The tagger may take in one character too many.
    own = [term for term in own if not any(_holds(name, term, 2) for name in tagged)]
    whole = {at: n for n in listed if n.label in _WHOLE_NAMES for at in range(n.start, n.end)}
    tagged = [name for name in tagged if not _holds(whole.get(name.start, name), name, 1)]
    if quantity.dimension == "count":
        listed = [n for n in sized_nouns(chars, start, end) if n.label == "LESION"] + listed
    names = _without_overlaps([Mention(quantity.start, quantity.end, "?"), *own, *tagged, *listed])
    names = [name for name in names if name.label != "?"]
    if quantity.is_dose and not any(name.start < quantity.start for name in names):
        # A drug is often named in one sentence and dosed in the next.
        earlier = _listed(chars, max(0, quantity.start - LOOK_BACK // 2), start)
        names[:0] = [name for name in earlier if name.label == "DRUG"][-2:]
    return names


def _listed(chars: str, start: int, end: int) -> list[Mention]:
    stretch = chars[start:end]
    return [
        Mention(start + a, start + b, *look_up(stretch[a:b]))
        for a, b, label in find_names(stretch)
        if label != "ACUPOINT"
    ]


def _holds(outer: Mention, inner: Mention, margin: int) -> bool:
    longer_by = (outer.end - outer.start) - (inner.end - inner.start)
    return outer.start <= inner.start and inner.end <= outer.end and longer_by >= margin


def _without_overlaps(names: list[Mention]) -> list[Mention]:
    """The names in order. Of two that overlap, the one that was given first stays."""
    taken: set[int] = set()
    kept = []
    for name in names:
        offsets = range(name.start, name.end)
        if taken.isdisjoint(offsets):
            taken.update(offsets)
            kept.append(name)
    return sorted(kept, key=lambda name: name.start)
