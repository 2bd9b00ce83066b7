"""What `tcm_quantities` hands to the linker."""

from spacy.tokens import Doc

from tcm_spacy.components.quantities.doubts import unnamed
from tcm_spacy.components.quantities.grammar import find_quantities
from tcm_spacy.components.quantities.mentions import find_mentions
from tcm_spacy.components.quantities.quantity import Mention, Quantity
from tcm_spacy.components.quantities.units import read_cased_unit
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.fields import Field
from tcm_spacy.text.analysis import Analysis, once_per_text

# Both are in the offsets of the reading, and unset where the rules' answer stands.
MENTIONS: Field[list[Mention]] = Field("quantity_mentions", list[Mention], [])
KEPT_STARTS: Field[list[int]] = Field("quantity_starts", list[int], [])


@once_per_text
def quantities_in(known: Analysis) -> list[Quantity]:
    """What the grammar finds. Here and below, offsets are into `known.reading.chars`."""
    quantities = find_quantities(known.reading.chars)
    for quantity in quantities:
        if quantity.dimension in ("length", "amount", "dosage"):
            typed = known.reading.typed(known.text, quantity.unit_start, quantity.unit_end)
            if not typed.islower() and (unit := read_cased_unit(typed)):
                quantity.dimension, quantity.unit_code = unit.dimension, unit.code
    return quantities


@once_per_text
def mentions_in(known: Analysis) -> list[Mention]:
    return find_mentions(known.reading.chars, quantities_in(known))


@once_per_text
def unnamed_in(known: Analysis) -> list[Quantity]:
    return unnamed(known.reading.chars, quantities_in(known), mentions_in(known))


def found_so_far(doc: Doc) -> tuple[list[Quantity], list[Mention]]:
    """The quantities and names from `tcm_quantities`, or from the rules if it has not run."""
    known = analysis(doc)
    quantities = quantities_in(known)
    if KEPT_STARTS.is_set(doc):
        kept = set(KEPT_STARTS.read(doc))
        quantities = [quantity for quantity in quantities if quantity.start in kept]
    return quantities, MENTIONS.read(doc) if MENTIONS.is_set(doc) else mentions_in(known)
