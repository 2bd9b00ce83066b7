"""What `tcm_quantities` hands to the linker."""

from spacy.tokens import Doc

from tcm_spacy.clinical.quantities.quantity import Mention, Quantity
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.fields import Field

# Both are in the offsets of the reading, and unset where the rules' answer stands.
MENTIONS: Field[list[Mention]] = Field("quantity_mentions", list[Mention], [])
KEPT_STARTS: Field[list[int]] = Field("quantity_starts", list[int], [])


def found_so_far(doc: Doc) -> tuple[list[Quantity], list[Mention]]:
    """The quantities and names from `tcm_quantities`, or from the rules if it has not run."""
    known = analysis(doc)
    quantities = known.quantities
    if KEPT_STARTS.is_set(doc):
        kept = set(KEPT_STARTS.read(doc))
        quantities = [quantity for quantity in quantities if quantity.start in kept]
    return quantities, MENTIONS.read(doc) if MENTIONS.is_set(doc) else known.quantity_mentions
